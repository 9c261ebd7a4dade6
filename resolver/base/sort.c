#include "base/sort.h"

enum { RADIX_FROM = 256, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static int compare(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
	return (left > right) - (left < right);
}

static void sort_by_digit(uint64_t *to, const uint64_t *from, size_t count, unsigned shift)
{
	size_t places[DIGITS + 1] = { 0 };
	for (size_t i = 0; i < count; i++)
		places[(from[i] >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(from[i] >> shift) % DIGITS]++] = from[i];
}

static void radix_sort(uint64_t *items, size_t count)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	uint64_t *from = items, *to = arena_alloc_raw(&scratch, count * sizeof(*items)), varying = 0;
	for (size_t i = 0; i < count; i++)
		varying |= items[i] ^ items[0];
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if (!((varying >> shift) % DIGITS))
			continue;
		sort_by_digit(to, from, count, shift);
		uint64_t *sorted = to;
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
}

void numbers_sort_unique(struct numbers *list)
{
	if (list->count < RADIX_FROM)
		vec_sort(list, compare);
	else
		radix_sort(list->items, list->count);
	size_t kept = 0;
	vec_each (item, *list)
		if (!kept || *item != list->items[kept - 1])
			list->items[kept++] = *item;
	list->count = kept;
}

size_t numbers_count_below(struct numbers list, uint64_t value)
{
	size_t low = 0;
	for (size_t high = list.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (list.items[middle] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
