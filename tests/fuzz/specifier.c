#include "fuzz.h"

#include "python/specifier.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct specifier specifier, again;
	struct version version;
	struct buf text = { .arena = &arena };
	struct str clauses, number;
	str_cut(&clauses, &number, str_from(data, size), '\n');
	if (!specifier_parse(&specifier, &arena, clauses, PARSE_PUBLISHED, NULL) || size > 150)
		return 0;
	/* What was repaired is strictly valid, and means the same. */
	specifier_format(&text, specifier);
	CHECK(specifier_parse(&again, &arena, buf_str(&text), PARSE_STRICT, NULL));
	if (version_parse(&version, &arena, number, NULL))
		CHECK(specifier_contains(specifier, version) == specifier_contains(again, version));
	return 0;
}
