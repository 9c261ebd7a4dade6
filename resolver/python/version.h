/* PEP 440 versions. */
#pragma once

#include "base/error.h"

struct version {
	struct str text; /* normalized */
	struct str key;  /* bytes that sort as the versions do */
};

bool version_parse(struct version *out, struct arena *arena, struct str text, struct error *err);

static inline int version_compare(struct version a, struct version b)
{
	return str_compare(a.key, b.key);
}

/* True of development releases too. */
bool version_is_prerelease(struct version version);
/* The release that a pre-release leads to, as installers take their Python: 3.15.0 for 3.15.0rc1. */
struct version version_final(struct arena *arena, struct version version);
/* The label after `+`, if any. */
struct str version_local(struct version version);
struct str version_public(struct version version);
/* The number at `position` in the release segment: 0 is the major. Absent numbers are 0. */
uint64_t version_release(struct version version, size_t position);

/* Places in the order of keys, next to a version, from which specifiers are built. */
enum version_edge {
	EDGE_AFTER,           /* just above the version */
	EDGE_AFTER_LOCALS,    /* above it and its local variants */
	EDGE_AFTER_POSTS,     /* above its post-releases too, unless it is a post or dev release */
	EDGE_BEFORE_PRES,     /* below its pre-releases, unless it is one */
	EDGE_BEFORE_PREFIX,   /* below everything that starts with its release numbers */
	EDGE_AFTER_PREFIX,    /* above all that */
	EDGE_AFTER_COMPATIBLE /* the same, leaving out the last number */
};

struct str version_edge(struct arena *arena, struct version version, enum version_edge edge);
