/*
 * The walk proposes and libsolv disposes. Packages are visited in uv's order, each taking its best
 * candidate that fits those before it, which loads only what the answer depends on. At a dead end
 * libsolv says which decision must change, and at the end whether the whole holds.
 */
#include "solve/walk.h"

enum { READ_AHEAD = 16 };

static bool apply(struct walk *walk, struct dependency *dependency)
{
	struct node *node = order_sight(walk, dependency);
	if (!node_ready(&walk->search, node))
		return false;
	bool narrows = node == node->base && !bits_within(node->allowed, dependency_allowed(dependency));
	if (node->chosen != NO_CANDIDATE || (!narrows && (node->required || dependency->only_constrains)))
		return true;
	walk_touch(walk, node, false);
	if (narrows)
		bits_intersect(node->allowed, dependency_allowed(dependency));
	if (!node->required && !dependency->only_constrains) {
		node->required = true;
		order_enqueue(walk, node);
	}
	return true;
}

static bool is_possible(const struct node *target, struct dependency *dependency, struct choice trying)
{
	struct bits wanted = dependency_allowed(dependency);
	if (target->package == trying.package)
		return bits_has(wanted, trying.candidate);
	if (target->chosen != NO_CANDIDATE)
		return bits_has(wanted, target->chosen);
	return (dependency->only_constrains && !target->required) || bits_overlap(wanted, target->allowed);
}

/* Packages that are listed already come first, since a conflict there saves fetching the others. */
static bool needs_fit(bool *fits, struct walk *walk, struct choice trying, struct dependencies needs)
{
	vec_each (need, needs)
		order_sight(walk, *need);
	for (int listing = 0; listing <= 1; listing++) {
		vec_each (need, needs) {
			struct node *target = (*need)->package->node;
			if (target != target->base || target->ready == listing)
				continue;
			if (!node_ready(&walk->search, target))
				return false;
			if (is_possible(target, *need, trying))
				continue;
			if (walk->is_new && !bits_empty(dependency_allowed(*need)))
				order_count_conflict(walk, trying.package->node, target);
			vec_push(walk->search.arena, &walk->culprits, target);
			*fits = false;
			return true;
		}
	}
	return true;
}

static bool binaries_fit(bool *fits, struct walk *walk, struct node *node, size_t candidate)
{
	const struct referee *referee = walk->search.referee;
	struct choice one = { node->package, candidate };
	for (size_t i = 0; *fits && i < node->package->lessons.partners.count; i++) {
		struct choice other = { node->package->lessons.partners.items[i], NO_CANDIDATE };
		if (other.package && other.package->node)
			other.candidate = other.package->node->chosen;
		if (other.package && other.candidate == NO_CANDIDATE)
			continue;
		AUTO(arena_release) struct arena scratch = { 0 };
		if (!clash_find(one, other) &&
		    !referee->judge(referee->self, one, other,
				    node_next(&scratch, node, node->allowed, READ_AHEAD), walk->search.err))
			return false;
		*fits = !clash_find(one, other);
		if (!*fits && other.package)
			vec_push(walk->search.arena, &walk->partners, other.package->node);
	}
	return true;
}

/* Tries a candidate together with the extras that are wanted of it so far. */
static bool candidate_fits(bool *fits, struct walk *walk, struct node *node, size_t candidate)
{
	struct choice trying = { node->base->package, candidate };
	*fits = true;
	for (size_t i = 0; *fits && i <= node->extras.count; i++) {
		struct node *part = i ? node->extras.items[i - 1] : node;
		const struct dependencies *needs;
		if (!part->required)
			continue;
		if (!node_load(&needs, &walk->search, part, candidate))
			return false;
		*fits = needs != NULL;
		walk->is_new = !bits_has(part->is_tried, candidate);
		bits_add(part->is_tried, candidate);
		if (needs && !needs_fit(fits, walk, trying, *needs))
			return false;
	}
	return binaries_fit(fits, walk, node, candidate);
}

static bool decide(struct walk *walk, struct node *node, size_t candidate)
{
	node->chosen = candidate;
	vec_push(walk->search.arena, &walk->search.decisions, node);
	walk->is_new = false;
	struct dependencies needs = node->loaded.items[node->place[candidate]].needs;
	vec_each (need, needs)
		if (!apply(walk, *need))
			return false;
	return true;
}

/* Decides the node, unless it has no candidate left or the order has changed. */
static bool visit(struct walk *walk, struct node *node)
{
	bool fits;
	walk->culprits.count = walk->partners.count = 0;
	if (node != node->base)
		return candidate_fits(&fits, walk, node, node->base->chosen) &&
		       (!fits || decide(walk, node, node->base->chosen));
	walk_touch(walk, node, true);
	bits_subtract(node->allowed, node->dead);
	for (size_t candidate, rejected = 0;
	     !walk->reordered && (candidate = package_best(node->package, node->allowed)) != NO_CANDIDATE;) {
		if (rejected > 1 && !bits_has(node->is_loaded, candidate) &&
		    !bits_has(node->dead, candidate) && !node_load_batch(&walk->search, node, node->allowed))
			return false;
		if (!candidate_fits(&fits, walk, node, candidate))
			return false;
		if (fits)
			return decide(walk, node, candidate);
		bits_remove(node->allowed, candidate);
		rejected += !bits_has(node->dead, candidate);
	}
	return true;
}

static void collect(struct solution *out, struct arena *arena, const struct search *search)
{
	out->found = true;
	vec_each (root, search->roots)
		vec_push(arena, &out->edges, (struct edge){ .dependency = *root });
	vec_each (decided, search->decisions) {
		const struct node *node = *decided;
		struct choice choice = { node->base->package, node->chosen };
		if (node == node->base)
			vec_push(arena, &out->choices, choice);
		vec_each (need, node->loaded.items[node->place[node->chosen]].needs)
			vec_push(arena, &out->edges, (struct edge){ choice, *need });
	}
}

static bool start(struct walk *walk)
{
	struct search *search = &walk->search;
	walk->is_new = true;
	vec_each (root, search->roots) {
		struct node *node = node_of(search, (*root)->package);
		if (node == node->base)
			vec_push(search->arena, &node->limits, *root);
	}
	vec_each (root, search->roots)
		if (!(*root)->only_constrains && !apply(walk, *root))
			return false;
	return true;
}

static bool confirm(struct walk *walk, struct solution *out, struct arena *arena)
{
	if (!oracle_confirms(&walk->search))
		return error_set(walk->search.err, "internal error: libsolv rejects the chosen set");
	collect(out, arena, &walk->search);
	return true;
}

static bool run(struct solution *out, struct arena *arena, struct walk *walk)
{
	for (;;) {
		order_follow(walk);
		struct node *node = order_dequeue(walk);
		if (node && !visit(walk, node))
			return false;
		if (node && node->chosen == NO_CANDIDATE)
			order_enqueue(walk, node);
		if (node && (node->chosen != NO_CANDIDATE || walk->reordered))
			continue;
		if (node ? !walk_escape(walk, node, out, arena) : !confirm(walk, out, arena))
			return false;
		if (out->found || walk->is_hopeless)
			return true;
	}
}

bool solve(struct solution *out, struct arena *arena, struct dependencies roots,
	   const struct referee *referee, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct walk walk = { .search = { .arena = &scratch, .roots = roots, .referee = referee, .err = err },
			     .back_to = SIZE_MAX };
	*out = (struct solution){ 0 };
	bool finished = start(&walk) && run(out, arena, &walk);
	vec_each (node, walk.search.nodes)
		(*node)->package->node = NULL;
	return finished;
}
