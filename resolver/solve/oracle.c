/*
 * The search's knowledge as a libsolv pool. Version matching is ours: a dependency is a string id
 * with an explicit list of providers, and `evr` is a preference rank.
 *
 * A package has one solvable for each loaded candidate, and one stand-in for each group of the
 * others that no dependency tells apart. An extra is a pair of solvables, on and off.
 */
#include <solv/pool.h>
#include <solv/problems.h>
#include <solv/repo.h>
#include <solv/solver.h>

#include "solve/search.h"

/* libsolv's one-per-name rules are pairwise, so longer lists get a pair of solvables per bit. */
enum { PAIRWISE_UP_TO = 16 };

struct option {
	size_t candidate, rank; /* of a stand-in, its best member's */
	Id solvable;
};

struct encoding {
	struct dependencies incoming;
	VEC(struct option) options; /* best first */
	Id name, on, off;
};

/* What a dependency id stands for. */
struct meaning {
	struct edge edge;
	const struct clash *clash;
	size_t first, count; /* in `providers` */
};

struct oracle {
	struct search *search;
	struct nodes scope;
	bool is_final;  /* only the chosen candidates exist */
	bool is_pruned; /* only the viable ones, which is faster and leaves no proof */
	struct arena *arena;
	Pool *pool;
	Repo *repo;
	Id first_id;
	VEC(struct meaning) meanings; /* by id */
	VEC(Id) providers;
};

static Id new_id(struct oracle *oracle)
{
	char text[16];
	unsigned size = 0;
	for (size_t number = oracle->meanings.count + 1; number; number /= 10)
		size++;
	for (size_t number = oracle->meanings.count + 1, at = size; number; number /= 10)
		text[--at] = (char)('0' + number % 10);
	Id id = pool_strn2id(oracle->pool, text, size, 1);
	if (!oracle->meanings.count)
		oracle->first_id = id;
	vec_push(oracle->arena, &oracle->meanings, (struct meaning){ .first = oracle->providers.count });
	return id;
}

/* Ids are spelled as rising numbers, so the first ones also serve as versions. */
static Id version_id(struct oracle *oracle, size_t number)
{
	while (oracle->meanings.count <= number)
		new_id(oracle);
	return oracle->first_id + (Id)number;
}

/* Adds to the newest id. */
static void provide(struct oracle *oracle, Id solvable)
{
	vec_push(oracle->arena, &oracle->providers, solvable);
	vec_last(oracle->meanings).count++;
}

static Id id_of(struct oracle *oracle, Id solvable)
{
	Id id = new_id(oracle);
	provide(oracle, solvable);
	return id;
}

static Id new_solvable(struct oracle *oracle, Id name, size_t version)
{
	Id id = repo_add_solvable(oracle->repo);
	Solvable *solvable = pool_id2solvable(oracle->pool, id);
	solvable->name = name;
	solvable->evr = version_id(oracle, version);
	solvable->arch = ARCH_NOARCH;
	return id;
}

static void require(struct oracle *oracle, Id id, Id dependency)
{
	Solvable *solvable = pool_id2solvable(oracle->pool, id);
	solvable->requires = repo_addid(oracle->repo, solvable->requires, dependency);
}

static void forbid(struct oracle *oracle, Id id, Id dependency)
{
	Solvable *solvable = pool_id2solvable(oracle->pool, id);
	solvable->conflicts = repo_addid(oracle->repo, solvable->conflicts, dependency);
}

/* Two solvables of which at most one is installed. */
static void new_switch(struct oracle *oracle, Id *on, Id *off)
{
	Id name = new_id(oracle);
	provide(oracle, *on = new_solvable(oracle, name, 0));
	provide(oracle, *off = new_solvable(oracle, name, 0));
}

static void at_most_one(struct oracle *oracle, const struct encoding *encoding)
{
	size_t count = encoding->options.count;
	for (size_t bit = 1; count > PAIRWISE_UP_TO && bit < count; bit *= 2) {
		Id on, off;
		new_switch(oracle, &on, &off);
		Id set = id_of(oracle, on), clear = id_of(oracle, off);
		for (size_t i = 0; i < count; i++)
			require(oracle, encoding->options.items[i].solvable, i & bit ? set : clear);
	}
}

