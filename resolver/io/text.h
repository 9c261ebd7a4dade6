#pragma once

#include "base/error.h"

/*
 * A text file's bytes as UTF-8, by pip's rule: a byte order mark names the encoding, or else a
 * PEP 263 comment in the first two lines. Without either the bytes stay as they are.
 */
bool text_decode(struct str *out, struct arena *arena, struct str bytes, struct error *err);
