/* Makes facts from a package's files. */
#pragma once

#include "archive/contents.h"
#include "model/facts.h"

/* Whether a file of this name could be a native library. */
bool extract_is_native_name(struct str path);
/* Whether any member could be a native library, judged by the listing alone. */
bool extract_may_be_native(const struct contents *contents);

struct extract_request {
	enum facts_part part;
	const struct facts *known; /* with FACTS_LINKS, for any other part */
	uint64_t scan_limit;       /* FACTS_NUMPY: if set, larger modules are not scanned */
	bool exact;                /* FACTS_LINKS: infer nothing, at the price of reading more */
	bool any_name;             /* FACTS_LINKS: try every member, as for files that a user named */
	/* FACTS_LINKS: if set, it is given each exported name, from several threads at once. */
	void (*on_export)(void *self, struct str name);
	void *self;
};

/*
 * Gives a record for `facts_add`. Safe from many threads at once, which share one budget of
 * memory. A member that cannot be read is an error, never an absence.
 */
bool extract_facts(struct str *packed, struct arena *arena, const struct contents *contents,
		   const struct extract_request *request, struct error *err);
