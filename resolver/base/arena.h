/* Bump allocation: everything in an arena is released together. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Runs `release(&variable)` when the variable leaves its scope. */
#define AUTO(release) __attribute__((cleanup(release)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* A zeroed arena is empty and ready. */
struct arena {
	struct arena_block *blocks;
	struct arena_cleanup *cleanups;
	char *next;
	size_t left, block_size;
};

/* Running out of memory ends the program, so cap sizes that come from input first. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_alloc_raw(struct arena *arena, size_t size);
#define arena_new(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Enlarges an allocation of `old_size` bytes. The old pointer is no longer valid. */
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *data, size_t old_size,
						  size_t new_size);

/* Calls `release(data)` when the arena is released, latest first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *data);

/* A separate arena, for another thread perhaps, that is released with its parent. */
struct arena *arena_child(struct arena *parent);

void arena_release(struct arena *arena);
/* The same as the program ends: cleanups run, and memory is left to the system, which is faster. */
void arena_release_at_exit(struct arena *arena);
bool arena_is_exiting(void);
