#include "unit.h"

#include "catalog/classes.h"
#include "model/keys.h"

enum { SETS = 40, NAMES = 3000 };

static uint64_t hash_of(size_t name)
{
	return str_hash(str_from(&name, sizeof(name)));
}

/* Like releases: each has a run of the names, less a few. Some are empty. */
static bool is_member(size_t set, size_t name)
{
	return set % 9 && name >= set * 40 && name < set * 70 + 5 && hash_of(name * SETS + set) % 50;
}

static void overlapping_sets_come_back_as_they_were(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct strs sets = { 0 }, lists = { 0 };
	size_t plain_size = 0;
	for (size_t set = 0; set < SETS; set++) {
		struct numbers hashes = { 0 };
		for (size_t name = 0; name < NAMES; name++)
			if (is_member(set, name))
				vec_push(&arena, &hashes, hash_of(name));
		vec_push(&arena, &sets, keys_pack_hashes(&arena, &hashes));
		vec_push(&arena, &lists, vec_last(sets));
		plain_size += vec_last(sets).size;
	}
	struct str packed = classes_pack(&arena, &lists), keys;
	struct classes classes;
	assert_true(packed.size < plain_size / 4);
	assert_true(classes_open(&classes, &arena, packed));
	for (size_t set = 0; set < lists.count; set++) {
		assert_true(classes_expand(&keys, &arena, classes, lists.items[set]));
		assert_true(str_equal(keys, sets.items[set]));
		for (size_t name = 0; name < NAMES; name++)
			assert_int_equal(keys_have(keys, hash_of(name)), is_member(set, name));
	}
}

static void the_lowest_and_highest_keys_survive(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct numbers hashes = { 0 };
	for (uint64_t i = 0; i < 200; i++)
		vec_push(&arena, &hashes, i << (64 - KEY_BITS));
	vec_push(&arena, &hashes, UINT64_MAX);
	struct str set = keys_pack_hashes(&arena, &hashes), list = set, keys;
	struct classes classes;
	assert_true(classes_open(&classes, &arena, classes_pack(&arena, &(struct strs){ &list, 1 })));
	assert_true(classes_expand(&keys, &arena, classes, list) && str_equal(keys, set));
	assert_true(keys_have(keys, 0) && keys_have(keys, UINT64_MAX) && !keys_have(keys, UINT64_MAX / 2));
}

static void a_batch_tells_present_names_from_absent_ones(void **state)
{
	AUTO(arena_release) struct arena arena = { 0 };
	for (size_t size = 0; size < 100000; size = size * 3 + 1) {
		struct numbers even = { 0 };
		for (size_t i = 0; i < size; i++)
			vec_push(&arena, &even, hash_of(2 * i));
		struct str keys = keys_pack_hashes(&arena, &even);
		for (size_t first = 0; first <= 2 * size; first += KEYS_BATCH) {
			uint64_t hashes[KEYS_BATCH];
			bool found[KEYS_BATCH];
			for (size_t i = 0; i < KEYS_BATCH; i++)
				hashes[i] = hash_of(first + i);
			keys_have_each(found, keys, hashes, KEYS_BATCH);
			for (size_t i = 0; i < KEYS_BATCH; i++)
				assert_int_equal(found[i], i % 2 == 0 && first + i < 2 * size);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlapping_sets_come_back_as_they_were),
		cmocka_unit_test(the_lowest_and_highest_keys_survive),
		cmocka_unit_test(a_batch_tells_present_names_from_absent_ones),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
