/* How long a cached copy of a response may be used, and how to ask whether it still holds (RFC 9111). */
#pragma once

#include "base/reader.h"

struct validity {
	int64_t fetched;   /* when it was asked for */
	int64_t fresh_for; /* seconds from then */
	struct str etag, last_modified;
};

bool validity_is_fresh(struct validity validity);
void validity_pack(struct buf *out, struct validity validity);
struct validity validity_unpack(struct reader *in);