static void add_option(struct oracle *oracle, struct node *node, size_t candidate)
{
	vec_push(oracle->arena, &node->encoding->options,
		 (struct option){ candidate, package_rank(node->package, candidate) });
}

struct groups {
	VEC_FIELDS(struct bits);
};

static void split(struct arena *arena, struct groups *groups, struct bits by)
{
	for (size_t i = 0, count = groups->count; i < count; i++) {
		if (!bits_overlap(groups->items[i], by) || bits_within(groups->items[i], by))
			continue;
		struct bits outside = bits_copy(arena, groups->items[i]);
		bits_subtract(outside, by);
		bits_intersect(groups->items[i], by);
		vec_push(arena, groups, outside);
	}
}

static void add_stand_ins(struct oracle *oracle, struct node *node, struct bits unloaded)
{
	struct groups groups = { 0 };
	if (bits_empty(unloaded))
		return;
	vec_push(oracle->arena, &groups, bits_copy(oracle->arena, unloaded));
	vec_each (dependency, node->encoding->incoming)
		if (bits_overlap(unloaded, dependency_allowed(*dependency)))
			split(oracle->arena, &groups, dependency_allowed(*dependency));
	/* A job takes the options from our pick down, so no stand-in may lie on both sides of it. */
	if (node->chosen != NO_CANDIDATE)
		split(oracle->arena, &groups, package_better(oracle->arena, node->package, node->chosen));
	vec_each (group, groups)
		add_option(oracle, node, package_best(node->package, *group));
}

static int compare_options(const void *a, const void *b)
{
	size_t first = ((const struct option *)a)->rank, second = ((const struct option *)b)->rank;
	return (first > second) - (first < second);
}

static bool is_live(const struct oracle *oracle, const struct node *base, size_t candidate)
{
	if (oracle->is_pruned)
		return bits_has(base->viable, candidate);
	return (!oracle->is_final || base->chosen == candidate) && bits_has(base->bounds, candidate) &&
	       !bits_has(base->dead, candidate);
}

static void add_package(struct oracle *oracle, struct node *node)
{
	struct encoding *encoding = node->encoding;
	if (node != node->base) {
		new_switch(oracle, &encoding->on, &encoding->off);
		return;
	}
	struct bits unloaded = bits_copy(oracle->arena, node->bounds);
	bits_subtract(unloaded, node->dead);
	bits_subtract(unloaded, node->is_loaded);
	if (!oracle->is_final)
		add_stand_ins(oracle, node, unloaded);
	vec_each (loaded, node->loaded)
		if (is_live(oracle, node, loaded->candidate))
			add_option(oracle, node, loaded->candidate);
	vec_sort(&encoding->options, compare_options);
	size_t count = encoding->options.count;
	version_id(oracle, count);
	encoding->name = new_id(oracle);
	/*
	 * `off` shares the name, to rank below every option, and must exclude none. It provides nothing,
	 * and libsolv skips its conflicts with those that it has visited from the root, the first job.
	 */
	encoding->off = new_solvable(oracle, encoding->name, 0);
	vec_each (option, encoding->options) {
		option->solvable = new_solvable(oracle, encoding->name,
						count - (size_t)(option - encoding->options.items));
		if (count <= PAIRWISE_UP_TO)
			provide(oracle, option->solvable);
	}
	at_most_one(oracle, encoding);
}

/* 0 unless the candidate is loaded and live. */
static Id solvable_of(struct choice choice)
{
	const struct node *node = choice.package->node;
	if (!node || !node->encoding || !node->encoding->options.count ||
	    !bits_has(node->is_loaded, choice.candidate))
		return 0;
	struct option wanted = { .rank = package_rank(node->package, choice.candidate) };
	const struct option *found = bsearch(&wanted, node->encoding->options.items,
					     node->encoding->options.count, sizeof(wanted), compare_options);
	return found ? found->solvable : 0;
}

static struct node *target_of(const struct dependency *dependency)
{
	struct node *node = dependency->package->node;
	return node && node->encoding ? node : NULL;
}

