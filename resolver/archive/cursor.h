/* A place in a member's deflate stream, from which it is inflated forward. */
#pragma once

#include "archive/ends.h"
#include "archive/window.h"
#include "io/inflate.h"

/* What the cursors of one member share. */
struct packed {
	struct packed_member member;
	struct arena *arena;
	struct claim *claim;
	struct pieces kept;
	uint64_t kept_size;
};

struct cursor {
	struct packed *packed;
	struct inflater *inflater;
	struct window window;
	struct str input;
	uint64_t input_end;    /* in the source */
	struct arena *passing; /* holds input that is not kept */
	uint64_t passing_size;
	uint64_t goal; /* how far reads are expected to go */
	struct {
		uint64_t size, output_before;
	} last_fetch;
	bool is_from_start;
};

static inline uint64_t packed_end(const struct packed *packed)
{
	return packed->member.place.offset + packed->member.place.size;
}

/* The member's bytes from that offset in the source that need no fetching, or nothing. */
struct str packed_at(const struct packed *packed, uint64_t offset);
/* Exactly those bytes, kept for as long as the member is read. */
bool packed_keep(struct str *out, struct packed *packed, struct span place, struct error *err);

bool cursor_init(struct cursor *out, struct packed *packed, struct error *err);
/* Goes on from `input_at` in the source and `output_at` in the member, once the inflater is set. */
void cursor_move(struct cursor *cursor, uint64_t input_at, uint64_t output_at);
/* Inflates to the stream's end. False unless that is the member's end, and `most` bytes away at most. */
bool cursor_count(uint64_t *out, struct cursor *cursor, uint64_t most);
