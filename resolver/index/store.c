/*
 * The records of one project's files share one cache entry. Its head is a sorted table of key
 * hashes and offsets; its body holds the sealed records, each starting with its whole key.
 */
#include "index/internal.h"

enum { ROW_SIZE = sizeof(uint64_t) + sizeof(uint32_t) };

struct unsaved {
	struct str key;
	struct record record;
};

struct store {
	struct cache_entry entry;
	VEC(struct unsaved) unsaved;
};

struct row {
	uint64_t hash;
	size_t order; /* the highest of one key prevails */
	struct str bytes;
};

static struct row row_at(struct cache_entry entry, size_t index)
{
	struct reader in = reader_of(str_skip(entry.head, index * ROW_SIZE));
	struct row row = { .hash = reader_u64(&in) };
	row.bytes = str_skip(entry.body, reader_u32(&in));
	return row;
}

static struct str unseal(struct str bytes)
{
	struct reader in = reader_of(bytes);
	return reader_sealed(&in);
}

static struct store *store_of(const struct index *index, struct project *project)
{
	HOLD(&project->mutex);
	if (!project->store) {
		project->store = arena_new(&project->arena, struct store);
		if (!cache_get(&project->store->entry, &project->arena, index->options.cache, RECORDS,
			       project->name.text))
			project->store->entry = (struct cache_entry){ 0 };
	}
	return project->store;
}

bool store_get(struct record *out, struct index *index, struct distribution *distribution, struct str key)
{
	struct cache_entry entry = store_of(index, distribution->project)->entry;
	uint64_t hash = str_hash(key);
	size_t low = 0, high = entry.head.size / ROW_SIZE;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (row_at(entry, middle).hash < hash)
			low = middle + 1;
		else
			high = middle;
	}
	struct reader in = reader_of(unseal(row_at(entry, low).bytes));
	if (!str_equal(reader_str(&in), key))
		return false;
	out->metadata = metadata_unpack(&in, &distribution->arena);
	out->problem = reader_str(&in);
	out->sha256 = reader_str(&in);
	out->content = reader_u8(&in);
	out->built_against = reader_strs(&in, &distribution->arena);
	return !in.overrun;
}

static struct str pack_record(struct arena *arena, struct unsaved unsaved)
{
	struct buf out = { .arena = arena };
	pack_str(&out, unsaved.key);
	metadata_pack(&out, &unsaved.record.metadata);
	pack_str(&out, unsaved.record.problem);
	pack_str(&out, unsaved.record.sha256);
	pack_uint(&out, unsaved.record.content, 1);
	pack_strs(&out, unsaved.record.built_against);
	return buf_str(&out);
}

void store_put(struct index *index, struct distribution *distribution)
{
	struct project *project = distribution->project;
	struct store *store = store_of(index, project);
	HOLD(&project->mutex);
	if (distribution->key.size)
		vec_push(&project->arena, &store->unsaved,
			 (struct unsaved){ distribution->key, distribution->record });
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *first = a, *second = b;
	if (first->hash != second->hash)
		return first->hash < second->hash ? -1 : 1;
	return (first->order < second->order) - (first->order > second->order);
}

void store_save(struct index *index, struct project *project)
{
	HOLD(&project->mutex);
	if (!project->store || !project->store->unsaved.count)
		return;
	AUTO(arena_release) struct arena scratch = { 0 };
	VEC(struct row) rows = { 0 };
	vec_each (unsaved, project->store->unsaved)
		vec_push(&scratch, &rows,
			 (struct row){ str_hash(unsaved->key), rows.count + 1,
				       pack_record(&scratch, *unsaved) });
	project->store->unsaved.count = 0;
	/* Another process may have added records since this one looked. */
	struct cache_entry old;
	if (cache_get(&old, &scratch, index->options.cache, RECORDS, project->name.text))
		for (size_t i = 0; i < old.head.size / ROW_SIZE; i++)
			vec_push(&scratch, &rows,
				 (struct row){ row_at(old, i).hash, 0, unseal(row_at(old, i).bytes) });
	vec_sort(&rows, compare_rows);
	struct buf head = { .arena = &scratch }, body = head;
	vec_each (row, rows) {
		if (!row->bytes.size || (row != rows.items && row[-1].hash == row->hash))
			continue;
		pack_uint(&head, row->hash, sizeof(uint64_t));
		pack_uint(&head, body.count, sizeof(uint32_t));
		pack_sealed(&body, row->bytes);
	}
	cache_put(index->options.cache, RECORDS, project->name.text,
		  (struct cache_entry){ buf_str(&head), buf_str(&body) });
}
