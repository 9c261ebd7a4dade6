/* Local files and paths. A missing file is ERROR_NOT_FOUND. */
#pragma once

#include "base/error.h"

struct file_info {
	bool is_folder;
	uint64_t size;
	int64_t changed; /* nanoseconds */
};

/* Follows links; false if nothing is there. `out` may be NULL. */
bool file_stat(struct file_info *out, struct str path);
bool file_is_folder(struct str path);
/* Whether both paths lead to one existing file. */
bool file_is_same(struct str a, struct str b);
/* Adds bytes that differ once the file has changed, appeared or gone. */
void file_pack_state(struct buf *out, struct str path);

/* Reads to the end, pipes too; `-` is standard input. */
bool file_read(struct str *out, struct arena *arena, struct str path, uint64_t limit, struct error *err);
/* The bytes of a regular file, mapped if it is large, until the arena is released. */
bool file_map(struct str *out, struct arena *arena, struct str path, struct error *err);

/* Gives back the memory of what `file_map` returned. The bytes stay readable. */
void file_page_out(struct str mapped);

bool file_write_all(int descriptor, struct str bytes);
/*
 * Replaces a file by renaming, so that readers see the old one or the new. A link is followed and
 * the old permissions are kept. A durable file reaches the disk first.
 */
enum durability { FILE_DISPOSABLE, FILE_DURABLE };
bool file_replace(struct str path, struct str bytes, enum durability durability, struct error *err);

/* The names in a folder, sorted. */
bool folder_list(struct strs *out, struct arena *arena, struct str path, struct error *err);
/* Makes parents too. */
bool folder_make(struct str path, struct error *err);
bool folder_remove(struct str path, struct error *err);
/* A new private folder that is removed with the arena. */
bool folder_temporary(struct str *out, struct arena *arena, struct error *err);

/* A descriptor of a new temporary file that has no name, or -1. */
int file_nameless(void);
void descriptor_close(const int *descriptor);
