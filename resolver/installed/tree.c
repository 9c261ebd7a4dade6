/* Packages that have no list of files, such as source trees with extensions built in place. */
#include <dirent.h>
#include <sys/stat.h>

#include "abi/extract.h"
#include "base/path.h"
#include "installed/internal.h"
#include "io/file.h"

static bool is_code(struct str name)
{
	return str_ends_with(name, STR(".py")) || str_ends_with(name, STR("_lib.json")) ||
	       extract_is_native_name(name);
}

/* A tree often holds its build's leftovers and whole environments, none of which it imports. */
static bool is_apart(struct arena *arena, struct str root, struct str path)
{
	struct str name = path_name(path), folder = path_join(arena, root, path);
	return (str_starts_with(name, STR(".")) && !str_equal(name, STR(".libs"))) ||
	       str_equal(name, STR("__pycache__")) || str_equal(name, STR("node_modules")) ||
	       str_glob(path, STR("*build/lib.*")) || str_glob(path, STR("*build/temp.*")) ||
	       file_stat(NULL, path_join(arena, folder, STR("pyvenv.cfg"))) ||
	       file_stat(NULL, path_join(arena, folder, STR("conda-meta")));
}

static void close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

/* Links to folders are not followed: they mostly lead to data sets. */
static bool is_plain_folder(struct arena *arena, struct str folder, const struct dirent *entry)
{
	struct stat status;
	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return !lstat(path_join(arena, folder, str_of(entry->d_name)).data, &status) &&
	       S_ISDIR(status.st_mode);
}

static void list_folder(struct installed *package, struct strs *pending, struct arena *scratch,
			struct str path, struct strs modules)
{
	struct str whole = path_join(scratch, package->root, path);
	AUTO(close_folder) DIR *folder = opendir(whole.data);
	if (!folder)
		return;
	for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
		struct str name = str_of(entry->d_name), stem;
		str_cut(&stem, NULL, name, '.');
		if (modules.count && !strs_contain(modules, stem))
			continue;
		if (is_plain_folder(scratch, whole, entry) || (modules.count && !is_code(name))) {
			struct str inner = path_join(scratch, path, name);
			if (!is_apart(scratch, package->root, inner))
				vec_push(scratch, pending, inner);
		} else if (is_code(name)) {
			vec_push(package->arena, &package->files, path_join(package->arena, path, name));
		}
	}
}

bool tree_list_files(struct installed *package, struct strs modules, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct strs pending = { 0 };
	package->is_volatile = package->kind == INSTALLED_EDITABLE;
	list_folder(package, &pending, &scratch, STR(""), modules);
	for (size_t i = 0; i < pending.count; i++) {
		list_folder(package, &pending, &scratch, pending.items[i], (struct strs){ 0 });
		if (pending.count + package->files.count > LIMIT_MEMBERS)
			return error_set(err, "`%.*s` has more folders and modules than the limit of %d",
					 STR_ARG(package->root), LIMIT_MEMBERS);
	}
	strs_sort(&package->files);
	return true;
}

static struct str egg_info_in(struct arena *arena, struct str folder)
{
	struct strs names = { 0 };
	folder_list(&names, arena, folder, NULL);
	vec_each (name, names)
		if (str_ends_with(*name, STR(".egg-info")))
			return path_join(arena, folder, *name);
	return STR("");
}

bool installed_from_tree(struct installed **out, struct arena *arena, struct str folder, struct error *err)
{
	folder = path_absolute(arena, folder);
	struct str record = egg_info_in(arena, folder);
	if (!record.size)
		record = egg_info_in(arena, path_join(arena, folder, STR("src")));
	if (!record.size || !python_read_record(out, arena, record, NULL)) {
		*out = installed_new(arena, INSTALLED_EDITABLE, folder);
		(*out)->subject.party.name.text = path_name(folder);
		(*out)->root = folder;
	}
	struct installed *package = *out;
	struct strs modules = { 0 };
	package->kind = INSTALLED_EDITABLE;
	package->project = folder;
	package->is_built_here = true;
	/* The folder is itself a package, which is imported from the one above. */
	if (file_stat(NULL, path_join(arena, package->root, STR("__init__.py")))) {
		vec_push(arena, &modules, path_name(package->root));
		package->root = path_folder(package->root);
	}
	return tree_list_files(package, modules, err);
}
