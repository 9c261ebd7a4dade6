/* Asking one program which Python it is. */
#pragma once

#include "input/interpreter.h"

/* `path` is absolute. The answer is cached for as long as nothing that decides it changes. */
bool query_interpreter(struct interpreter *out, struct arena *arena, const struct cache *cache,
		       struct str path, struct error *err);
/* Sets the version, and the markers that follow from it and from `python.implementation`. */
void target_set_version(struct target *target, struct arena *arena, struct version version);
