/* The GPUs that CUDA code was compiled for. */
#pragma once

#include "base/sort.h"
#include "binary/image.h"

/* A target is a compute capability with nvcc's suffix, as one number. In no order, and with repeats. */
struct gpu_targets {
	struct numbers cubins, ptx;
};

/* Adds the targets of the fat binaries that start in the first `sample` bytes of `section`. */
bool fatbin_read(struct gpu_targets *targets, struct arena *arena, struct image *image, struct span section,
		 uint64_t sample, struct error *err);
/* Adds the targets that nvcc's options in a text ask for, as in `code=sm_86` or `code=compute_90`. */
void fatbin_read_options(struct gpu_targets *targets, struct arena *arena, struct str text);

/* As nvcc spells it: `sm_86`, `sm_90a` or `compute_100f`. */
struct str gpu_target_name(struct arena *arena, unsigned target, bool is_ptx);
/* `gpu` is a compute capability, as 86 for sm_86. */
bool gpu_target_runs_on(unsigned target, bool is_ptx, unsigned gpu);
