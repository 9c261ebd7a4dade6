#include "base/path.h"
#include "report.h"

static bool act(struct arena *arena, struct arguments *arguments, struct error *err)
{
	struct str action = arguments->operands.count == 1 ? arguments->operands.items[0] : STR("");
	struct cache cache = abilock_cache(arena, &arguments->resolve);
	struct str folder = cache.folder.size ? path_absolute(arena, cache.folder) : STR("");
	bool cleans = str_equal(action, STR("clean"));
	if (!cleans && !str_equal(action, STR("dir")))
		return error_set(err, "`abilock cache` takes `dir` or `clean`");
	if (cleans && !cache_clean(&cache, err))
		return false;
	if (cleans)
		report(TONE_PLAIN, "emptied the cache in %.*s", STR_ARG(folder));
	if (!arguments->json)
		return cleans || report_output(str_format(arena, "%.*s\n", STR_ARG(folder)), err);
	struct tree *root = tree_add(arena, NULL, NULL, TREE_MAP);
	tree_add_bool(arena, root, "ok", true);
	tree_add_text(arena, root, "folder", folder);
	return report_json(root, err);
}

static int run(struct arena *arena, struct arguments *arguments, struct error *err)
{
	return act(arena, arguments, err) ? EXIT_FINE : EXIT_ERROR;
}

const struct command cache_command = {
	"cache", "dir | clean", "print the cache's folder, or empty it", { &cache_options, &general_options },
	run,
};
