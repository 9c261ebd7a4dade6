/*
 * A set of names as the top bits of their hashes, sorted, five bytes each, and searched in place.
 * An absent name passes for one of 100,000 others less than once in ten million tries.
 */
#pragma once

#include "base/sort.h"

enum { KEY_BITS = 36, KEY_SIZE = 5, KEYS_BATCH = 32 };

static inline uint64_t key_of(uint64_t hash)
{
	return hash >> (64 - KEY_BITS);
}

static inline size_t keys_count(struct str keys)
{
	return keys.size / KEY_SIZE;
}

static inline uint64_t keys_at(struct str keys, size_t index)
{
	/* One copy of five bytes would go through memory, and stall the load that follows. */
	uint32_t low;
	memcpy(&low, keys.data + index * KEY_SIZE, sizeof(low));
	return (uint64_t)(uint8_t)keys.data[index * KEY_SIZE + sizeof(low)] << 32 | low;
}

/* Sorts the list. */
struct str keys_pack(struct arena *arena, struct numbers *keys);
/* Turns the list into keys first. */
struct str keys_pack_hashes(struct arena *arena, struct numbers *hashes);
bool keys_have(struct str keys, uint64_t hash);
/* Up to KEYS_BATCH searches in step, so that their waits for memory overlap. */
void keys_have_each(bool *found, struct str keys, const uint64_t *hashes, size_t count);
