/* A zip, or a tar under gzip, bzip2, xz or zstd, read front to back through libarchive. */
#pragma once

#include "io/source.h"

struct unpack;

enum unpack_kind { UNPACK_END, UNPACK_FILE, UNPACK_FOLDER, UNPACK_SYMLINK, UNPACK_HARDLINK, UNPACK_OTHER };

/* Its texts are as the archive wrote them, so a path may climb, and last until the next entry. */
struct unpack_entry {
	enum unpack_kind kind;
	struct str path, target; /* `target` is a link's */
	uint64_t size;           /* 0 where a zip tells it only after the data */
	uint64_t header_size;
	bool executable;
};

/*
 * The archive is the `size` bytes of `source` from `offset`, fetched piece by piece. It is closed
 * with the arena. Malformed bytes are ERROR_INVALID, here and below.
 */
bool unpack_open(struct unpack **out, struct arena *arena, struct source *source, uint64_t offset,
		 uint64_t size, struct error *err);
/* A compressed file that is no archive, ready for `unpack_some`. */
bool unpack_open_raw(struct unpack **out, struct arena *arena, struct source *source, struct error *err);
/* Skips what is left of the present entry. After the last one, the kind is UNPACK_END. */
bool unpack_next(struct unpack_entry *out, struct unpack *archive, struct error *err);
/* Fills `buffer` with the entry's next bytes. `*out` is shorter than `size` only at the entry's end. */
bool unpack_some(struct str *out, struct unpack *archive, char *buffer, size_t size, struct error *err);
/* The rest of the entry, which may be at most `limit` bytes. A zip's CRC is checked. */
bool unpack_read(struct str *out, struct arena *arena, struct unpack *archive, uint64_t limit,
		 struct error *err);
