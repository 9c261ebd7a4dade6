#include "catalog/classes.h"

#include "base/reader.h"
#include "model/keys.h"

/* The low bits of a gap are written as they are, and the rest in unary. */
static unsigned low_bits(size_t count)
{
	uint64_t mean_gap = ((uint64_t)1 << KEY_BITS) / (count + 1);
	return 63 - (unsigned)__builtin_clzll(mean_gap | 1);
}

struct bit_writer {
	struct buf bytes;
	uint64_t pending;
	unsigned count;
};

static void write_bits(struct bit_writer *out, uint64_t bits, unsigned count)
{
	out->pending |= bits << out->count;
	for (out->count += count; out->count >= 8; out->count -= 8, out->pending >>= 8)
		buf_add_char(&out->bytes, (char)out->pending);
}

static void pack_class(struct buf *out, struct numbers keys)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct bit_writer gaps = { .bytes.arena = &scratch };
	unsigned low = low_bits(keys.count);
	uint64_t previous = 0;
	vec_each (key, keys) {
		uint64_t gap = *key - previous;
		for (uint64_t high = gap >> low; high; high--)
			write_bits(&gaps, 0, 1);
		write_bits(&gaps, (gap & (((uint64_t)1 << low) - 1)) << 1 | 1, low + 1);
		previous = *key;
	}
	write_bits(&gaps, 0, 7);
	pack_varint(out, keys.count);
	pack_str(out, buf_str(&gaps.bytes));
}

/* The next 57 bits at least, with zeros past the end. */
static uint64_t peek_bits(struct str bytes, size_t bit)
{
	uint64_t word = 0;
	if (bit / 8 + sizeof(word) <= bytes.size)
		memcpy(&word, bytes.data + bit / 8, sizeof(word));
	else if (bit / 8 < bytes.size)
		memcpy(&word, bytes.data + bit / 8, bytes.size - bit / 8);
	return word >> bit % 8;
}

bool class_read(struct numbers *out, struct arena *arena, struct key_class class)
{
	unsigned low = low_bits(class.count);
	uint64_t key = 0;
	vec_reserve(arena, out, out->count + class.count);
	for (size_t i = 0, bit = 0; i < class.count; i++) {
		size_t start = bit;
		uint64_t word;
		for (; !(word = peek_bits(class.gaps, bit)); bit += 56)
			if (bit / 8 >= class.gaps.size)
				return false;
		bit += (size_t)__builtin_ctzll(word);
		key += (uint64_t)(bit - start) << low |
		       (peek_bits(class.gaps, bit + 1) & (((uint64_t)1 << low) - 1));
		bit += 1 + low;
		out->items[out->count++] = key;
	}
	return !(key >> KEY_BITS);
}

bool classes_open(struct classes *out, struct arena *arena, struct str packed)
{
	*out = (struct classes){ 0 };
	for (struct reader in = reader_of(packed); reader_left(&in);) {
		struct key_class class = { .count = reader_varint(&in) };
		class.gaps = reader_str(&in);
		if (in.overrun || class.count > class.gaps.size)
			return false;
		vec_push(arena, out, class);
	}
	return true;
}

/* A list alternates the lengths of runs of absent and of present classes. */
static struct str pack_list(struct arena *arena, struct numbers members)
{
	struct buf list = { .arena = arena };
	for (size_t i = 0, next = 0; i < members.count;) {
		size_t start = i++;
		while (i < members.count && members.items[i] == members.items[i - 1] + 1)
			i++;
		pack_varint(&list, members.items[start] - next);
		pack_varint(&list, i - start);
		next = members.items[i - 1] + 1;
	}
	return buf_str(&list);
}

bool classes_read_list(struct numbers *out, struct arena *arena, struct classes classes, struct str list)
{
	out->count = 0;
	uint64_t next = 0;
	for (struct reader in = reader_of(list); reader_left(&in);) {
		uint64_t absent = reader_varint(&in), present = reader_varint(&in);
		if (in.overrun || absent > classes.count - next || present > classes.count - next - absent)
			return false;
		for (next += absent; present; present--)
			vec_push(arena, out, next++);
	}
	return true;
}

