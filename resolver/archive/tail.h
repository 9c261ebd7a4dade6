/*
 * Enters a deflate stream near its end. A block that inflates exactly to the member's end tells its
 * own offset, counted back from the member's size. What it copies from the 32 KiB before it is
 * unknown, so it is inflated twice, with those filled in two ways: the bytes that agree are exact.
 */
#pragma once

#include "archive/cursor.h"

struct tail {
	struct packed *packed;
	struct cursor twins[2];
	uint64_t fetched_from; /* in the source */
	uint64_t entry_bit;    /* in the source; 0 while there is no entry */
	uint64_t start;        /* in the member: where the entry is, or the member's size */
	uint64_t goal;         /* the lowest offset that reads are expected at */
	uint64_t last_step;
	struct {
		uint64_t packed, inflated;
	} last_gain;
	unsigned false_entries;
	bool has_sketched;
};

struct tail tail_of(struct packed *packed);
/*
 * Shows `wanted` in the image, fetching no further back than `floor` in the source. If that is not
 * enough, `*found` is false.
 */
bool tail_fill(bool *found, struct tail *tail, struct image *image, struct span wanted, uint64_t floor,
	       struct error *err);
/* As an image's `sketch`. */
bool tail_sketch(struct str *out, struct tail *tail, struct image *image, struct span wanted, uint64_t floor,
		 struct error *err);
