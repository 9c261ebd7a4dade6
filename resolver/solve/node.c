/* What the search knows of each package, whatever has been decided. */
#include "solve/search.h"

enum { LARGEST_BATCH = 256 };

struct node *node_of(struct search *search, struct package *package)
{
	if (package->node)
		return package->node;
	struct node *node = arena_new(search->arena, struct node);
	*node = (struct node){
		.package = package, .base = node, .chosen = NO_CANDIDATE, .urgency = URGENCY_PLAIN
	};
	if (package->base) {
		node->base = node_of(search, package->base);
		vec_push(search->arena, &node->base->extras, node);
	}
	if (package->lessons.early)
		node->urgency = URGENCY_EXTENSION;
	else if (package->lessons.late)
		node->urgency = URGENCY_PROVIDER;
	node->id = search->nodes.count;
	vec_push(search->arena, &search->nodes, node);
	return package->node = node;
}

bool node_ready(struct search *search, struct node *node)
{
	if (node->ready)
		return true;
	struct package *base = node->base->package;
	if (!base->listed && !base->provider->list(base, search->err))
		return false;
	base->listed = node->ready = true;
	node->bounds = bits_full(search->arena, base->count);
	node->dead = bits_new(search->arena, base->count);
	node->is_loaded = bits_new(search->arena, base->count);
	node->is_tried = bits_new(search->arena, base->count);
	node->place = arena_alloc_raw(search->arena, base->count * sizeof(*node->place));
	vec_each (limit, node->limits)
		bits_intersect(node->bounds, dependency_allowed(*limit));
	node->allowed = node->bounds;
	node->viable = bits_copy(search->arena, node->bounds);
	return true;
}

struct choices node_next(struct arena *arena, struct node *node, struct bits among, size_t most)
{
	struct choices next = { 0 };
	struct bits left = bits_copy(arena, among);
	bits_subtract(left, node->dead);
	for (size_t candidate;
	     next.count < most && (candidate = package_best(node->package, left)) != NO_CANDIDATE;) {
		bits_remove(left, candidate);
		if (node->package->provider->refusal(node->package, candidate).size)
			bits_add(node->dead, candidate);
		else
			vec_push(arena, &next, (struct choice){ node->package, candidate });
	}
	return next;
}

static struct dependencies with_hidden_needs(struct arena *arena, struct dependencies needs,
					     struct choice choice)
{
	vec_each (hidden, choice.package->lessons.needs) {
		if (hidden->candidate != choice.candidate)
			continue;
		struct dependencies longer = { 0 };
		vec_each (need, needs)
			vec_push(arena, &longer, *need);
		vec_push(arena, &longer, hidden->dependency);
		needs = longer;
	}
	return needs;
}

bool node_load(const struct dependencies **needs, struct search *search, struct node *node, size_t candidate)
{
	struct package *package = node->package;
	*needs = NULL;
	if (!bits_has(node->is_loaded, candidate)) {
		const struct description *description = NULL;
		if (!package->provider->refusal(node->base->package, candidate).size &&
		    !package->provider->describe(&description, package, candidate, search->err))
			return false;
		if (!description || description->refusal.size) {
			bits_add(node->base->dead, candidate);
			return true;
		}
		struct choice choice = { package, candidate };
		bits_add(node->is_loaded, candidate);
		node->place[candidate] = (uint32_t)node->loaded.count;
		vec_push(search->arena, &node->loaded,
			 (struct loaded){ candidate,
					  with_hidden_needs(search->arena, description->needs, choice) });
	}
	*needs = &node->loaded.items[node->place[candidate]].needs;
	return true;
}

bool node_load_batch(struct search *search, struct node *node, struct bits among)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct bits wanted = bits_copy(&scratch, among), batch = bits_new(&scratch, among.size);
	bits_subtract(wanted, node->is_loaded);
	node->batch = MIN(MAX(node->batch * 2, (size_t)2), (size_t)LARGEST_BATCH);
	struct choices next = node_next(&scratch, node, wanted, node->batch);
	vec_each (choice, next)
		bits_add(batch, choice->candidate);
	if (!node->package->provider->prepare(node->package, batch, search->err))
		return false;
	bits_each (candidate, batch) {
		const struct dependencies *needs;
		if (!node_load(&needs, search, node, candidate))
			return false;
		for (size_t i = 0; needs && i < node->extras.count; i++)
			if (node->extras.items[i]->ready &&
			    !node_load(&needs, search, node->extras.items[i], candidate))
				return false;
	}
	return true;
}

static bool can_be_met(struct dependencies needs)
{
	vec_each (need, needs) {
		const struct node *target = (*need)->package->node;
		if (target && target->ready && target == target->base && !(*need)->only_constrains &&
		    !bits_overlap(dependency_allowed(*need), target->viable))
			return false;
	}
	return true;
}

void nodes_prune(struct nodes nodes)
{
	vec_each (node, nodes)
		if ((*node)->ready)
			bits_subtract((*node)->viable, (*node)->dead);
	for (bool changed = true; changed;) {
		changed = false;
		vec_each (each, nodes) {
			struct node *node = *each;
			vec_each (loaded, node->loaded) {
				if (node != node->base || !bits_has(node->viable, loaded->candidate) ||
				    can_be_met(loaded->needs))
					continue;
				bits_remove(node->viable, loaded->candidate);
				changed = true;
			}
		}
	}
}
