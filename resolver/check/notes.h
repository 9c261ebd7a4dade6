/* Values that builds record about themselves, in files such as `version.py` and in labels. */
#pragma once

#include "model/facts.h"

/* The value after `key = `, `key: type = ` or `"key": `, without quotes. `where` gets the note's path. */
struct str notes_value(const struct facts *facts, struct str key, struct str *where);
/* The digits and dots right after `word` in a label: `2.8` in `cu12torch2.8cxx11abiTRUE`. */
struct str label_number(struct str label, struct str word);
