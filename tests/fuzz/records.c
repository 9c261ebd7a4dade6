/* A project's cached records. The input is one record, more rows for the table, and more of the body. */
#include "fuzz.h"

#include "index/internal.h"
#include "io/file.h"

static struct arena lasting;
static struct cache cache;

static void clean_up(void)
{
	arena_release(&lasting);
}

/* Reads a record as a new process would, and saves it again. */
static bool recall(struct str key)
{
	struct index index = { .options.cache = &cache };
	struct project project = { .name = { STR("a") }, .mutex = PTHREAD_MUTEX_INITIALIZER };
	struct distribution distribution = { .project = &project, .key = key };
	bool is_found = store_get(&distribution.record, &index, &distribution, key);
	if (!is_found)
		distribution.record = (struct record){ 0 };
	store_put(&index, &distribution);
	store_save(&index, &project);
	arena_release(&distribution.arena);
	arena_release(&project.arena);
	return is_found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	if (!cache.folder.size)
		CHECK(folder_temporary(&cache.folder, &lasting, NULL) && !atexit(clean_up));
	struct reader in = reader_of(str_from(data, size));
	struct str key = STR("key");
	struct buf record = { .arena = &arena }, head = record, body = record;
	pack_str(&record, key);
	buf_add(&record, reader_str(&in));
	pack_uint(&head, str_hash(key), sizeof(uint64_t));
	pack_uint(&head, 0, sizeof(uint32_t));
	buf_add(&head, reader_str(&in));
	pack_sealed(&body, buf_str(&record));
	buf_add(&body, reader_str(&in));
	cache_put(&cache, RECORDS, STR("a"), (struct cache_entry){ buf_str(&head), buf_str(&body) });
	recall(key);
	CHECK(recall(key));
	return 0;
}
