#include "io/file.h"
#include "report.h"
#include "resolve/survey.h"

static bool build(struct arena *arena, struct arguments *arguments, struct error *err)
{
	struct strs operands = arguments->operands;
	struct survey_request request = { .with_usage = arguments->with_usage };
	if (!operands.count || !str_equal(operands.items[0], STR("build")))
		return error_set(
			err,
			"`abilock catalog` takes `build`, as in `abilock catalog build -o FILE WHEEL...`");
	if (!arguments->output.size || str_equal(arguments->output, STR("-")))
		return error_set(err, "name the file to write with `-o`");
	if (str_ends_with(arguments->output, STR(".whl")))
		return error_set(err,
				 "the catalog would overwrite the wheel `%.*s`; name another file with `-o`",
				 STR_ARG(arguments->output));
	request.items = (struct strs){ operands.items + 1, operands.count - 1 };
	vec_each (list, arguments->families)
		for (struct str rest = *list, family; str_split(&family, &rest, ',');)
			strs_add_unique(arena, &request.families, str_trim(family));
	strs_sort(&request.families);
	struct str catalog;
	size_t count;
	if (!abilock_survey(&catalog, &count, arena, &arguments->resolve, &request, err))
		return false;
	report_finish();
	if (!file_replace(arguments->output, catalog, FILE_DURABLE, err))
		return false;
	report(TONE_PLAIN, "wrote the facts of %zu wheel%s to %.*s: %.1f kB, from %.1f MB fetched", count,
	       count == 1 ? "" : "s", STR_ARG(arguments->output), (double)catalog.size / 1e3,
	       (double)report_traffic().bytes / 1e6);
	struct tree *root = tree_add(arena, NULL, NULL, TREE_MAP);
	tree_add_bool(arena, root, "ok", true);
	tree_add_text(arena, root, "file", arguments->output);
	tree_add_number(arena, root, "wheels", count);
	tree_add_number(arena, root, "size", catalog.size);
	return !arguments->json || report_json(root, err);
}

static int run(struct arena *arena, struct arguments *arguments, struct error *err)
{
	return build(arena, arguments, err) ? EXIT_FINE : EXIT_ERROR;
}

/* clang-format off */
static const struct option_group build_options = { "Catalog", (const struct option_spec[]){
	{ "output-file", 'o', TEXT("FILE", output), "write the catalog to FILE" },
	{ "requirements", 'r', LIST("FILE", resolve.inputs), "take further wheels and requirements from FILE", "requirement" },
	{ "python-platform", 0, TEXT("PLATFORM", resolve.target.platform), "take requirements' wheels for this platform; default: this machine" },
	{ "python-version", 0, TEXT("VERSION", resolve.target.version), "take them for this Python only; default: for every Python" },
	{ "pre", 0, SETTING(NULL), "take pre-releases too" },
	{ "names", 0, LIST("NAMESPACES", families), "keep the names in these C++ namespaces or C prefixes, for explain" },
	{ "with-usage", 0, FLAG(with_usage), "also read how each wheel's Python reaches its binaries" },
	{ 0 },
} };
/* clang-format on */

const struct command catalog_command = {
	"catalog",
	"build WHEEL|FOLDER/|URL|REQUIREMENT...",
	"write the facts of wheels to a file that --catalog reads in their place",
	{ &build_options, &index_options, &cache_options, &general_options },
	run,
};
