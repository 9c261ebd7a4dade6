/* Finds where a block may start in the middle of a deflate stream. */
#pragma once

#include "base/str.h"

/* The first bit at or after `from` that starts a well-formed header of a dynamic block, or SIZE_MAX. */
size_t block_find(struct str bytes, size_t from);
