/*
 * All that one package exports, in small sealed buckets. Asking it for a few symbols checks a few
 * kilobytes, where the package's facts would have to be checked whole.
 */
#pragma once

#include "model/facts.h"

/* Needs FACTS_LINKS. */
struct str roster_pack(struct arena *arena, const struct facts *facts);
/* False if the part that would tell is damaged. */
bool roster_has(bool *out, struct str roster, struct str symbol);
