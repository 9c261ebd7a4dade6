#include "fuzz.h"

#include "input/pip_config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct pip_config config = { 0 };
	struct index_settings settings = { 0 };
	struct strs constraints = { 0 };
	struct error err;
	if (!pip_config_parse(&config, &arena, STR("pip.conf"), str_from(data, size), &err) ||
	    !pip_config_apply(&settings, &constraints, &arena, &config, &err))
		CHECK(strstr(err.text, "pip.conf"));
	return 0;
}
