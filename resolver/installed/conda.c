/* conda's records of what it has linked, and packages that it has only extracted. */
#include "base/path.h"
#include "installed/internal.h"
#include "io/file.h"
#include "io/json.h"

#define KIND "conda-records-1"

/* Of a record in `conda-meta`, or of a package's `index.json` and `paths.json`. */
struct reading {
	struct installed *package;
	struct str key, inner_key;
};

static bool on_event(void *self, enum json_event event, size_t depth, struct str text, struct error *err)
{
	struct reading *reading = self;
	struct installed *package = reading->package;
	struct arena *arena = package->arena;
	struct str key = reading->key;
	if (event == JSON_KEY && depth == 1)
		reading->key = str_copy(arena, text);
	if (event == JSON_KEY)
		reading->inner_key = str_equal(text, STR("_path")) ? STR("_path") : STR("");
	if (event != JSON_STRING)
		return true;
	if (str_equal(key, STR("name")))
		package->conda.name = str_copy(arena, text);
	else if (str_equal(key, STR("version")))
		package->conda.version = str_copy(arena, text);
	else if (str_equal(key, STR("build")))
		package->conda.build = str_copy(arena, text);
	else if (str_equal(key, STR("depends")))
		vec_push(arena, &package->conda.depends, str_copy(arena, text));
	else if ((str_equal(key, STR("files")) ||
		  (str_equal(key, STR("paths")) && reading->inner_key.size)) &&
		 !str_ends_with(text, STR(".pyc")))
		vec_push(arena, &package->files, str_copy(arena, text));
	return true;
}

static bool parse(struct installed *package, struct str path, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct reading reading = { package };
	struct json_parser *parser = json_parser_new(&scratch, on_event, &reading);
	struct str text;
	if (!file_map(&text, &scratch, path, err))
		return false;
	if (!json_feed(parser, text, err) || !json_finish(parser, err))
		return error_wrap(err, "`%.*s`", STR_ARG(path));
	return package->conda.name.size || error_set(err, "`%.*s` names no package", STR_ARG(path));
}

static bool recall(struct installed *package, const struct cache *cache, struct str state)
{
	struct cache_entry entry;
	if (!cache_get(&entry, package->arena, cache, KIND, package->record) || !str_equal(entry.body, state))
		return false;
	struct reader in = reader_of(entry.head);
	package->conda.name = reader_str(&in);
	package->conda.version = reader_str(&in);
	package->conda.build = reader_str(&in);
	package->conda.depends = reader_strs(&in, package->arena);
	package->files = reader_strs(&in, package->arena);
	return true;
}

static void remember(const struct installed *package, const struct cache *cache, struct str state)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct buf head = { .arena = &scratch };
	pack_str(&head, package->conda.name);
	pack_str(&head, package->conda.version);
	pack_str(&head, package->conda.build);
	pack_strs(&head, package->conda.depends);
	pack_strs(&head, package->files);
	cache_put(cache, KIND, package->record, (struct cache_entry){ buf_str(&head), state });
}

bool conda_read_record(struct installed **out, struct arena *arena, const struct cache *cache,
		       struct str prefix, struct str record, struct error *err)
{
	struct installed *package = *out = installed_new(arena, INSTALLED_CONDA, record);
	struct buf state = { .arena = package->arena };
	package->root = prefix;
	file_pack_state(&state, record);
	if (!recall(package, cache, buf_str(&state))) {
		if (!parse(package, record, err))
			return false;
		remember(package, cache, buf_str(&state));
	}
	installed_name(package, package->conda.name, package->conda.version);
	return true;
}

struct strs conda_python_records(const struct installed *package)
{
	struct strs records = { 0 };
	vec_each (file, package->files) {
		struct str record = *file;
		if (str_ends_with(record, STR(".dist-info/METADATA")) ||
		    str_ends_with(record, STR(".egg-info/PKG-INFO")))
			record = path_folder(record);
		else if (!str_ends_with(record, STR(".egg-info")))
			continue;
		if (str_equal(path_name(path_folder(record)), STR("site-packages")))
			vec_push(package->arena, &records,
				 path_join(package->arena,
					   package->source.size ? package->source : package->root, record));
	}
	return records;
}
