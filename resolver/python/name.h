#pragma once

#include "base/error.h"

/* A project or extra name after PEP 503 normalization; equal names have equal bytes. */
struct name {
	struct str text;
};

struct names {
	VEC_FIELDS(struct name);
};

bool name_is_char(char c);
/* The result borrows `text` if that is already normal. */
bool name_parse(struct name *out, struct arena *arena, struct str text, struct error *err);
/* Normalizes without validating. */
struct name name_normalize(struct arena *arena, struct str text);

static inline bool name_equal(struct name a, struct name b)
{
	return str_equal(a.text, b.text);
}

bool names_contain(struct names names, struct name name);
