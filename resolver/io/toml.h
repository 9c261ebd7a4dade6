#pragma once

#include "base/tree.h"

/* Takes a file's bytes. Strings are TREE_STRING, other scalars TREE_LITERAL. Messages start with `name:line`.
 */
bool toml_parse(struct tree **out, struct arena *arena, struct str name, struct str bytes, struct error *err);
