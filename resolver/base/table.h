/* A hash table from text to a pointer. Keys are borrowed, and a zeroed table is empty. */
#pragma once

#include "base/str.h"

struct table {
	struct table_entry *entries;
	size_t count, capacity;
};

void *table_get(const struct table *table, struct str key);
/* The place of the key's value, NULL at first. It is valid until the next insertion. */
void **table_slot(struct arena *arena, struct table *table, struct str key);
