#include "model/keys.h"

enum { NEAR = 8, WINDOW = 2 * NEAR };

struct str keys_pack(struct arena *arena, struct numbers *keys)
{
	numbers_sort_unique(keys);
	char *data = arena_alloc_raw(arena, keys->count * KEY_SIZE);
	for (size_t i = 0; i < keys->count; i++)
		memcpy(data + i * KEY_SIZE, &keys->items[i], KEY_SIZE);
	return str_from(data, keys->count * KEY_SIZE);
}

struct str keys_pack_hashes(struct arena *arena, struct numbers *hashes)
{
	vec_each (hash, *hashes)
		*hash = key_of(*hash);
	return keys_pack(arena, hashes);
}

static bool find_near(struct str keys, uint64_t wanted, size_t guess)
{
	size_t low = 0, count = keys_count(keys);
	if (count > WINDOW) {
		size_t start = MIN(MAX(guess, (size_t)NEAR), count - NEAR) - NEAR;
		if (keys_at(keys, start) <= wanted && wanted <= keys_at(keys, start + WINDOW - 1)) {
			low = start;
			count = WINDOW;
		}
	}
	/* Written so that it compiles without a branch on the comparison. */
	for (; count > 1; count -= count / 2)
		low += keys_at(keys, low + count / 2) <= wanted ? count / 2 : 0;
	return count && keys_at(keys, low) == wanted;
}

/* Keys are spread evenly, so the difference of two tells roughly how many lie between them. */
void keys_have_each(bool *found, struct str keys, const uint64_t *hashes, size_t count)
{
	enum { DROPPED_BITS = 8 };
	int64_t total = (int64_t)keys_count(keys), places[KEYS_BATCH], seen[KEYS_BATCH];
	for (size_t i = 0; i < count; i++)
		places[i] = seen[i] = 0;
	/* Each step leaves about the square root of the error before it. */
	size_t steps = (total > WINDOW) + (total > 1 << 7) + (total > 1 << 12) + (total > 1 << 18);
	while (steps--) {
		for (size_t i = 0; i < count; i++) {
			int64_t gap = ((int64_t)key_of(hashes[i]) - seen[i]) >> DROPPED_BITS;
			int64_t at = places[i] + (gap * total >> (KEY_BITS - DROPPED_BITS));
			places[i] = MIN(MAX(at, 0), total - 1);
			seen[i] = (int64_t)keys_at(keys, (size_t)places[i]);
		}
	}
	for (size_t i = 0; i < count; i++)
		found[i] = find_near(keys, key_of(hashes[i]), (size_t)places[i]);
}

bool keys_have(struct str keys, uint64_t hash)
{
	bool found;
	keys_have_each(&found, keys, &hash, 1);
	return found;
}
