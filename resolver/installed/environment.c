/* Finds the packages that an interpreter would see, whoever installed them. */
#include "base/path.h"
#include "installed/internal.h"
#include "io/file.h"

struct scan {
	struct arena *arena;
	struct installation *found;
	struct strs *cautions;
	struct table by_name;       /* Python's packages */
	struct table conda_records; /* the conda package that lists each dist-info */
	struct strs folders;        /* that have been scanned */
};

struct installed *installation_find(struct installation installation, struct name name)
{
	vec_each (package, installation)
		if (((*package)->kind != INSTALLED_CONDA || (*package)->metadata.name.size) &&
		    name_equal((*package)->subject.party.name, name))
			return *package;
	return NULL;
}

void installation_put(struct installation *installation, struct arena *arena, struct installed *package)
{
	const struct installed *old = installation_find(*installation, package->subject.party.name);
	vec_each (each, *installation) {
		if (*each == old ||
		    (package->conda.name.size && str_equal((*each)->conda.name, package->conda.name))) {
			*each = package;
			return;
		}
	}
	vec_push(arena, installation, package);
}

static void pass_over(struct scan *scan, const struct error *cause)
{
	vec_push(scan->arena, scan->cautions, str_format(scan->arena, "not checked: %s", cause->text));
}

/* Once pip has replaced a conda package, conda's record of its modules is out of date. */
static void drop_modules(struct installed *package)
{
	size_t kept = 0;
	vec_each (file, package->files)
		if (!str_contains(*file, STR("/site-packages/")))
			package->files.items[kept++] = *file;
	package->files.count = kept;
}

static void add_conda_packages(struct scan *scan, const struct cache *cache, struct str prefix)
{
	struct str folder = path_join(scan->arena, prefix, STR("conda-meta"));
	struct strs names = { 0 };
	struct installed *package;
	struct error cause;
	folder_list(&names, scan->arena, folder, NULL);
	vec_each (name, names) {
		if (!str_ends_with(*name, STR(".json")))
			continue;
		if (!conda_read_record(&package, scan->arena, cache, prefix,
				       path_join(scan->arena, folder, *name), &cause)) {
			pass_over(scan, &cause);
			continue;
		}
		struct strs records = conda_python_records(package);
		bool is_replaced = records.count && !file_stat(NULL, records.items[0]);
		if (is_replaced)
			drop_modules(package);
		for (size_t i = 0; !is_replaced && i < records.count; i++)
			*table_slot(scan->arena, &scan->conda_records, records.items[i]) = package;
		if (!is_replaced || package->files.count)
			vec_push(scan->arena, scan->found, package);
	}
}

static int64_t changed_at(const struct installed *package)
{
	struct file_info info = { 0 };
	file_stat(&info, package->record);
	return info.changed;
}

/* Whether an installer has put its own files where conda's record of the same version was. */
static bool has_other_files(const struct installed *conda, struct installed *package)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct table listed = { 0 };
	struct str folder = str_skip(package->root, conda->root.size + 1);
	if (str_starts_with(text_at(&scratch, package->record, "INSTALLER"), STR("conda")) ||
	    !str_ends_with(package->record, STR(".dist-info")) || !python_list_files(package, NULL))
		return false;
	vec_each (file, conda->files)
		*table_slot(&scratch, &listed, *file) = package;
	vec_each (file, package->files)
		if (str_contains(*file, STR(".so")) &&
		    !table_get(&listed, path_normalize(&scratch, path_join(&scratch, folder, *file))) &&
		    file_stat(NULL, path_join(&scratch, package->root, *file)))
			return true;
	return false;
}

static bool add_python_package(struct scan *scan, struct installed *package, struct error *err)
{
	struct installed *conda = table_get(&scan->conda_records, package->record);
	struct installed **known = (struct installed **)table_slot(scan->arena, &scan->by_name,
								   package->subject.party.name.text);
	/* Of two records in one folder, the older is a leftover. */
	if (*known && ((*known)->kind == INSTALLED_CONDA ||
		       !str_equal(path_folder((*known)->record), path_folder(package->record)) ||
		       changed_at(*known) > changed_at(package)))
		return true;
	if (conda && has_other_files(conda, package)) {
		drop_modules(conda);
	} else if (conda) {
		if (!conda->metadata.name.size) {
			conda->metadata = package->metadata;
			installed_name(conda, package->metadata.name, package->metadata.version);
		}
		*known = conda;
		return true;
	}
	*known = package;
	installation_put(scan->found, scan->arena, package);
	return package->files.count || python_list_files(package, err);
}

static bool add_record(struct scan *scan, struct str path, bool is_tree, struct error *err)
{
	struct installed *package;
	struct error cause;
	bool is_egg = str_ends_with(path, STR(".egg"));
	if (!(is_egg ? python_read_egg : python_read_record)(&package, scan->arena, path, &cause)) {
		pass_over(scan, &cause);
		return true;
	}
	/* `setup.py develop` leaves an egg-info in the tree, with no version in its name. */
	if (is_tree && str_ends_with(path, STR(".egg-info")) &&
	    !str_glob(path_name(path), STR("*-*.*.egg-info"))) {
		package->kind = INSTALLED_EDITABLE;
		package->project = package->root;
		if (!file_stat(NULL, path_join(scan->arena, package->root, STR("setup.py"))))
			package->project = path_folder(package->root);
	}
	return add_python_package(scan, package, err);
}

static bool add_folder(struct scan *scan, struct str folder, bool is_added, struct error *err)
{
	struct strs names = { 0 };
	vec_each (known, scan->folders)
		if (file_is_same(*known, folder))
			return true;
	vec_push(scan->arena, &scan->folders, folder);
	if (str_ends_with(folder, STR(".egg")))
		return !file_stat(NULL, folder) || add_record(scan, folder, false, err);
	if (file_is_folder(folder) && !folder_list(&names, scan->arena, folder, err))
		return false;
	bool is_tree = is_added || !str_ends_with(folder, STR("-packages"));
	vec_each (name, names)
		if ((str_ends_with(*name, STR(".dist-info")) || str_ends_with(*name, STR(".egg-info"))) &&
		    !str_starts_with(*name, STR("~")) &&
		    !add_record(scan, path_join(scan->arena, folder, *name), is_tree, err))
			return false;
	vec_each (name, names) {
		if (is_tree || !str_ends_with(*name, STR(".pth")))
			continue;
		struct strs entries = python_path_entries(scan->arena, path_join(scan->arena, folder, *name));
		vec_each (entry, entries)
			if (!add_folder(scan, *entry, true, err))
				return false;
	}
	return true;
}

bool installation_read(struct installation *out, struct strs *cautions, struct arena *arena,
		       const struct cache *cache, const struct installation_request *request,
		       struct error *err)
{
	struct scan scan = { arena, out, cautions };
	*out = (struct installation){ 0 };
	if (request->prefix.size)
		add_conda_packages(&scan, cache, request->prefix);
	vec_each (folder, request->folders)
		if (!add_folder(&scan, *folder, false, err))
			return false;
	return true;
}
