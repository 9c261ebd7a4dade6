#include "fuzz.h"

#include "sdist/setup_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct setup_script script = setup_script_read(&arena, str_from(data, size));
	vec_each (line, script)
		CHECK(line->count);
	CHECK(!setup_script_is_literal(&script) || !setup_script_may_refuse(&script));
	CHECK(!setup_script_imports(&script, STR("provider")) ||
	      str_contains(str_from(data, size), STR("provider")));
	return 0;
}
