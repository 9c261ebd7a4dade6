/* Undoing decisions, and finding which one to undo at a dead end. */
#include "solve/walk.h"

void walk_touch(struct walk *walk, struct node *node, bool is_rejection)
{
	struct arena *arena = walk->search.arena;
	vec_push(arena, &walk->trail,
		 (struct undo){ node, node->allowed, node->required, is_rejection,
				walk->search.decisions.count });
	node->allowed = bits_copy(arena, node->allowed);
}

void walk_backtrack(struct walk *walk, size_t level)
{
	for (; walk->trail.count && vec_last(walk->trail).level > level; walk->trail.count--) {
		struct undo undo = vec_last(walk->trail);
		undo.node->allowed = undo.allowed;
		undo.node->required = undo.required;
	}
	struct nodes *decisions = &walk->search.decisions;
	walk->stale = MIN(walk->stale, level);
	for (; decisions->count > level; decisions->count--) {
		vec_last(*decisions)->chosen = NO_CANDIDATE;
		order_enqueue(walk, vec_last(*decisions));
	}
}

/* The latest level below `limit` at which the node was decided, required or narrowed. */
static size_t last_change(const struct walk *walk, const struct node *node, size_t limit)
{
	for (size_t level = limit; level--;)
		if (walk->search.decisions.items[level] == node)
			return level + 1;
	size_t last = 0;
	vec_each (undo, walk->trail)
		if (undo->node == node && undo->level <= limit && !undo->is_rejection)
			last = undo->level;
	return last;
}

/*
 * uv jumps back from a dead end to its second latest cause, and what it decides again follows the
 * order as it now is. That matters only where the order has changed.
 */
static bool jump_back(struct walk *walk, struct node *stuck, struct verdict verdict)
{
	if (!walk->stale)
		return false;
	const struct node *blamed = walk->search.decisions.items[verdict.level];
	size_t level = last_change(walk, stuck, verdict.level);
	vec_each (culprit, walk->culprits)
		if (*culprit != blamed && (culprit == walk->culprits.items || culprit[-1] != *culprit))
			level = MAX(level, last_change(walk, *culprit, verdict.level));
	if (level >= walk->stale)
		return false;
	walk_backtrack(walk, level);
	return true;
}

/* Returns to the decision that cannot stand, without the candidates that libsolv has ruled out. */
static bool retreat(struct walk *walk, struct node *stuck, struct verdict verdict)
{
	struct search *search = &walk->search;
	struct node *node = search->decisions.items[verdict.level];
	walk_backtrack(walk, verdict.level);
	walk_touch(walk, node, true);
	bool is_hopeless = verdict.candidate == NO_CANDIDATE;
	size_t rank = is_hopeless ? SIZE_MAX : package_rank(node->package, verdict.candidate);
	for (size_t best; (best = package_best(node->package, node->allowed)) != NO_CANDIDATE &&
			  package_rank(node->package, best) < rank;) {
		bits_remove(node->allowed, best);
		if (bits_has(node->is_loaded, best) && !bits_has(node->is_tried, best))
			order_count_conflict(walk, node, stuck->base);
		bits_add(node->is_tried, best);
	}
	if (is_hopeless)
		return true;
	if (node->package->is_local)
		return node_load_cone(search, node, node->allowed);
	if (!bits_has(node->is_loaded, verdict.candidate) && !node_load_batch(search, node, node->allowed))
		return false;
	if (stuck->base == node)
		return true;
	/* Versions often move in step, so the next tries will ask the stuck package for its next ones. */
	struct bits below = bits_new(search->arena, stuck->is_loaded.size);
	bits_fill(below, bits_next(stuck->is_loaded, 0), below.size, true);
	bits_intersect(below, stuck->base->allowed);
	return node_load_batch(search, stuck->base, below);
}

static void add_to_scope(struct walk *walk, struct nodes *scope, struct node *node, bool with_causes);

/* The decisions that required or narrowed the node. */
static void add_causes(struct walk *walk, struct nodes *scope, const struct node *node)
{
	vec_each (undo, walk->trail)
		if (undo->node == node && undo->level && !undo->is_rejection)
			add_to_scope(walk, scope, walk->search.decisions.items[undo->level - 1], false);
}

/* An extra is in force only through whatever asked for it. */
static void add_to_scope(struct walk *walk, struct nodes *scope, struct node *node, bool with_causes)
{
	bool is_new = node->scope != walk->scopes;
	node->scope = walk->scopes;
	if (is_new)
		vec_push(walk->search.arena, scope, node);
	if (is_new && node != node->base)
		add_to_scope(walk, scope, node->base, false);
	if (with_causes || (is_new && node != node->base))
		add_causes(walk, scope, node);
}

/* The few packages that a dead end rests on. Asking about those alone is much faster, and as sound. */
static struct nodes scope_of(struct walk *walk, struct node *stuck)
{
	struct nodes scope = { 0 };
	walk->scopes++;
	add_to_scope(walk, &scope, stuck, true);
	vec_each (extra, stuck->extras)
		if ((*extra)->required)
			add_to_scope(walk, &scope, *extra, false);
	vec_each (culprit, walk->culprits)
		if (culprit == walk->culprits.items || culprit[-1] != *culprit)
			add_to_scope(walk, &scope, *culprit, (*culprit)->chosen == NO_CANDIDATE);
	vec_each (partner, walk->partners)
		add_to_scope(walk, &scope, *partner, false);
	vec_each (earlier, stuck->last_scope)
		add_to_scope(walk, &scope, *earlier, false);
	return scope;
}

bool walk_escape(struct walk *walk, struct node *stuck, struct solution *out, struct arena *arena)
{
	struct search *search = &walk->search;
	struct nodes scope = stuck->package->is_local ? search->nodes : scope_of(walk, stuck);
	struct verdict verdict = oracle_ask(search, scope, out, arena);
	if (verdict.satisfiable && verdict.level == search->decisions.count)
		verdict = oracle_ask(search, search->nodes, out, arena);
	else if (verdict.satisfiable && !stuck->package->is_local)
		search->decisions.items[verdict.level]->last_scope = scope;
	if (!verdict.satisfiable) {
		conflict_explain(out, arena, search);
		return walk->is_hopeless = true;
	}
	if (verdict.level == search->decisions.count)
		return error_set(search->err, "internal error: libsolv sees no conflict at `%.*s`",
				 STR_ARG(stuck->package->name));
	order_count_dead_end(walk, stuck, verdict);
	return jump_back(walk, stuck, verdict) || retreat(walk, stuck, verdict);
}
