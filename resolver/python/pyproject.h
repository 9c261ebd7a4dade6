/* The `[project]` table of a parsed pyproject.toml (PEP 621). */
#pragma once

#include "base/tree.h"
#include "python/metadata.h"

/* Whether the file alone settles a field such as `dependencies`, without its build backend. */
bool pyproject_is_static(const struct tree *root, const char *field);
/* False if requirements are left to the backend. The version is empty if only that is. */
bool pyproject_metadata(struct metadata *out, struct arena *arena, const struct tree *root);
