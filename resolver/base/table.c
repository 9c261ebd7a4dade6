#include "base/table.h"

struct table_entry {
	uint64_t hash; /* never 0 in an entry that is in use */
	struct str key;
	void *value;
};

static struct table_entry *find(const struct table *table, uint64_t hash, struct str key)
{
	for (size_t i = hash >> 1;; i++) {
		struct table_entry *entry = &table->entries[i & (table->capacity - 1)];
		if (!entry->hash || (entry->hash == hash && str_equal(entry->key, key)))
			return entry;
	}
}

static void grow(struct arena *arena, struct table *table)
{
	struct table old = *table;
	table->capacity = MAX(old.capacity * 2, (size_t)16);
	table->entries = arena_array(arena, struct table_entry, table->capacity);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.entries[i].hash)
			*find(table, old.entries[i].hash, old.entries[i].key) = old.entries[i];
}

void *table_get(const struct table *table, struct str key)
{
	return table->count ? find(table, str_hash(key) | 1, key)->value : NULL;
}

void **table_slot(struct arena *arena, struct table *table, struct str key)
{
	if (table->count * 4 >= table->capacity * 3)
		grow(arena, table);
	uint64_t hash = str_hash(key) | 1;
	struct table_entry *entry = find(table, hash, key);
	if (!entry->hash) {
		*entry = (struct table_entry){ .hash = hash, .key = key };
		table->count++;
	}
	return &entry->value;
}
