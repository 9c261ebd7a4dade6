/* Single frames of zstd, held in memory. */
#pragma once

#include "base/error.h"

/* Slow and tight. One version of libzstd always gives the same bytes. */
bool zstd_pack(struct str *out, struct arena *arena, struct str bytes, struct error *err);
/* A frame that is malformed, or holds more than `limit` bytes, is ERROR_INVALID. */
bool zstd_unpack(struct str *out, struct arena *arena, struct str frame, uint64_t limit, struct error *err);
