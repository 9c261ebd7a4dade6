/* Cached answers for folders and commits. */
#pragma once

#include "sdist/sdist.h"

/* Packs the answer, which can then be unpacked into another arena. */
struct str memo_pack(struct arena *arena, const struct sdist *sdist);
struct sdist memo_unpack(struct arena *arena, struct str packed);

/* A miss once any of the `files` that it was stored with has changed. */
bool memo_get(struct sdist *out, struct arena *arena, const struct cache *cache, struct str key);
void memo_put(const struct cache *cache, struct str key, const struct sdist *sdist, struct strs files);
