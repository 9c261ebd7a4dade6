/* What PEP 751 has an installer check before it takes the files of a parsed pylock.toml. */
#pragma once

#include "base/tree.h"
#include "model/target.h"

bool pylock_check_version(const struct tree *root, struct error *err);
/* Fails if the lock's `requires-python` or `environments` leave the target out. */
bool pylock_check_target(const struct tree *root, const struct target *target, struct error *err);
/* Whether a package is installed for the target, with the lock's default groups and no extras. */
bool pylock_selects(bool *out, const struct tree *root, const struct tree *package,
		    const struct target *target, struct error *err);
