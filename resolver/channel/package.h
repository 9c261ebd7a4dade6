/*
 * Facts about a conda package's binaries. A package is one compressed stream, so reading it costs
 * the whole download, unless conda's own package cache has it.
 */
#pragma once

#include "channel/channel.h"
#include "model/facts.h"

/*
 * Adds its libraries and notes to `facts`, with paths taken from site-packages as a wheel's are.
 * Without `may_read`, a package that our cache lacks is ERROR_OFFLINE. Safe from several threads.
 */
bool conda_package_facts(struct facts *facts, struct arena *arena, const struct channels *channels,
			 const struct conda_record *record, bool may_read, struct error *err);
