#include "fuzz.h"

#include "python/filename.h"
#include "python/tags.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct python python = { STR("cpython"), 3, 11, STR("cp311") };
	struct platform platform = { SYSTEM_LINUX, false, STR("x86_64"), 2, 17 };
	struct str text = str_from(data, size);
	struct filename parts;
	if (filename_parse(&parts, text, (struct name){ STR("a-b") }) && !parts.is_wheel)
		CHECK(str_equal(name_normalize(&arena, parts.name).text, STR("a-b")));
	if (!filename_parse(&parts, text, (struct name){ 0 }))
		return 0;
	struct tags tags = tags_supported(&arena, &python, &platform);
	CHECK(filename_is_archive(text) && parts.name.size && parts.version.size);
	CHECK(!filename_compare_builds(parts.build, parts.build));
	CHECK(parts.is_wheel || tags_rank(&tags, parts.tags) < 0);
	CHECK(tags_rank(&tags, parts.tags) <
	      (long)(tags.native.count * tags.platforms.count + tags.any.count));
	return 0;
}
