#include "fuzz.h"

#include "python/version.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct version version, again;
	if (!version_parse(&version, &arena, str_from(data, size), NULL))
		return 0;
	CHECK(version_parse(&again, &arena, version.text, NULL));
	CHECK(str_equal(again.text, version.text) && !version_compare(again, version));
	CHECK(str_compare(version.key, version_edge(&arena, version, EDGE_AFTER)) < 0);
	CHECK(str_compare(version_edge(&arena, version, EDGE_BEFORE_PREFIX), version.key) <= 0);
	return 0;
}
