#include "archive/budget.h"

#include "base/limit.h"

struct budget {
	uint64_t size, used;
	struct claim *oldest;
	pthread_mutex_t mutex;
	pthread_cond_t released;
};

static struct budget budgets[BUDGETS] = {
	[BUDGET_FETCHED_AHEAD] = { .size = MIB(20) },
	[BUDGET_MEMBERS] = { .size = MIB(48) },
};

static struct claim **find_link(struct budget *budget, const struct claim *claim)
{
	struct claim **link = &budget->oldest;
	while (*link != claim)
		link = &(*link)->younger;
	return link;
}

void claim_more(struct claim *claim, uint64_t bytes)
{
	struct budget *budget = &budgets[claim->budget];
	HOLD(&budget->mutex);
	/* A new claim leaves room for those under way to grow. */
	uint64_t size = claim->is_listed ? budget->size : budget->size / 4 * 3;
	while (budget->used + bytes > size && budget->oldest && budget->oldest != claim)
		pthread_cond_wait(&budget->released, &budget->mutex);
	if (!claim->is_listed)
		*find_link(budget, NULL) = claim;
	claim->is_listed = true;
	claim->bytes += bytes;
	budget->used += bytes;
}

void claim_end(struct claim *claim)
{
	struct budget *budget = &budgets[claim->budget];
	if (!claim->is_listed)
		return;
	HOLD(&budget->mutex);
	*find_link(budget, claim) = claim->younger;
	budget->used -= claim->bytes;
	*claim = (struct claim){ .budget = claim->budget };
	pthread_cond_broadcast(&budget->released);
}
