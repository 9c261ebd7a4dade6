#include "python/metadata.h"

#include "python/requirement.h"

/* Takes one header with its folded lines. An empty line ends the headers. */
static bool next_header(struct str *key, struct str *value, struct str *rest)
{
	struct str start = *rest, line;
	if (!str_split(&line, rest, '\n') || !line.size || str_equal(line, STR("\r")))
		return false;
	while (str_starts_with(*rest, STR(" ")) || str_starts_with(*rest, STR("\t")))
		str_split(&line, rest, '\n');
	str_cut(key, value, str_slice(start, 0, start.size - rest->size), ':');
	*value = str_trim(*value);
	return true;
}

struct metadata metadata_parse(struct arena *arena, struct str text)
{
	struct metadata metadata = { 0 };
	struct version format;
	bool has_dynamic = false;
	str_eat(&text, STR("\ufeff"));
	for (struct str key, value; next_header(&key, &value, &text);) {
		if (str_equal_nocase(key, STR("Requires-Dist")))
			vec_push(arena, &metadata.requires_dist, value);
		else if (str_equal_nocase(key, STR("Provides-Extra")))
			vec_push(arena, &metadata.provides_extra, value);
		else if (str_equal_nocase(key, STR("Name")) && !metadata.name.size)
			metadata.name = value;
		else if (str_equal_nocase(key, STR("Version")) && !metadata.version.size)
			metadata.version = value;
		else if (str_equal_nocase(key, STR("Summary")))
			metadata.summary = value;
		else if (str_equal_nocase(key, STR("Requires-Python")))
			metadata.requires_python = value;
		else if (str_equal_nocase(key, STR("Dynamic")))
			has_dynamic |= str_equal_nocase(value, STR("Requires-Dist"));
		else if (str_equal_nocase(key, STR("Metadata-Version")) &&
			 version_parse(&format, arena, value, NULL))
			metadata.is_static =
				version_release(format, 0) * 100 + version_release(format, 1) >= 202;
	}
	metadata.is_static &= !has_dynamic;
	return metadata;
}

void metadata_add_requirement(struct metadata *metadata, struct arena *arena, struct str requirement,
			      struct str extra, struct str marker)
{
	struct strs conditions = { 0 };
	struct requirement parsed;
	/* A malformed one stays malformed, for whoever reads it to report. */
	if (requirement_parse(&parsed, arena, requirement, PARSE_PUBLISHED, NULL) && parsed.marker) {
		vec_push(arena, &conditions, str_format(arena, "(%.*s)", STR_ARG(parsed.marker_text)));
		requirement = str_slice(requirement, 0, (size_t)(parsed.marker_text.data - requirement.data));
		str_cut_last(&requirement, NULL, requirement, ';');
	}
	if (marker.size)
		vec_push(arena, &conditions, str_format(arena, "(%.*s)", STR_ARG(marker)));
	if (extra.size)
		vec_push(arena, &conditions, str_format(arena, "extra == \"%.*s\"", STR_ARG(extra)));
	struct str condition = strs_join(arena, conditions, STR(" and "));
	requirement = str_trim(requirement);
	vec_push(arena, &metadata->requires_dist,
		 str_format(arena, "%.*s%s%.*s", STR_ARG(requirement), condition.size ? " ; " : "",
			    STR_ARG(condition)));
}

void metadata_pack(struct buf *out, const struct metadata *metadata)
{
	pack_str(out, metadata->name);
	pack_str(out, metadata->version);
	pack_str(out, metadata->requires_python);
	pack_str(out, metadata->summary);
	pack_strs(out, metadata->requires_dist);
	pack_strs(out, metadata->provides_extra);
	pack_varint(out, metadata->is_static);
}

struct metadata metadata_unpack(struct reader *in, struct arena *arena)
{
	struct metadata metadata;
	metadata.name = reader_str(in);
	metadata.version = reader_str(in);
	metadata.requires_python = reader_str(in);
	metadata.summary = reader_str(in);
	metadata.requires_dist = reader_strs(in, arena);
	metadata.provides_extra = reader_strs(in, arena);
	metadata.is_static = reader_varint(in);
	return metadata;
}
