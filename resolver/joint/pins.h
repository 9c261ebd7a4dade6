#pragma once

#include "joint/conda.h"
#include "model/conda_resolution.h"
#include "solve/solve.h"

/* Adds the conda half of a solution, and why binaries moved any of it. */
void conda_pins_collect(struct conda_resolution *out, struct arena *arena, const struct solution *solution);
