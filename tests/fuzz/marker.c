#include "fuzz.h"

#include "python/marker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct marker_environment environment;
	struct name extra = { STR("test") };
	const struct marker *marker, *chosen;
	struct names left = { 0 };
	struct error err;
	struct strs groups = { &extra.text, 1 };
	if (!marker_parse_in_lock(&marker, &arena, str_from(data, size), &groups, &err)) {
		CHECK(err.column >= 1 && err.column <= size + 1);
		return 0;
	}
	for (size_t i = 0; i < MARKER_VARIABLES; i++)
		environment.values[i] = i % 2 ? STR("3.11") : STR("linux");
	bool may_hold = marker_choose_extra(&chosen, &arena, marker, extra);
	marker_extras(&left, &arena, chosen);
	CHECK(!left.count);
	CHECK(marker_holds(marker, &environment, extra) ==
	      (may_hold && marker_holds(chosen, &environment, (struct name){ 0 })));
	return 0;
}
