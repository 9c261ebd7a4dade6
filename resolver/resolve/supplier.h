/* A provider whose candidates can be shown to the link checker. */
#pragma once

#include "check/check.h"
#include "model/provider.h"

/* Every package's `provider` points to the first member of one of these. */
struct supplier {
	struct provider provider;
	/* Fills in the party, address, metadata and facts of a described candidate. */
	void (*present)(struct subject *out, struct choice choice);
	/* Whether the cache alone had that part; it is then in the facts. */
	bool (*recall_facts)(struct choice choice, enum facts_part part);
	/* Called from any thread, perhaps before the candidate is described. */
	bool (*read_facts)(struct choice choice, enum facts_part part, struct error *err);
	/* The version as PEP 440 sees it, and the day of the release or 0. */
	struct version (*release)(struct choice choice);
	int64_t (*date)(struct choice choice);
	/* A dependency on any version of a package that the candidate's binaries need. */
	struct dependency *(*require)(struct package *package, struct name name);
	/* One of its builds has failed a check, so that taking source would only hide the fault. */
	void (*refuse_sources)(struct package *package);
	/*
	 * Set where reading costs a whole download, so that nothing is read ahead. Whether an extension
	 * that fails beside one of two candidates would fail beside the other.
	 */
	bool (*links_alike)(struct choice a, struct choice b);
	/* Whether reading its links would take megabytes, on an empty cache. NULL if it never does. */
	bool (*is_costly)(struct choice choice);
	/* With `is_costly`: the hash of a described candidate's file, or nothing. */
	struct str (*digest)(struct choice choice);
	/* The candidate was rejected, so its facts need not stay in memory. May be NULL. */
	void (*set_aside)(struct choice choice);
};

static inline const struct supplier *supplier_of(const struct package *package)
{
	return (const struct supplier *)package->provider;
}
