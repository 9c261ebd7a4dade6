#include "fuzz.h"

#include "conda/spec.h"
#include "conda/version.h"

/* The input is a spec, and on a second line a version. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct str text, version;
	struct match_spec spec;
	str_cut(&text, &version, str_from(data, size), '\n');
	CHECK(conda_version_compare(text, version) == -conda_version_compare(version, text));
	if (match_spec_parse(&spec, &arena, text, NULL)) {
		CHECK(spec.name.size);
		match_spec_takes_version(&spec, version);
	}
	if (!conda_version_is_valid(version))
		return 0;
	CHECK(conda_version_starts_with(version, version));
	CHECK(match_spec_parse(&spec, &arena, str_format(&arena, "a >=%.*s", STR_ARG(version)), NULL));
	CHECK(match_spec_takes_version(&spec, version));
	return 0;
}
