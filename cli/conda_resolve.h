#pragma once

#include "options.h"

extern const struct option_group conda_options;

/* Whether `resolve` was given a conda environment file. */
bool conda_resolve_applies(const struct arguments *arguments);
int conda_resolve_run(struct arena *arena, struct arguments *arguments, struct error *err);
