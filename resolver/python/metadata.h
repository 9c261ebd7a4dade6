/* Core metadata: the fields of METADATA and PKG-INFO that resolving needs, not yet validated. */
#pragma once

#include "base/reader.h"

struct metadata {
	struct str name, version, requires_python, summary;
	struct strs requires_dist, provides_extra;
	/* PEP 643: format 2.2 or later, and the requirements are not dynamic. */
	bool is_static;
};

/* The result borrows `text`. Absent fields are empty. */
struct metadata metadata_parse(struct arena *arena, struct str text);

/* Adds a requirement that holds only under an extra and a marker, either of which may be empty. */
void metadata_add_requirement(struct metadata *metadata, struct arena *arena, struct str requirement,
			      struct str extra, struct str marker);

void metadata_pack(struct buf *out, const struct metadata *metadata);
struct metadata metadata_unpack(struct reader *in, struct arena *arena);
