/* The state of the walk: what has been decided, in which order, and how to undo it. */
#pragma once

#include "solve/search.h"

struct undo {
	struct node *node;
	struct bits allowed;
	bool required, is_rejection;
	size_t level; /* the number of decisions that it rests on */
};

struct waiting {
	uint64_t key;
	struct node *node;
};

struct walk {
	struct search search;
	VEC(struct undo) trail;
	VEC(struct waiting) heap; /* required nodes; stale entries are skipped */
	size_t seen, scopes;
	bool reordered, is_hopeless;
	size_t back_to;        /* the level to return to once reordered */
	size_t stale;          /* this many decisions were made under an earlier order */
	struct nodes culprits; /* of the rejections in the present visit */
	struct nodes partners; /* with whose binaries candidates clashed in it */
	bool is_new;           /* the candidate in hand is being tried for the first time */
};

void order_enqueue(struct walk *walk, struct node *node);
/* The next node to decide, or NULL. */
struct node *order_dequeue(struct walk *walk);
/* Even a rejected candidate's dependencies take their place in the order. */
struct node *order_sight(struct walk *walk, const struct dependency *dependency);
void order_count_conflict(struct walk *walk, struct node *affected, struct node *culprit);
void order_count_dead_end(struct walk *walk, struct node *stuck, struct verdict verdict);
/* Undoes the decisions that a change of order asks for. */
void order_follow(struct walk *walk);

/* Makes the node's state safe to change at the present level. */
void walk_touch(struct walk *walk, struct node *node, bool is_rejection);
void walk_backtrack(struct walk *walk, size_t level);
/* Goes back from a node that has no candidate left, or fills in the conflict if there is no way. */
bool walk_escape(struct walk *walk, struct node *stuck, struct solution *out, struct arena *arena);
