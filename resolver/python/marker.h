/* PEP 508 environment markers. */
#pragma once

#include "python/name.h"

enum marker_variable {
	MARKER_IMPLEMENTATION_NAME,
	MARKER_IMPLEMENTATION_VERSION,
	MARKER_OS_NAME,
	MARKER_PLATFORM_MACHINE,
	MARKER_PLATFORM_PYTHON_IMPLEMENTATION,
	MARKER_PLATFORM_RELEASE,
	MARKER_PLATFORM_SYSTEM,
	MARKER_PLATFORM_VERSION,
	MARKER_PYTHON_FULL_VERSION,
	MARKER_PYTHON_VERSION,
	MARKER_SYS_PLATFORM,
	MARKER_VARIABLES,
};

extern const struct str marker_variable_names[MARKER_VARIABLES];

struct marker_environment {
	struct str values[MARKER_VARIABLES];
};

struct marker;

bool marker_parse(const struct marker **out, struct arena *arena, struct str text, struct error *err);
/* PEP 751 adds two sets: `extras`, which is taken to be empty, and `dependency_groups`. */
bool marker_parse_in_lock(const struct marker **out, struct arena *arena, struct str text,
			  const struct strs *groups, struct error *err);
/* A NULL marker holds everywhere. `extra` is empty for a package's plain requirements. */
bool marker_holds(const struct marker *marker, const struct marker_environment *environment,
		  struct name extra);
/* Adds each extra that the marker names and `out` lacks. */
void marker_extras(struct names *out, struct arena *arena, const struct marker *marker);
/* Settles every test of `extra`. False if what is left never holds; `*out` is NULL if it always does. */
bool marker_choose_extra(const struct marker **out, struct arena *arena, const struct marker *marker,
			 struct name extra);
/* Holds where both do. Either may be NULL. */
const struct marker *marker_both(struct arena *arena, const struct marker *a, const struct marker *b);
