/* What each kind of contents supplies. Its own state follows this struct. */
#pragma once

#include "archive/contents.h"

struct contents_backend {
	bool (*read)(struct str *out, struct arena *arena, const struct contents_backend *self,
		     const struct member *member, struct error *err);
	bool (*visit)(const struct contents_backend *self, const struct visit *visit, struct error *err);
};

/* Checks a listing against the limits as it grows. */
struct listing_size {
	uint64_t members, inflated;
};

bool listing_add(struct listing_size *total, uint64_t size, struct error *err);
/* Names the member in the error of a failed read, and is false. */
bool member_failed(const struct member *member, struct error *err);
