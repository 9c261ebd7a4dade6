/* Solves, checks the chosen binaries, teaches the solver their faults, and solves again. */
#pragma once

#include "io/cache.h"
#include "resolve/supplier.h"
#include "solve/solve.h"

/* What is kept of a package from one search to the next. */
struct dossier {
	struct choice first;     /* in the first solution that had it */
	struct subject *subject; /* in the latest one */
	size_t read_ahead;
	struct bits false_labels;
	struct str preference; /* why its date moved something */
};

struct settler {
	struct arena *arena;
	const struct cache *cache;
	struct check_context context; /* without rules, binaries are not checked */
	struct names allowed;
	size_t extensions;          /* found at fault so far */
	struct clashes unexplained; /* found without comparing the two in full */
};

struct settlement {
	struct solution solution;
	struct subjects subjects; /* one for each choice; none if binaries are not checked */
	struct strs cautions;
};

/* The best solution whose binaries link, or the conflict. */
bool settle(struct settlement *out, struct settler *settler, struct dependencies roots, struct error *err);
/* The same, then moved where that lets unlabelled extensions run on the release of their day. */
bool settle_by_date(struct settlement *out, struct settler *settler, struct dependencies *roots,
		    struct error *err);

/* Makes it the latest one again, after a search that was not kept. */
void settlement_restore(const struct settlement *settlement);

struct dossier *dossier_of(struct settler *settler, struct package *package);
struct choice subject_choice(const struct subject *subject);
/* A described candidate, with no facts read yet. */
struct subject *settler_subject(struct settler *settler, struct choice choice);
/* Reads the facts that those subjects want. */
bool settler_read(struct subjects subjects, struct error *err);
/* Runs the checker, and reads what it asks for, until its report is final. */
bool settler_check(struct report *out, struct settler *settler, struct subjects subjects, struct error *err);
/* Checks two candidates, or one, apart from any set. `*fault` is NULL if they fit. */
bool settler_compare(const struct fault **fault, struct settler *settler, struct choice one,
		     struct choice other, struct error *err);
/*
 * `*out` is `model` with those of the symbols that the release lacks too, or NULL if it lacks none. Far
 * cheaper than comparing. The first gives false if the cache cannot tell; the second reads the release.
 */
bool settler_recall_lack(const struct fault **out, struct settler *settler, const struct fault *model,
			 struct strs symbols, struct choice release);
bool settler_read_lack(const struct fault **out, struct settler *settler, const struct fault *model,
		       struct strs symbols, struct choice release, struct error *err);
/* That build's clash by symbols with the oldest release past this one; or else this clash. */
const struct clash *nearest_symbol_clash(const struct clash *from);
/* Gives the unexplained clashes their missing symbols, where they have any. */
bool settler_find_evidence(struct settler *settler, struct error *err);
/* One candidate with its links, and the parts that `parts` has a bit for. */
bool settler_present(struct subject **out, struct settler *settler, struct choice choice, unsigned parts,
		     struct error *err);

/* The roots and a constraint to these candidates. */
struct dependencies roots_limited(struct arena *arena, struct dependencies roots, struct package *package,
				  struct bits allowed);
struct dependencies roots_pinned(struct arena *arena, struct dependencies roots, struct choice choice);
/* The solution's choice for a package; without a package if it has none. */
struct choice solution_choice(const struct solution *solution, const struct package *package);
