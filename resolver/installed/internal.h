/* What the readers of each kind of record share. */
#pragma once

#include "installed/installed.h"

/* A small file's text; empty if it cannot be read. */
struct str text_at(struct arena *arena, struct str folder, const char *name);

/* Reads a dist-info or an egg-info. Its files are left for `python_list_files`. */
bool python_read_record(struct installed **out, struct arena *arena, struct str record, struct error *err);
bool python_read_egg(struct installed **out, struct arena *arena, struct str egg, struct error *err);
bool python_list_files(struct installed *package, struct error *err);
/* Takes the metadata, and with it the name, from the headers of METADATA or PKG-INFO. */
bool python_take_metadata(struct installed *package, struct str text, struct str requires_txt,
			  struct error *err);
/* The folders that a `.pth` file adds. Its lines of code are passed over. */
struct strs python_path_entries(struct arena *arena, struct str path);
/* The folders in the `MAPPING = {'name': '/project/name'}` of setuptools' finder for an editable install. */
struct strs python_mapped_folders(struct arena *arena, struct str script);

bool conda_read_record(struct installed **out, struct arena *arena, const struct cache *cache,
		       struct str prefix, struct str record, struct error *err);
/* The dist-info and egg-info among a conda package's files, as absolute paths. */
struct strs conda_python_records(const struct installed *package);

/* Lists the code under the package's root: of those top-level modules, or with none of all. */
bool tree_list_files(struct installed *package, struct strs modules, struct error *err);
/* Makes `contents`, once. */
bool installed_open(struct installed *package, struct error *err);
