#include "io/cache.h"

#include "base/path.h"
#include "base/reader.h"
#include "io/file.h"

/* Everything of ours lies under this one name, since the folder may be shared. */
#define STORE "abilock-store"

struct str cache_default_folder(struct arena *arena)
{
	struct str own = str_of(getenv("ABILOCK_CACHE_DIR")), shared = str_of(getenv("XDG_CACHE_HOME"));
	struct str home = str_of(getenv("HOME"));
	if (own.size)
		return own;
	if (str_starts_with(shared, STR("/")))
		return path_join(arena, shared, STR("abilock"));
	return home.size ? path_join(arena, home, STR(".cache/abilock")) : STR("");
}

static struct str entry_path(struct arena *arena, const struct cache *cache, const char *kind, struct str key)
{
	return str_format(arena, "%.*s/" STORE "/%s/%016llx", STR_ARG(cache->folder), kind,
			  (unsigned long long)str_hash(key));
}

bool cache_get(struct cache_entry *out, struct arena *arena, const struct cache *cache, const char *kind,
	       struct str key)
{
	struct str bytes;
	if (!cache->folder.size || cache->write_only ||
	    !file_map(&bytes, arena, entry_path(arena, cache, kind, key), NULL))
		return false;
	struct reader in = reader_of(bytes);
	if (!str_equal(reader_str(&in), key))
		return false;
	out->file = bytes;
	out->head = reader_sealed(&in);
	out->body = reader_str(&in);
	return !in.overrun;
}

void cache_put(const struct cache *cache, const char *kind, struct str key, struct cache_entry entry)
{
	if (!cache->folder.size)
		return;
	AUTO(arena_release) struct arena scratch = { 0 };
	struct buf bytes = { .arena = &scratch };
	pack_str(&bytes, key);
	pack_sealed(&bytes, entry.head);
	pack_str(&bytes, entry.body);
	struct str path = entry_path(&scratch, cache, kind, key);
	if (!file_replace(path, buf_str(&bytes), FILE_DISPOSABLE, NULL) &&
	    folder_make(path_folder(path), NULL))
		file_replace(path, buf_str(&bytes), FILE_DISPOSABLE, NULL);
}

bool cache_start_over(struct cache *cache, const struct error *failure)
{
	if (failure->kind != ERROR_DAMAGED || cache->write_only)
		return false;
	return cache->write_only = true;
}

bool cache_clean(const struct cache *cache, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	return !cache->folder.size || folder_remove(path_join(&scratch, cache->folder, STR(STORE)), err);
}
