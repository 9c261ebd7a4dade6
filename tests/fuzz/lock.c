/* The pins read from any text survive being written and read again, in both formats. */
#include "lock/lock.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct resolution resolution = { .found = true };
	struct pins read;
	if (!lock_read(&read, &arena, STR("a.lock"), str_from(data, size), NULL))
		return 0;
	vec_each (pin, read) {
		struct pin plain = { .version = pin->version,
				     .why = pin->why,
				     .url = STR("https://example.com/a.whl"),
				     .sha256 = STR("0") };
		if (pin->version.key.size && name_parse(&plain.name, &arena, pin->name.text, NULL))
			vec_push(&arena, &resolution.pins, plain);
	}
	for (struct lock_options options = { 0 }; options.format <= LOCK_PYLOCK; options.format++) {
		CHECK(lock_read(&read, &arena, STR("a.lock"), lock_render(&arena, &resolution, &options),
				NULL));
		CHECK(read.count == resolution.pins.count);
		for (size_t i = 0; i < read.count; i++)
			CHECK(!version_compare(read.items[i].version, resolution.pins.items[i].version));
	}
	return 0;
}
