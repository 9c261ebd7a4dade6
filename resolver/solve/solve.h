/* Finds the best set of candidates, or why there is none. It does no I/O of its own. */
#pragma once

#include "model/provider.h"

/* Reads binaries, for the packages that have partners in their lessons. */
struct referee {
	/*
	 * Records a clash, if there is one. `next` lists the candidates that would be tried after this
	 * one, best first, so that they can be read ahead.
	 */
	bool (*judge)(void *self, struct choice one, struct choice other, struct choices next,
		      struct error *err);
	void *self;
};

/* `package` needs `dependency`; a requirement of the user's has no package. */
struct edge {
	struct choice from;
	struct dependency *dependency;
};

struct edges {
	VEC_FIELDS(struct edge);
};

struct solution {
	bool found;
	struct choices choices; /* in the order of deciding, without extras */
	/* The dependencies in force; without a solution, those that cannot all hold. */
	struct edges edges;
	VEC(const struct clash *) clashes; /* that take part in the conflict */
	struct strs conflict;              /* the reasons, a sentence each */
};

bool solve(struct solution *out, struct arena *arena, struct dependencies roots,
	   const struct referee *referee, struct error *err);

/* Versions with runs merged, as in `1.0 to 1.4, 2.0`. Those outside `relevant` do not end a run. */
struct str versions_describe(struct arena *arena, struct package *package, struct bits members,
			     struct bits relevant);
