/*
 * pip leaves a requirement alone if conda has installed that project. So a requirement on such a
 * project becomes a dependency on the conda package, and can move it.
 */
#pragma once

#include "joint/conda.h"
#include "resolve/session.h"

struct bridge {
	struct conda *conda;
	struct session *session;
	struct table routes;  /* from a project's name to its `struct conda_package` */
	struct strs projects; /* those names, sorted */
	struct table extras;
	const struct requirement *unrouted; /* the one that is being looked up in the index */
};

/* The projects that the solution's conda packages stand for, leaving out any that only pip brings in. */
struct bridge *bridge_new(struct conda *conda, struct session *session, const struct solution *solution);
/* Adds the routes of another. */
void bridge_unite(struct bridge *bridge, const struct bridge *other);
/* Makes the session's Python provider afresh, with these routes. */
bool bridge_open(struct bridge *bridge, struct error *err);
