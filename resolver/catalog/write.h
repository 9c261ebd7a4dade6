/* Makes a catalog. Its bytes depend on the wheels alone, and not on the order in which they come. */
#pragma once

#include "model/facts.h"

struct catalog_wheel {
	struct str filename, sha256;
	struct str parts[FACTS_CATALOGUED]; /* empty if absent; FACTS_LINKS must be there */
	/* For explaining symbols. */
	struct strs names;     /* the `symbol_qualified_name` of exports */
	struct str signatures; /* as keys, the `symbol_signature` of exports that use strings */
};

struct catalog_writer *catalog_writer_new(struct arena *arena, size_t wheel_count);
/* Copies what it needs. Safe from several threads. */
bool catalog_writer_add(struct catalog_writer *writer, const struct catalog_wheel *wheel, struct error *err);
bool catalog_writer_finish(struct str *out, struct catalog_writer *writer, struct error *err);
