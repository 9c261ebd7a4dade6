/* PEP 440 version specifiers. Whether to take a pre-release is the solver's choice, not theirs. */
#pragma once

#include "python/version.h"

enum comparison {
	COMPARE_ARBITRARY,
	COMPARE_EQUAL,
	COMPARE_NOT_EQUAL,
	COMPARE_COMPATIBLE,
	COMPARE_AT_MOST,
	COMPARE_AT_LEAST,
	COMPARE_LESS,
	COMPARE_GREATER,
};

/* Takes the keys from `low` up to and without `high`; `!=` takes all the others. */
struct clause {
	enum comparison comparison;
	bool wildcard;
	struct version version; /* only the text, after `===` with something else than a version */
	struct str low, high;
};

/* Every clause must hold, so an empty specifier takes all versions. */
struct specifier {
	VEC_FIELDS(struct clause);
};

/* Published metadata has mistakes such as `>=3.6.*`, which the second reads as they were meant. */
enum strictness { PARSE_STRICT, PARSE_PUBLISHED };

bool comparison_eat(enum comparison *out, struct str *text);
bool specifier_parse(struct specifier *out, struct arena *arena, struct str text, enum strictness strictness,
		     struct error *err);
bool clause_contains(const struct clause *clause, struct version version);
bool specifier_contains(struct specifier specifier, struct version version);
/* The `==` or `===` clause that names one version, or NULL. */
const struct clause *specifier_pin(struct specifier specifier);
/* Whether it has an upper bound, as a pin does too. */
bool specifier_is_capped(struct specifier specifier);
void specifier_format(struct buf *out, struct specifier specifier);
