/*
 * A disposable store of packed records, safe among processes. An entry is published by renaming
 * and holds its own key and checksum, so that a damaged or foreign one is a miss. A failure to
 * write is not an error.
 */
#pragma once

#include "base/error.h"

struct cache {
	struct str folder; /* empty for no cache */
	bool write_only;   /* every read is a miss */
};

/* `head` is checked on reading. `body` is not: its parts are sealed, and checked when used. */
struct cache_entry {
	struct str head, body;
	struct str file; /* after reading: all of it, from `file_map` */
};

/* `$ABILOCK_CACHE_DIR`, or `abilock` in the user's cache folder. */
struct str cache_default_folder(struct arena *arena);

/* `kind` is a folder name that ends in its format's version, such as `pages-1`. */
bool cache_get(struct cache_entry *out, struct arena *arena, const struct cache *cache, const char *kind,
	       struct str key);
void cache_put(const struct cache *cache, const char *kind, struct str key, struct cache_entry entry);
/* Whether a damaged entry was half used, so that the work should start again. Everything is then written
 * anew. */
bool cache_start_over(struct cache *cache, const struct error *failure);
/* Removes the entries, and nothing else that the folder may hold. */
bool cache_clean(const struct cache *cache, struct error *err);
