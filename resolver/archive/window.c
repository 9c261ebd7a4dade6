#include "archive/window.h"

enum { READ_AHEAD = 128 << 10 };

static void make_room(struct window *window, struct span wanted)
{
	uint64_t keep_from = wanted.offset - MIN(wanted.offset, window->history);
	size_t dropped = keep_from > window->offset ? MIN(keep_from - window->offset, window->size) : 0;
	if (dropped) {
		window->size -= dropped;
		window->offset += dropped;
		memmove(window->data, window->data + dropped, window->size);
	}
	size_t capacity =
		MIN(wanted.size + window->history + MAX(window->history, (size_t)READ_AHEAD), window->total);
	if (window->capacity - window->size < READ_AHEAD / 2 && capacity > window->capacity) {
		claim_more(window->claim, capacity - window->capacity);
		window->data = arena_grow(window->arena, window->data, window->capacity, capacity);
		window->capacity = capacity;
	}
}

bool window_reach(struct window *window, struct span wanted, struct error *err)
{
	for (uint64_t end = wanted.offset + wanted.size; window_end(window) < end;) {
		if (window->size == window->capacity)
			make_room(window, wanted);
		size_t made, room = MIN(window->capacity - window->size,
					MIN(end + READ_AHEAD, window->total) - window_end(window));
		if (!window->produce(&made, window->self, window->data + window->size, room, err))
			return false;
		window->size += made;
	}
	return true;
}
