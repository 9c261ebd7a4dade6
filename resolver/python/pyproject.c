#include "python/pyproject.h"

bool pyproject_is_static(const struct tree *root, const char *field)
{
	const struct tree *project = tree_get(root, "project");
	tree_each (dynamic, tree_get(project, "dynamic"))
		if (str_equal(dynamic->text, str_of(field)))
			return false;
	/* Poetry 1 ignores the table, and Poetry 2 fills in what it leaves out. */
	bool is_poetry = tree_get(tree_get(tree_get(root, "tool"), "poetry"), "dependencies");
	return project && (!is_poetry || tree_get(project, "dependencies"));
}

/* A backend may fill in fields such as `{root:uri}`. */
static bool is_plain_list(const struct tree *list)
{
	tree_each (item, list)
		if (item->type != TREE_STRING || str_contains(item->text, STR("{")))
			return false;
	return !list || list->type == TREE_LIST;
}

bool pyproject_metadata(struct metadata *out, struct arena *arena, const struct tree *root)
{
	const struct tree *project = tree_get(root, "project"), *plain = tree_get(project, "dependencies");
	*out = (struct metadata){
		.name = tree_text(tree_get(project, "name")),
		.version = tree_text(tree_get(project, "version")),
		.requires_python = tree_text(tree_get(project, "requires-python")),
		.summary = tree_text(tree_get(project, "description")),
		.requires_dist = tree_texts(arena, plain),
		.is_static = true,
	};
	tree_each (extra, tree_get(project, "optional-dependencies")) {
		if (!is_plain_list(extra))
			return false;
		vec_push(arena, &out->provides_extra, extra->key);
		tree_each (item, extra)
			metadata_add_requirement(out, arena, item->text, extra->key, STR(""));
	}
	return out->name.size && is_plain_list(plain) && pyproject_is_static(root, "dependencies") &&
	       pyproject_is_static(root, "optional-dependencies") &&
	       pyproject_is_static(root, "requires-python");
}
