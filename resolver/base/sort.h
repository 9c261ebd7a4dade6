/* Sorting of many numbers, where qsort would be the slowest step. */
#pragma once

#include "base/str.h"

struct numbers {
	VEC_FIELDS(uint64_t);
};

/* Ascending, with repeats removed. */
void numbers_sort_unique(struct numbers *list);
/* How many in a sorted list are less than the value. */
size_t numbers_count_below(struct numbers list, uint64_t value);
