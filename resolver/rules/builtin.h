/* The text files of rules/, which the build turns into C. Each list ends with an empty entry. */
#pragma once

#include "base/str.h"

struct builtin_file {
	struct str name, text;
};

extern const struct builtin_file builtin_rules[], builtin_hints[];
