#include "fuzz.h"

#include "binary/fatbin.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct image image = image_of(str_from(data, size));
	struct gpu_targets targets = { 0 };
	CHECK(fatbin_read(&targets, &arena, &image, (struct span){ 0, size }, size, NULL));
	fatbin_read_options(&targets, &arena, image.window);
	vec_each (target, targets.cubins)
		CHECK(*target && *target <= UINT16_MAX);
	return 0;
}
