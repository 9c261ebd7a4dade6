/* The machine that a set is installed on, for checks that go beyond the set's own files. */
#pragma once

#include "binary/binary.h"

struct machine {
	struct str program;        /* the interpreter */
	struct strs library_path;  /* the folders of `LD_LIBRARY_PATH` */
	struct strs program_paths; /* the interpreter's own run path, with `$ORIGIN` filled in */
	/* Whether a library for this machine's processor is at that path. */
	bool (*has)(const struct machine *self, struct str path);
	/* All of a library, with its exports sorted; NULL if it cannot be read. */
	const struct binary *(*read)(const struct machine *self, struct str path);
	/* Where the loader finds a name by default; or nothing. */
	struct str (*locate)(const struct machine *self, struct str name);
};

/* A folder of a run path, as the loader takes it for the file at `path`. */
struct str run_path_folder(struct arena *arena, struct str entry, struct str path);
