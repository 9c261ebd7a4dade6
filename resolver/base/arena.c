#include "base/arena.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ALIGNMENT = 8, FIRST_BLOCK = 1024, LAST_BLOCK = 256 << 10 };

/*
 * An allocation of this size or more has a block to itself, which realloc can move. Under
 * AddressSanitizer that is every allocation, so that overruns are seen.
 */
#ifdef ABILOCK_SANITIZE
enum { OWN_BLOCK = 1 };
#else
enum { OWN_BLOCK = 32 << 10 };
#endif

struct arena_block {
	struct arena_block *older, *newer;
};

struct arena_cleanup {
	struct arena_cleanup *older;
	void (*release)(void *);
	void *data;
};

static atomic_bool is_exiting;

static _Noreturn void out_of_memory(void)
{
	(void)fputs("error: out of memory\n", stderr);
	_exit(2);
}

static struct arena_block *block_resize(struct arena_block *block, size_t size)
{
	if (size > SIZE_MAX / 2)
		out_of_memory();
	struct arena_block *resized = realloc(block, sizeof(*block) + size);
	if (!resized)
		out_of_memory();
	return resized;
}

static void *block_add(struct arena *arena, size_t size)
{
	struct arena_block *block = block_resize(NULL, size);
	*block = (struct arena_block){ .older = arena->blocks };
	if (arena->blocks)
		arena->blocks->newer = block;
	arena->blocks = block;
	return block + 1;
}

void *arena_alloc_raw(struct arena *arena, size_t size)
{
	if (size >= OWN_BLOCK)
		return block_add(arena, size);
	size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if (size > arena->left || !arena->next) {
		arena->block_size = MIN(MAX(arena->block_size * 2, (size_t)FIRST_BLOCK), LAST_BLOCK);
		arena->left = MAX(arena->block_size, size);
		arena->next = block_add(arena, arena->left);
	}
	void *data = arena->next;
	arena->next += size;
	arena->left -= size;
	return data;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total;
	if (__builtin_mul_overflow(count, size, &total))
		out_of_memory();
	return memset(arena_alloc_raw(arena, total), 0, total);
}

void *arena_grow(struct arena *arena, void *data, size_t old_size, size_t new_size)
{
	if (old_size < OWN_BLOCK) {
		void *copy = arena_alloc_raw(arena, new_size);
		return old_size ? memcpy(copy, data, old_size) : copy;
	}
	struct arena_block *block = block_resize((struct arena_block *)data - 1, new_size);
	if (block->older)
		block->older->newer = block;
	if (block->newer)
		block->newer->older = block;
	else
		arena->blocks = block;
	return block + 1;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *data)
{
	struct arena_cleanup *cleanup = arena_new(arena, struct arena_cleanup);
	*cleanup = (struct arena_cleanup){ arena->cleanups, release, data };
	arena->cleanups = cleanup;
}

static void release_child(void *child)
{
	arena_release(child);
}

struct arena *arena_child(struct arena *parent)
{
	struct arena *child = arena_new(parent, struct arena);
	arena_defer(parent, release_child, child);
	return child;
}

void arena_release(struct arena *arena)
{
	for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->older)
		cleanup->release(cleanup->data);
	for (struct arena_block *block = arena->blocks, *older; block && !is_exiting; block = older) {
		older = block->older;
		free(block);
	}
	*arena = (struct arena){ 0 };
}

void arena_release_at_exit(struct arena *arena)
{
#ifndef ABILOCK_SANITIZE /* which would see leaks */
	is_exiting = true;
#endif
	arena_release(arena);
}

bool arena_is_exiting(void)
{
	return is_exiting;
}