/* `unless` is the solvable that lifts the dependency, or 0. One on an unlisted package is left out. */
static void add_edge(struct oracle *oracle, Id from, Id unless, struct edge edge)
{
	struct dependency *dependency = edge.dependency;
	const struct node *target = target_of(dependency);
	if (!target)
		return;
	Id id = new_id(oracle);
	vec_last(oracle->meanings).edge = edge;
	if (unless)
		provide(oracle, unless);
	if (target != target->base)
		provide(oracle, target->encoding->on);
	vec_each (option, target->encoding->options)
		if (bits_has(dependency_allowed(dependency), option->candidate) !=
		    dependency->only_constrains)
			provide(oracle, option->solvable);
	(dependency->only_constrains ? forbid : require)(oracle, from, id);
}

/* Most builds of a conda package are for another Python, and that alone need be said of them. */
static struct dependencies needs_that_matter(struct oracle *oracle, const struct node *node,
					     struct dependencies needs)
{
	struct dependency *barred = node->package->is_local ? needs_barred(needs) : NULL;
	struct dependencies only = { 0 };
	if (barred)
		vec_push(oracle->arena, &only, barred);
	return barred ? only : needs;
}

static void add_edges(struct oracle *oracle, const struct node *node)
{
	vec_each (loaded, node->loaded) {
		Id from = solvable_of((struct choice){ node->base->package, loaded->candidate });
		struct dependencies needs = needs_that_matter(oracle, node, loaded->needs);
		for (size_t i = 0; from && i < needs.count; i++)
			add_edge(oracle, from, node == node->base ? 0 : node->encoding->off,
				 (struct edge){ { node->package, loaded->candidate }, needs.items[i] });
	}
	vec_each (known, node->package->lessons.clashes) {
		const struct clash *clash = *known;
		Id one = clash->one.package == node->package ? solvable_of(clash->one) : 0;
		Id other = clash->other.package ? solvable_of(clash->other) : 0;
		if (!one || (clash->other.package && !other))
			continue;
		if (other)
			forbid(oracle, one, id_of(oracle, other));
		else
			require(oracle, one, new_id(oracle));
		vec_last(oracle->meanings).clash = clash;
	}
}

static void note_incoming(struct oracle *oracle, const struct node *node)
{
	vec_each (loaded, node->loaded) {
		if (!is_live(oracle, node->base, loaded->candidate))
			continue;
		vec_each (need, loaded->needs) {
			struct node *target = target_of(*need);
			if (target && target == target->base)
				vec_push(oracle->arena, &target->encoding->incoming, *need);
		}
	}
}

static void publish_providers(struct oracle *oracle)
{
	pool_createwhatprovides(oracle->pool);
	for (size_t i = 0; i < oracle->meanings.count; i++) {
		const struct meaning *meaning = &oracle->meanings.items[i];
		if (meaning->count)
			pool_set_whatprovides(oracle->pool, oracle->first_id + (Id)i,
					      pool_ids2whatprovides(oracle->pool,
								    oracle->providers.items + meaning->first,
								    (int)meaning->count));
	}
}

/* Returns the solvable that stands for the user's requirements. */
static Id encode(struct oracle *oracle)
{
	struct nodes nodes = { 0 };
	vec_each (node, oracle->scope) {
		if ((*node)->ready) {
			(*node)->encoding = arena_new(oracle->arena, struct encoding);
			vec_push(oracle->arena, &nodes, *node);
		}
	}
	vec_each (node, nodes)
		if (!oracle->is_final)
			note_incoming(oracle, *node);
	vec_each (node, nodes)
		add_package(oracle, *node);
	vec_each (node, nodes)
		add_edges(oracle, *node);
	Id root = new_solvable(oracle, new_id(oracle), 0);
	vec_each (need, oracle->search->roots)
		if (!(*need)->only_constrains)
			add_edge(oracle, root, 0, (struct edge){ .dependency = *need });
	publish_providers(oracle);
	return root;
}

/*
 * libsolv takes jobs in order, each at its best version that learning has not ruled out. Each job
 * starts from our pick, so the answer keeps the longest possible run of them. `off` lets it leave a package
 * out.
 */
