/* Spares reading the many conda packages that nothing of pip's can load. */
#pragma once

#include "installed/installed.h"
#include "rules/rules.h"

/*
 * Reads the providers, and each conda package with a library that those or pip's packages may load.
 * Every other one is replaced by a copy that has no libraries.
 */
bool reach_read(struct installation installation, struct arena *arena, const struct cache *cache,
		const struct rules *rules, struct error *err);
