/*
 * Bounds the memory of all the archives that are being read at once. A claim that would pass its
 * budget waits for others to end. The oldest claim never waits, so that some always ends.
 */
#pragma once

#include "base/tasks.h"

/* A thread may wait for a later budget while it holds an earlier one, and not the reverse. */
enum budget_kind { BUDGET_FETCHED_AHEAD, BUDGET_MEMBERS, BUDGETS };

/* Start one as `AUTO(claim_end) struct claim claim = { .budget = ... }`. */
struct claim {
	enum budget_kind budget;
	uint64_t bytes;
	struct claim *younger;
	bool is_listed;
};

void claim_more(struct claim *claim, uint64_t bytes);
void claim_end(struct claim *claim);