static void add_jobs(Queue *jobs, struct oracle *oracle, Id root)
{
	queue_push2(jobs, SOLVER_INSTALL | SOLVER_SOLVABLE, root);
	vec_each (decided, oracle->search->decisions) {
		const struct encoding *encoding = (*decided)->encoding;
		if (!encoding || *decided != (*decided)->base || oracle->is_final)
			continue;
		Id *ids = arena_array(oracle->arena, Id, encoding->options.count + 1);
		int count = 0;
		ids[count++] = encoding->off;
		vec_each (option, encoding->options)
			if (option->rank >= package_rank((*decided)->package, (*decided)->chosen))
				ids[count++] = option->solvable;
		queue_push2(jobs, SOLVER_INSTALL | SOLVER_SOLVABLE_ONE_OF,
			    pool_ids2whatprovides(oracle->pool, ids, count));
	}
}

static struct verdict read_model(const struct search *search, Solver *solver)
{
	for (size_t level = 0; level < search->decisions.count; level++) {
		const struct node *node = search->decisions.items[level];
		if (!node->encoding || node != node->base)
			continue;
		if (solver_get_decisionlevel(solver, node->encoding->off) > 0)
			return (struct verdict){ true, level, NO_CANDIDATE };
		vec_each (option, node->encoding->options)
			if (option->rank > package_rank(node->package, node->chosen) &&
			    solver_get_decisionlevel(solver, option->solvable) > 0)
				return (struct verdict){ true, level, option->candidate };
	}
	return (struct verdict){ true, search->decisions.count, NO_CANDIDATE };
}

static void read_core(struct solution *core, struct arena *arena, struct oracle *oracle, Solver *solver)
{
	Queue rules, infos;
	queue_init(&rules);
	queue_init(&infos);
	solver_findallproblemrules(solver, 1, &rules);
	struct bits taken = bits_new(oracle->arena, oracle->meanings.count);
	for (int i = 0; i < rules.count; i++) {
		if (solver_ruleclass(solver, rules.elements[i]) != SOLVER_RULE_PKG)
			continue;
		solver_allruleinfos(solver, rules.elements[i], &infos);
		/* Each info is a type, a source, a target and a dependency. */
		for (int k = 3; k < infos.count; k += 4)
			if (infos.elements[k] >= oracle->first_id)
				bits_add(taken, (size_t)(infos.elements[k] - oracle->first_id));
	}
	bits_each (i, taken) {
		const struct meaning *meaning = &oracle->meanings.items[i];
		if (meaning->clash)
			vec_push(arena, &core->clashes, meaning->clash);
		else if (meaning->edge.dependency)
			vec_push(arena, &core->edges, meaning->edge);
	}
	queue_free(&rules);
	queue_free(&infos);
}

static struct verdict ask(struct oracle oracle, struct solution *core, struct arena *core_arena)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	oracle.arena = &scratch;
	oracle.pool = pool_create();
	pool_setdisttype(oracle.pool, DISTTYPE_RPM);
	/* By default it ignores a conflict with oneself, such as a build outside its own `constrains`. */
	pool_set_flag(oracle.pool, POOL_FLAG_FORBIDSELFCONFLICTS, 1);
	oracle.repo = repo_create(oracle.pool, "candidates");
	AUTO(queue_free) Queue jobs;
	queue_init(&jobs);
	add_jobs(&jobs, &oracle, encode(&oracle));

	Solver *solver = solver_create(oracle.pool);
	solver_set_flag(solver, SOLVER_FLAG_IGNORE_RECOMMENDED, 1);
	solver_set_flag(solver, SOLVER_FLAG_NO_INFARCHCHECK, 1);
	struct verdict verdict = { 0 };
	if (!solver_solve(solver, &jobs))
		verdict = read_model(oracle.search, solver);
	else if (core)
		read_core(core, core_arena, &oracle, solver);
	solver_free(solver);
	pool_free(oracle.pool);
	vec_each (node, oracle.scope)
		(*node)->encoding = NULL;
	return verdict;
}

struct verdict oracle_ask(struct search *search, struct nodes scope, struct solution *core,
			  struct arena *core_arena)
{
	nodes_prune(scope);
	struct verdict verdict = ask((struct oracle){ search, scope, .is_pruned = true }, NULL, NULL);
	return verdict.satisfiable ? verdict : ask((struct oracle){ search, scope }, core, core_arena);
}

bool oracle_confirms(struct search *search)
{
	return ask((struct oracle){ search, search->nodes, .is_final = true }, NULL, NULL).satisfiable;
}
