/*
 * Where descriptions cost nothing, a question to libsolv is the costly step. Each candidate that is
 * loaded after a dead end then brings what it depends on, so that one answer rules out a whole chain.
 */
#include "solve/search.h"

/* A dependency that takes more than this is seldom the cause, and gets only its best candidate. */
enum { NARROW = 12 };

struct cone {
	struct search *search;
	struct choices pending;
};

static bool add(struct cone *cone, struct choice choice)
{
	const struct dependencies *needs;
	struct node *node = choice.package->node;
	if (bits_has(node->in_cone, choice.candidate))
		return true;
	bits_add(node->in_cone, choice.candidate);
	if (!node_load(&needs, cone->search, node, choice.candidate))
		return false;
	if (needs)
		vec_push(cone->search->arena, &cone->pending, choice);
	return true;
}

static bool prepare(struct search *search, struct node *node)
{
	if (!node_ready(search, node))
		return false;
	if (!node->in_cone.words)
		node->in_cone = bits_new(search->arena, node->bounds.size);
	return true;
}

static bool follow(struct cone *cone, struct dependency *need)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct node *target = node_of(cone->search, need->package);
	if (!prepare(cone->search, target))
		return false;
	struct bits taken = bits_copy(&scratch, dependency_allowed(need));
	bits_intersect(taken, target->bounds);
	bits_subtract(taken, target->dead);
	if (bits_count(taken) > NARROW)
		return bits_overlap(taken, target->in_cone) ||
		       add(cone, (struct choice){ need->package, package_best(need->package, taken) });
	bits_each (candidate, taken)
		if (!add(cone, (struct choice){ need->package, candidate }))
			return false;
	return true;
}

bool node_load_cone(struct search *search, struct node *node, struct bits among)
{
	struct cone cone = { search };
	if (!prepare(search, node))
		return false;
	struct bits wanted = bits_copy(search->arena, among);
	bits_subtract(wanted, node->in_cone);
	struct choices next =
		node_next(search->arena, node, wanted, MAX(bits_count(node->in_cone), (size_t)4));
	vec_each (choice, next)
		if (!add(&cone, *choice))
			return false;
	while (cone.pending.count) {
		struct choice choice = cone.pending.items[--cone.pending.count];
		const struct node *from = choice.package->node;
		struct dependencies needs = from->loaded.items[from->place[choice.candidate]].needs;
		for (size_t i = needs_barred(needs) ? needs.count : 0; i < needs.count; i++)
			if (!needs.items[i]->only_constrains && needs.items[i]->package->is_local &&
			    !follow(&cone, needs.items[i]))
				return false;
	}
	return true;
}

struct dependency *needs_barred(struct dependencies needs)
{
	vec_each (need, needs) {
		const struct node *target = (*need)->package->node;
		if (target && target->limits.count && target->ready && !(*need)->only_constrains &&
		    !bits_overlap(dependency_allowed(*need), target->bounds))
			return *need;
	}
	return NULL;
}
