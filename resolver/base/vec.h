/* Growable arrays. A vector grows in one arena for all its life, and growing moves its items. */
#pragma once

#include <stdlib.h>

#include "base/arena.h"

#define VEC_FIELDS(type) \
	type *items;     \
	size_t count, capacity

#define VEC(type)                 \
	struct {                  \
		VEC_FIELDS(type); \
	}

static inline void *vec_make_room(struct arena *arena, void *items, size_t *capacity, size_t wanted,
				  size_t item_size)
{
	if (wanted <= *capacity && items)
		return items;
	size_t old = *capacity;
	*capacity = MAX(MAX(old * 2, wanted), (size_t)4);
	return arena_grow(arena, items, old * item_size, *capacity * item_size);
}

#define vec_reserve(arena, vec, wanted) \
	((vec)->items = vec_make_room(arena, (vec)->items, &(vec)->capacity, wanted, sizeof(*(vec)->items)))

#define vec_push(arena, vec, ...)                                 \
	do {                                                      \
		__typeof__(*(vec)->items) pushed = (__VA_ARGS__); \
		vec_reserve(arena, vec, (vec)->count + 1);        \
		(vec)->items[(vec)->count++] = pushed;            \
	} while (0)

/* `item` points to each element in turn. The loop must not grow the vector. */
#define vec_each(item, vec) \
	for (__typeof__(*(vec).items) *item = (vec).items; item && item < (vec).items + (vec).count; item++)

#define vec_last(vec) ((vec).items[(vec).count - 1])

#define vec_sort(vec, compare) \
	((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare) : (void)0)
