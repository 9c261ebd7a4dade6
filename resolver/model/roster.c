/* The offset of each bucket, then the buckets. Each starts with its number, which confirms its offset. */
#include "model/roster.h"

#include "model/keys.h"

enum { BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS };

static size_t bucket_of(uint64_t key)
{
	return key >> (KEY_BITS - BUCKET_BITS);
}

/* Takes a bucket's keys off the front of sorted ones. */
static struct str eat_bucket(struct str *keys, size_t bucket)
{
	size_t count = 0;
	while (count < keys_count(*keys) && bucket_of(keys_at(*keys, count)) == bucket)
		count++;
	struct str eaten = str_slice(*keys, 0, count * KEY_SIZE);
	*keys = str_skip(*keys, eaten.size);
	return eaten;
}

struct str roster_pack(struct arena *arena, const struct facts *facts)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct buf roster = { .arena = arena }, buckets = { .arena = &scratch }, one = buckets;
	struct strs left = { 0 };
	vec_each (library, facts->libraries)
		vec_push(&scratch, &left, library->exports);
	for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
		one.count = 0;
		pack_uint(&one, bucket, 1);
		vec_each (keys, left)
			buf_add(&one, eat_bucket(keys, bucket));
		pack_uint(&roster, BUCKETS * sizeof(uint32_t) + buckets.count, sizeof(uint32_t));
		pack_sealed(&buckets, buf_str(&one));
	}
	buf_add(&roster, buf_str(&buckets));
	return buf_str(&roster);
}

bool roster_has(bool *out, struct str roster, struct str symbol)
{
	uint64_t key = key_of(str_hash(symbol));
	struct reader offset = reader_of(str_skip(roster, bucket_of(key) * sizeof(uint32_t)));
	struct reader sealed = reader_of(str_skip(roster, reader_u32(&offset)));
	struct reader in = reader_of(reader_sealed(&sealed));
	if (reader_u8(&in) != bucket_of(key) || in.overrun)
		return false;
	struct str keys = reader_bytes(&in, reader_left(&in));
	*out = false;
	for (size_t i = 0; i < keys_count(keys); i++)
		*out |= keys_at(keys, i) == key;
	return true;
}
