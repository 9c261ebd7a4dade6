/* The records that Python's installers leave: dist-info, egg-info, eggs and editable installs. */
#include "abi/extract.h"
#include "base/path.h"
#include "base/url.h"
#include "installed/internal.h"
#include "io/file.h"
#include "io/json.h"
#include "python/token.h"
#include "sdist/survey.h"

bool python_take_metadata(struct installed *package, struct str text, struct str requires_txt,
			  struct error *err)
{
	struct metadata *metadata = &package->metadata;
	struct survey survey = { .files[SURVEY_PKG_INFO] = text,
				 .has_egg_info = requires_txt.size,
				 .requires_txt = requires_txt };
	if (requires_txt.size)
		survey_recorded(metadata, package->arena, &survey);
	else
		*metadata = metadata_parse(package->arena, text);
	if (!metadata->name.size || !metadata->version.size)
		return error_set(err, "`%.*s` has no name and version in its metadata",
				 STR_ARG(package->record));
	installed_name(package, metadata->name, metadata->version);
	return true;
}

/* PEP 610. */
static void read_direct_url(struct installed *package)
{
	struct arena *arena = package->arena;
	struct str text = text_at(arena, package->record, "direct_url.json");
	struct tree *root;
	if (!text.size || !json_parse(&root, arena, text, NULL))
		return;
	struct str url = tree_text(tree_get(root, "url")), inner = tree_text(tree_get(root, "subdirectory"));
	const struct tree *folder = tree_get(root, "dir_info"), *vcs = tree_get(root, "vcs_info");
	package->project = url_public(arena, url);
	if (vcs)
		package->project =
			str_format(arena, "%.*s+%.*s@%.*s", STR_ARG(tree_text(tree_get(vcs, "vcs"))),
				   STR_ARG(package->project), STR_ARG(tree_text(tree_get(vcs, "commit_id"))));
	if (folder)
		package->project = path_normalize(arena, path_join(arena, url_to_path(arena, url), inner));
	else if (inner.size)
		package->project = str_format(arena, "%.*s#subdirectory=%.*s", STR_ARG(package->project),
					      STR_ARG(inner));
	if (str_equal(tree_text(tree_get(folder, "editable")), STR("true")))
		package->kind = INSTALLED_EDITABLE;
}

bool python_read_record(struct installed **out, struct arena *arena, struct str record, struct error *err)
{
	struct installed *package = *out = installed_new(arena, INSTALLED_PIP, record);
	arena = package->arena;
	package->root = path_folder(record);
	if (str_ends_with(record, STR(".dist-info"))) {
		/* No public index takes a wheel with the plain tag, but see `is_repaired`. */
		package->is_built_here = str_contains(text_at(arena, record, "WHEEL"), STR("-linux_"));
		read_direct_url(package);
		package->is_built_here &= !str_ends_with(package->project, STR(".whl"));
		return python_take_metadata(package, text_at(arena, record, "METADATA"), STR(""), err);
	}
	struct str text = file_is_folder(record) ? text_at(arena, record, "PKG-INFO") :
						   text_at(arena, STR(""), str_terminate(arena, record));
	package->is_built_here = true;
	return python_take_metadata(package, text, text_at(arena, record, "requires.txt"), err);
}

static struct str member_text(struct installed *package, struct str pattern)
{
	struct str text = { 0 };
	vec_each (member, package->contents.members)
		if (!text.size && str_glob(member->path, pattern) &&
		    !str_contains(path_folder(member->path), STR("/")))
			contents_read(&text, package->arena, &package->contents, member, LIMIT_METADATA,
				      NULL);
	return text;
}

static bool read_zip(struct installed *package, struct str metadata, struct error *err)
{
	package->source = package->record;
	if (!installed_open(package, err))
		return error_wrap(err, "cannot read `%.*s`", STR_ARG(package->record));
	return python_take_metadata(package, member_text(package, metadata),
				    member_text(package, STR("EGG-INFO/requires.txt")), err);
}

bool python_read_egg(struct installed **out, struct arena *arena, struct str egg, struct error *err)
{
	if (file_is_folder(egg))
		return python_read_record(out, arena, path_join(arena, egg, STR("EGG-INFO")), err);
	*out = installed_new(arena, INSTALLED_PIP, egg);
	(*out)->root = egg;
	(*out)->is_built_here = true;
	return read_zip(*out, STR("EGG-INFO/PKG-INFO"), err);
}

bool installed_from_wheel(struct installed **out, struct arena *arena, struct str path,
			  struct str site_folder, struct error *err)
{
	path = path_absolute(arena, path);
	*out = installed_new(arena, INSTALLED_LOOSE, path);
	(*out)->root = site_folder;
	(*out)->project = path;
	(*out)->subject.party.filename = path_name(path);
	return read_zip(*out, STR("*.dist-info/METADATA"), err);
}

