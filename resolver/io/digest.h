#pragma once

#include "base/error.h"

struct digest;

enum { SHA256_HEX_SIZE = 64 };

/* `algorithm` is as Python's hashlib names it, such as `sha256`, in any case. */
bool digest_is_known(struct str algorithm);
bool digest_start(struct digest **out, struct arena *arena, struct str algorithm, struct error *err);
void digest_add(struct digest *state, struct str bytes);
/* Lowercase hexadecimal. */
struct str digest_finish(struct digest *state, struct arena *arena);
bool sha256_is_hex(struct str text);
