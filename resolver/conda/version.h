/* conda's version order, on text as written. It is not PEP 440's: `1.1a` and `1.1_2` are versions too. */
#pragma once

#include "base/str.h"

bool conda_version_is_valid(struct str text);
/* Safe on any text, and an order on valid versions. `1.1` equals `1.1.0`. */
int conda_version_compare(struct str a, struct str b);
/* As `1.1.*` means it: true of `1.1.5` and `1.1a1`, and not of `1.10`. */
bool conda_version_starts_with(struct str version, struct str prefix);
