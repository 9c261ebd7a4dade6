/* The parts of a source that have been fetched. */
#pragma once

#include "binary/image.h"
#include "io/source.h"

struct piece {
	struct span place;
	struct str bytes;
};

struct pieces {
	VEC_FIELDS(struct piece);
};

/* The bytes from `offset` to the end of a piece that holds it; empty if none does. */
static inline struct str pieces_at(struct pieces pieces, uint64_t offset)
{
	vec_each (piece, pieces)
		if (offset >= piece->place.offset && offset - piece->place.offset < piece->bytes.size)
			return str_skip(piece->bytes, offset - piece->place.offset);
	return STR("");
}
