/* PEP 508 requirements. */
#pragma once

#include "python/marker.h"
#include "python/specifier.h"

/* Borrows the text that it was parsed from. */
struct requirement {
	struct name name;
	struct names extras;
	struct specifier specifier;
	struct str url;              /* after `@` */
	const struct marker *marker; /* or NULL */
	struct str marker_text;
};

struct requirements {
	VEC_FIELDS(struct requirement);
};

/* A syntax error carries its column in `text`. */
bool requirement_parse(struct requirement *out, struct arena *arena, struct str text,
		       enum strictness strictness, struct error *err);
/* Name, extras and specifier, as in `torch[opt]>=2`. */
struct str requirement_format(struct arena *arena, const struct requirement *requirement);
