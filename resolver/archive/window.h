/* A sliding view of bytes that can only be produced in order. */
#pragma once

#include "archive/budget.h"
#include "binary/image.h"

struct window {
	struct arena *arena;
	struct claim *claim;
	/* Gives the next bytes, one at least. */
	bool (*produce)(size_t *made, void *self, char *buffer, size_t room, struct error *err);
	void *self;
	size_t history; /* how much it keeps of what lies before the wanted bytes */
	uint64_t total; /* the size of the whole */
	uint64_t offset;
	char *data;
	size_t size, capacity;
};

/* `wanted` must not start before the window does. */
bool window_reach(struct window *window, struct span wanted, struct error *err);

static inline uint64_t window_end(const struct window *window)
{
	return window->offset + window->size;
}

/* For when the producer has been moved to `offset`. */
static inline void window_restart(struct window *window, uint64_t offset)
{
	window->offset = offset;
	window->size = 0;
}

static inline void window_show(const struct window *window, struct image *image)
{
	image->offset = window->offset;
	image->window = str_from(window->data, window->size);
}
