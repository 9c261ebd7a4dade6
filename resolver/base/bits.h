/* Sets of small numbers. Copying the struct shares the set; operands have one size. */
#pragma once

#include "base/str.h"

struct bits {
	uint64_t *words;
	size_t size;
};

static inline size_t bits_words(struct bits set)
{
	return (set.size + 63) / 64;
}

static inline struct bits bits_new(struct arena *arena, size_t size)
{
	return (struct bits){ arena_array(arena, uint64_t, (size + 63) / 64), size };
}

static inline struct bits bits_copy(struct arena *arena, struct bits set)
{
	struct bits copy = bits_new(arena, set.size);
	for (size_t i = 0; i < bits_words(set); i++)
		copy.words[i] = set.words[i];
	return copy;
}

static inline bool bits_has(struct bits set, size_t n)
{
	return set.words[n / 64] >> (n % 64) & 1;
}

static inline void bits_add(struct bits set, size_t n)
{
	set.words[n / 64] |= (uint64_t)1 << (n % 64);
}

static inline void bits_remove(struct bits set, size_t n)
{
	set.words[n / 64] &= ~((uint64_t)1 << (n % 64));
}

/* Adds or removes the numbers from `start` up to, and without, `end`. */
static inline void bits_fill(struct bits set, size_t start, size_t end, bool present)
{
	while (start < end) {
		size_t run = MIN(64 - start % 64, end - start);
		uint64_t mask = ~(uint64_t)0 >> (64 - run) << (start % 64);
		uint64_t *word = &set.words[start / 64];
		*word = present ? *word | mask : *word & ~mask;
		start += run;
	}
}

static inline struct bits bits_full(struct arena *arena, size_t size)
{
	struct bits set = bits_new(arena, size);
	bits_fill(set, 0, size, true);
	return set;
}

static inline void bits_intersect(struct bits set, struct bits other)
{
	for (size_t i = 0; i < bits_words(set); i++)
		set.words[i] &= other.words[i];
}

static inline void bits_unite(struct bits set, struct bits other)
{
	for (size_t i = 0; i < bits_words(set); i++)
		set.words[i] |= other.words[i];
}

static inline void bits_subtract(struct bits set, struct bits other)
{
	for (size_t i = 0; i < bits_words(set); i++)
		set.words[i] &= ~other.words[i];
}

static inline bool bits_overlap(struct bits a, struct bits b)
{
	for (size_t i = 0; i < bits_words(a); i++)
		if (a.words[i] & b.words[i])
			return true;
	return false;
}

static inline bool bits_within(struct bits part, struct bits whole)
{
	for (size_t i = 0; i < bits_words(part); i++)
		if (part.words[i] & ~whole.words[i])
			return false;
	return true;
}

static inline size_t bits_count(struct bits set)
{
	size_t count = 0;
	for (size_t i = 0; i < bits_words(set); i++)
		count += (size_t)__builtin_popcountll(set.words[i]);
	return count;
}

/* The lowest member that is `start` or more; `set.size` if there is none. */
static inline size_t bits_next(struct bits set, size_t start)
{
	for (; start < set.size; start = (start | 63) + 1) {
		uint64_t word = set.words[start / 64] >> (start % 64);
		if (word)
			return start + (size_t)__builtin_ctzll(word);
	}
	return set.size;
}

static inline bool bits_empty(struct bits set)
{
	return bits_next(set, 0) == set.size;
}

#define bits_each(n, set) for (size_t n = bits_next(set, 0); n < (set).size; n = bits_next(set, n + 1))
