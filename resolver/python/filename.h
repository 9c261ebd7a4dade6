/* The names of wheels (PEP 427) and source archives (PEP 625 and older habits). */
#pragma once

#include "python/name.h"

/* Parts of the file name, as written there. */
struct filename {
	bool is_wheel;
	struct str name, version;
	struct str build; /* a wheel's optional build tag */
	struct str tags;  /* a wheel's `python-abi-platform`, each part perhaps a dotted set */
};

/* A source archive's name can hold hyphens, so `project`, if known, tells where it ends. */
bool filename_parse(struct filename *out, struct str text, struct name project);
/* Whether the name ends as that of a wheel or a source archive does. */
bool filename_is_archive(struct str text);
/* Orders build tags as PEP 427 does, with none lowest. */
int filename_compare_builds(struct str a, struct str b);
