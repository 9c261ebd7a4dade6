#include "python/filename.h"

static bool parse_wheel(struct filename *out, struct str stem)
{
	struct str rest = stem;
	size_t hyphens = 0;
	while (str_cut(NULL, &stem, stem, '-'))
		hyphens++;
	str_split(&out->name, &rest, '-');
	str_split(&out->version, &rest, '-');
	/* Six parts without a build tag's leading digit are a variant wheel, which installers skip. */
	if (hyphens == 5 &&
	    (!str_split(&out->build, &rest, '-') || !out->build.size || !char_is_digit(out->build.data[0])))
		return false;
	out->is_wheel = true;
	out->tags = rest;
	return (hyphens == 4 || hyphens == 5) && out->name.size && out->version.size;
}

static bool parse_source(struct filename *out, struct str stem, struct name project)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	for (size_t i = 1; i + 1 < stem.size; i++) {
		if (stem.data[i] != '-')
			continue;
		struct str name = str_slice(stem, 0, i);
		if (project.text.size ? name_equal(name_normalize(&scratch, name), project) :
					char_is_digit(stem.data[i + 1])) {
			out->name = name;
			out->version = str_skip(stem, i + 1);
		}
	}
	return out->name.size > 0;
}

static bool eat_source_ending(struct str *text)
{
	static const char *const endings[] = { ".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz", ".tar" };
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (str_eat_suffix(text, str_of(endings[i])))
			return true;
	return false;
}

bool filename_is_archive(struct str text)
{
	return str_ends_with(text, STR(".whl")) || eat_source_ending(&text);
}

bool filename_parse(struct filename *out, struct str text, struct name project)
{
	*out = (struct filename){ 0 };
	if (str_eat_suffix(&text, STR(".whl")))
		return parse_wheel(out, text);
	return eat_source_ending(&text) && parse_source(out, text, project);
}

int filename_compare_builds(struct str a, struct str b)
{
	uint64_t first, second;
	bool has_first = str_to_u64(&first, str_eat_while(&a, char_is_digit));
	bool has_second = str_to_u64(&second, str_eat_while(&b, char_is_digit));
	if (has_first != has_second)
		return has_first - has_second;
	return first != second ? (first > second) - (first < second) : str_compare(a, b);
}
