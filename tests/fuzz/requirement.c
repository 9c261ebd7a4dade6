#include "fuzz.h"

#include "python/requirement.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct requirement parsed, again;
	struct error err;
	if (!requirement_parse(&parsed, &arena, str_from(data, size), PARSE_STRICT, &err)) {
		CHECK(err.column >= 1 && err.column <= size + 1);
		return 0;
	}
	CHECK(requirement_parse(&again, &arena, str_from(data, size), PARSE_PUBLISHED, NULL));
	CHECK(name_equal(parsed.name, again.name) && parsed.specifier.count == again.specifier.count);
	return 0;
}