bool classes_expand(struct str *out, struct arena *arena, struct classes classes, struct str list)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct numbers members = { 0 }, keys = { 0 };
	if (!classes_read_list(&members, &scratch, classes, list))
		return false;
	vec_each (member, members)
		if (!class_read(&keys, &scratch, classes.items[*member]))
			return false;
	*out = keys_pack(arena, &keys);
	return true;
}

/* The keys that are in the same sets so far. Each set splits the groups that it cuts. */
struct group {
	uint32_t parent, set; /* it is those of the parent's keys that this set has */
	uint32_t child;       /* the latest; it is the present set's if its `set` says so */
	uint32_t number;      /* as a class, counting from 1 */
};

struct partition {
	struct arena *arena;
	struct numbers keys;
	uint32_t *group_of; /* for each key */
	VEC(struct group) groups;
};

static uint32_t *group_of(const struct partition *partition, uint64_t key)
{
	return &partition->group_of[numbers_count_below(partition->keys, key)];
}

static void split(struct partition *partition, struct str keys, uint32_t set)
{
	for (size_t i = 0; i < keys_count(keys); i++) {
		uint32_t *group = group_of(partition, keys_at(keys, i));
		uint32_t child = partition->groups.items[*group].child;
		if (!child || partition->groups.items[child].set != set) {
			child = partition->groups.items[*group].child = (uint32_t)partition->groups.count;
			vec_push(partition->arena, &partition->groups, (struct group){ *group, set });
		}
		*group = child;
	}
}

static struct numbers unite(struct arena *arena, struct strs sets)
{
	struct numbers keys = { 0 };
	size_t sorted = 0;
	vec_each (set, sets) {
		for (size_t i = 0; i < keys_count(*set); i++)
			vec_push(arena, &keys, keys_at(*set, i));
		if (keys.count > 2 * sorted || set == &vec_last(sets)) {
			numbers_sort_unique(&keys);
			sorted = keys.count;
		}
	}
	return keys;
}

/* Numbers the groups that have keys, depth first, so that a set's classes tend to be neighbours. */
static size_t number_groups(struct partition *partition)
{
	struct group *groups = partition->groups.items;
	uint32_t *sizes = arena_array(partition->arena, uint32_t, partition->groups.count);
	uint32_t *next = arena_array(partition->arena, uint32_t, partition->groups.count);
	for (size_t i = 0; i < partition->keys.count; i++)
		sizes[partition->group_of[i]] = groups[partition->group_of[i]].number = 1;
	for (size_t i = partition->groups.count; --i;)
		sizes[groups[i].parent] += sizes[i];
	for (size_t i = 1; i < partition->groups.count; i++) {
		next[i] = next[groups[i].parent];
		next[groups[i].parent] += sizes[i];
		if (groups[i].number)
			groups[i].number = ++next[i];
	}
	return sizes[0];
}

struct str classes_pack(struct arena *arena, struct strs *sets)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct partition partition = { .arena = &scratch, .keys = unite(&scratch, *sets) };
	partition.group_of = arena_array(&scratch, uint32_t, partition.keys.count);
	vec_push(&scratch, &partition.groups, (struct group){ 0 });
	for (uint32_t i = 0; i < sets->count; i++)
		split(&partition, sets->items[i], i);
	size_t count = number_groups(&partition);
	struct numbers *classes = arena_array(&scratch, struct numbers, count), members = { 0 };
	for (size_t i = 0; i < partition.keys.count; i++)
		vec_push(&scratch, &classes[partition.groups.items[partition.group_of[i]].number - 1],
			 partition.keys.items[i]);
	vec_each (set, *sets) {
		members.count = 0;
		for (size_t i = 0; i < keys_count(*set); i++)
			vec_push(&scratch, &members,
				 partition.groups.items[*group_of(&partition, keys_at(*set, i))].number - 1);
		numbers_sort_unique(&members);
		*set = pack_list(arena, members);
	}
	struct buf out = { .arena = arena };
	for (size_t i = 0; i < count; i++)
		pack_class(&out, classes[i]);
	return buf_str(&out);
}
