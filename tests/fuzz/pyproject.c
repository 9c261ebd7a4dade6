#include "fuzz.h"

#include "io/toml.h"
#include "python/pyproject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct tree *root;
	struct metadata metadata;
	struct error err;
	if (!toml_parse(&root, &arena, STR("file"), str_from(data, size), &err))
		CHECK(str_starts_with(str_of(err.text), STR("file:")));
	else if (pyproject_metadata(&metadata, &arena, root))
		CHECK(root->type == TREE_MAP && metadata.name.size);
	return 0;
}
