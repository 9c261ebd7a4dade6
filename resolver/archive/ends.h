/* An image of a large member of a zip that fetches and inflates from its two ends. */
#pragma once

#include "archive/budget.h"
#include "archive/pieces.h"

/* What is worth having at hand from the start. */
enum { ENDS_FIRST_HEAD = 48 << 10, ENDS_FIRST_TAIL = 64 << 10 };

struct packed_member {
	struct source *source;
	struct pieces at_hand;
	struct span place; /* of its data in the source */
	uint64_t size;
	uint32_t crc; /* checked only if all of it is inflated from the start */
	bool is_stored, is_read_once;
};

bool ends_image(struct image **out, struct arena *arena, struct claim *claim,
		const struct packed_member *member, struct error *err);
