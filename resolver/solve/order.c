/* The order in which packages are decided. It is uv's, so that both find the same of several solutions. */
#include "solve/walk.h"

/* After this many rejections, the rejected package is decided before the one that caused them. */
enum { CONFLICT_THRESHOLD = 5 };

static uint64_t key_of(const struct node *node)
{
	const struct node *base = node->base;
	uint64_t place = base->urgency == URGENCY_EXTENSION ? base->package->lessons.early : base->seen;
	return (uint64_t)base->urgency << 56 | place << 28 | node->id;
}

void order_enqueue(struct walk *walk, struct node *node)
{
	if (!node->required || node->chosen != NO_CANDIDATE)
		return;
	struct waiting added = { key_of(node), node };
	vec_push(walk->search.arena, &walk->heap, added);
	size_t at = walk->heap.count - 1;
	for (; at && walk->heap.items[(at - 1) / 2].key > added.key; at = (at - 1) / 2)
		walk->heap.items[at] = walk->heap.items[(at - 1) / 2];
	walk->heap.items[at] = added;
}

struct node *order_dequeue(struct walk *walk)
{
	while (walk->heap.count) {
		struct waiting *heap = walk->heap.items, first = heap[0], last = heap[--walk->heap.count];
		size_t at = 0;
		for (size_t child; (child = 2 * at + 1) < walk->heap.count; at = child) {
			child += child + 1 < walk->heap.count && heap[child + 1].key < heap[child].key;
			if (last.key <= heap[child].key)
				break;
			heap[at] = heap[child];
		}
		heap[at] = last;
		if (first.node->required && first.node->chosen == NO_CANDIDATE &&
		    first.key == key_of(first.node))
			return first.node;
	}
	return NULL;
}

static void set_urgency(struct walk *walk, struct node *base, enum urgency urgency)
{
	if (base->urgency == urgency)
		return;
	base->urgency = urgency;
	order_enqueue(walk, base);
	vec_each (extra, base->extras)
		order_enqueue(walk, *extra);
}

struct node *order_sight(struct walk *walk, const struct dependency *dependency)
{
	struct node *node = node_of(&walk->search, dependency->package), *base = node->base;
	if (dependency->only_constrains)
		return node;
	bool is_exact = dependency->is_exact;
	if (!base->seen) {
		base->seen = ++walk->seen;
		vec_each (limit, base->limits)
			is_exact |= (*limit)->is_exact;
	}
	if (is_exact && walk->is_new)
		set_urgency(walk, base, URGENCY_EXACT);
	return node;
}

/* What binaries have taught about the order is not revised. */
static bool follows_uv(const struct node *node)
{
	return !node->package->lessons.early && !node->package->lessons.late && !node->package->keeps_place;
}

static void count_affected(struct walk *walk, struct node *node)
{
	if (++node->as_affected != CONFLICT_THRESHOLD || !follows_uv(node) ||
	    node->urgency == URGENCY_AFFECTED)
		return;
	set_urgency(walk, node, URGENCY_AFFECTED);
	walk->reordered = true;
}

static void count_culprit(struct walk *walk, struct node *node)
{
	if (++node->as_culprit != CONFLICT_THRESHOLD || !follows_uv(node) ||
	    node->urgency == URGENCY_AFFECTED)
		return;
	set_urgency(walk, node, URGENCY_CULPRIT);
	walk->reordered = true;
	for (size_t level = 0; level < walk->search.decisions.count; level++)
		if (walk->search.decisions.items[level] == node)
			walk->back_to = MIN(walk->back_to, level);
}

void order_count_conflict(struct walk *walk, struct node *affected, struct node *culprit)
{
	if (affected == culprit || affected->package->keeps_place || culprit->package->keeps_place)
		return;
	count_affected(walk, affected);
	count_culprit(walk, culprit);
}

/* uv counts running out of candidates too: against the stuck package if its culprit must now change. */
void order_count_dead_end(struct walk *walk, struct node *stuck, struct verdict verdict)
{
	if (!walk->culprits.count || !walk->is_new)
		return;
	struct node *culprit = vec_last(walk->culprits);
	count_affected(walk, stuck->base);
	count_culprit(walk, walk->search.decisions.items[verdict.level] == culprit ? stuck->base : culprit);
	if (walk->reordered)
		walk->stale = walk->search.decisions.count;
}

void order_follow(struct walk *walk)
{
	if (walk->reordered)
		walk->stale = walk->search.decisions.count;
	walk_backtrack(walk, walk->back_to);
	walk->reordered = false;
	walk->back_to = SIZE_MAX;
}
