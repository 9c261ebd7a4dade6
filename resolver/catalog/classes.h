/*
 * Many overlapping sets of keys, each key stored once. Keys that are in just the same sets form a
 * class, whose gaps are Rice-coded, and a set is a list of classes.
 */
#pragma once

#include "base/error.h"
#include "base/sort.h"

/* `sets` are packed as in model/keys.h, and each is replaced by its list. */
struct str classes_pack(struct arena *arena, struct strs *sets);

struct key_class {
	size_t count;
	struct str gaps;
};

struct classes {
	VEC_FIELDS(struct key_class);
};

/* These are false if the bytes are malformed. */
bool classes_open(struct classes *out, struct arena *arena, struct str packed);
/* Adds the class's keys to `out`, ascending. */
bool class_read(struct numbers *out, struct arena *arena, struct key_class class);
/* Replaces `out` by the numbers of the classes in a list, ascending. */
bool classes_read_list(struct numbers *out, struct arena *arena, struct classes classes, struct str list);
/* Gives the set back, packed as it was. */
bool classes_expand(struct str *out, struct arena *arena, struct classes classes, struct str list);
