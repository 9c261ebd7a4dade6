/* The state that the parts of the solver share. */
#pragma once

#include "solve/solve.h"

/* Packages are decided in this order, and within a class in the order of first sight, as by uv. */
enum urgency {
	URGENCY_EXACT,
	URGENCY_EXTENSION,
	URGENCY_AFFECTED,
	URGENCY_CULPRIT,
	URGENCY_PLAIN,
	URGENCY_PROVIDER
};

struct nodes {
	VEC_FIELDS(struct node *);
};

struct loaded {
	size_t candidate;
	struct dependencies needs;
};

struct node {
	struct package *package;
	struct node *base; /* itself, unless it is an extra */
	struct nodes extras;
	size_t id, seen;
	enum urgency urgency;
	unsigned as_affected, as_culprit;

	struct dependencies limits; /* the user's requirements and constraints on it */
	bool ready;                 /* the rest is set */
	struct bits bounds;         /* what the limits allow */
	struct bits dead;           /* refused, whatever else is chosen */
	struct bits viable;         /* within bounds, not dead, and with no need that nothing viable meets */
	struct bits is_loaded, is_tried;
	VEC(struct loaded) loaded;
	uint32_t *place; /* of each candidate in `loaded` */
	size_t batch;
	struct bits in_cone; /* loaded together with what they need */

	/* Undone on backtracking. */
	struct bits allowed;
	bool required;
	size_t chosen;

	size_t scope;              /* the latest that it is in */
	struct nodes last_scope;   /* that last ruled some of its candidates out */
	struct encoding *encoding; /* while libsolv is asked about it */
};

struct search {
	struct arena *arena;
	struct dependencies roots;
	const struct referee *referee;
	struct nodes nodes, decisions;
	struct error *err;
};

struct node *node_of(struct search *search, struct package *package);
bool node_ready(struct search *search, struct node *node);
/* Up to `most` members, best first, that are not refused outright. */
struct choices node_next(struct arena *arena, struct node *node, struct bits among, size_t most);
/* `*needs` is NULL if the candidate is dead. */
bool node_load(const struct dependencies **needs, struct search *search, struct node *node, size_t candidate);
/* Loads more of the best candidates among these, twice as many each time. */
bool node_load_batch(struct search *search, struct node *node, struct bits among);
/* The same for a local package, with what they need in turn. */
bool node_load_cone(struct search *search, struct node *node, struct bits among);
/* One that the user's limits rule out, which makes the others irrelevant; or NULL. */
struct dependency *needs_barred(struct dependencies needs);

/* Brings `viable` up to date. */
void nodes_prune(struct nodes nodes);

struct verdict {
	bool satisfiable;
	size_t level;     /* the first decision that cannot stand; their count if all can */
	size_t candidate; /* the best for that package that may still work, or NO_CANDIDATE */
};

/*
 * Asks libsolv about the decisions on the packages in `scope`, taking every candidate that is not loaded to
 * have no dependencies. If nothing is satisfiable, `core` gets the edges and clashes that prove it.
 */
struct verdict oracle_ask(struct search *search, struct nodes scope, struct solution *core,
			  struct arena *core_arena);
/* Whether the decisions, once complete, meet every dependency and avoid every clash. */
bool oracle_confirms(struct search *search);

void conflict_explain(struct solution *solution, struct arena *arena, struct search *search);