struct strs python_path_entries(struct arena *arena, struct str path)
{
	struct strs entries = { 0 };
	struct str text = text_at(arena, STR(""), str_terminate(arena, path));
	for (struct str line; str_split(&line, &text, '\n');) {
		line = str_trim(line);
		if (line.size && line.data[0] != '#' && !str_starts_with(line, STR("import ")) &&
		    !str_starts_with(line, STR("import\t")))
			vec_push(arena, &entries,
				 path_normalize(arena, path_join(arena, path_folder(path), line)));
	}
	return entries;
}

/* A row of RECORD is `path,hash,size`, and only the path can need quotes. */
static struct str recorded_path(struct arena *arena, struct str row)
{
	str_cut_last(&row, NULL, row, ',');
	str_cut_last(&row, NULL, row, ',');
	if (!str_eat(&row, STR("\"")))
		return row;
	struct buf path = { .arena = arena };
	for (size_t i = 0; i + 1 < row.size; i += 1 + (row.data[i] == '"'))
		buf_add_char(&path, row.data[i]);
	return buf_str(&path);
}

static void add_file(struct installed *package, struct str path)
{
	if (path.size && !str_ends_with(path, STR(".pyc")))
		vec_push(package->arena, &package->files, path);
}

static void add_recorded(struct installed *package)
{
	struct arena *arena = package->arena;
	struct str rows = text_at(arena, package->record, "RECORD"), path;
	struct str lines = text_at(arena, package->record, "installed-files.txt");
	while (str_split(&path, &rows, '\n'))
		add_file(package, recorded_path(arena, path));
	while (str_split(&path, &lines, '\n'))
		add_file(package,
			 path_normalize(arena, path_join(arena, path_name(package->record), str_trim(path))));
}

struct strs python_mapped_folders(struct arena *arena, struct str script)
{
	struct strs folders = { 0 };
	for (struct token_line line = { 0 }; !folders.count && token_next_line(&line, arena, &script);)
		if (str_equal(line.items[0].text, STR("MAPPING")))
			vec_each (token, line)
				if (token->kind == TOKEN_STRING && str_starts_with(token->text, STR("/")))
					vec_push(arena, &folders, token->text);
	return folders;
}

/* An editable install records only a pointer to its tree, unless its backend installs what it builds. */
static bool follow_pointer(struct installed *package, struct strs modules, struct error *err)
{
	struct arena *arena = package->arena;
	struct strs entries = { 0 }, mapped = { 0 };
	vec_each (file, package->files) {
		if (extract_is_native_name(*file))
			return true;
		if (str_ends_with(*file, STR(".pth")) && !entries.count)
			entries = python_path_entries(arena, path_join(arena, package->root, *file));
		if (str_glob(*file, STR("__editable__*_finder.py")))
			mapped = python_mapped_folders(
				arena, text_at(arena, package->root, str_terminate(arena, *file)));
	}
	if (!entries.count && !mapped.count)
		return true;
	package->root = entries.count ? entries.items[0] : path_folder(mapped.items[0]);
	vec_each (folder, mapped)
		strs_add_unique(arena, &modules, path_name(*folder));
	package->files = (struct strs){ 0 };
	return tree_list_files(package, modules, err);
}

/* Some publishers rename a wheel and leave the plain tag inside. Its bundled libraries give it away. */
static bool is_repaired(const struct installed *package)
{
	vec_each (file, package->files)
		if (extract_is_native_name(*file) && str_glob(*file, STR("*lib*-????????.so*")))
			return true;
	return false;
}

bool python_list_files(struct installed *package, struct error *err)
{
	struct strs modules = { 0 };
	if (package->source.size)
		return true;
	struct str names = text_at(package->arena, package->record, "top_level.txt");
	for (struct str name; str_next_word(&name, &names);)
		vec_push(package->arena, &modules, name);
	add_recorded(package);
	package->is_built_here &= package->project.size || !is_repaired(package);
	if (package->files.count)
		return package->kind != INSTALLED_EDITABLE || follow_pointer(package, modules, err);
	/* Linux distributions remove the list of files, and a tree that is developed in place has none. */
	if (!modules.count && package->kind != INSTALLED_EDITABLE &&
	    !str_ends_with(package->root, STR(".egg"))) {
		struct str name;
		str_cut(&name, NULL, path_name(package->record), '-');
		vec_push(package->arena, &modules, name);
	}
	return tree_list_files(package, modules, err);
}
