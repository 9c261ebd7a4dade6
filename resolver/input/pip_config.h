/* pip's configuration: files as Python's configparser reads them, and `PIP_*` variables. */
#pragma once

#include "model/wishes.h"

/* Weakest first. A later file replaces a value only within its section. */
enum pip_section { PIP_GLOBAL, PIP_INSTALL, PIP_VARIABLES, PIP_SECTIONS };

struct pip_value {
	struct str name, text;
	struct str origin; /* a file, or a variable's name */
	unsigned line;
};

struct pip_config {
	VEC(struct pip_value) sections[PIP_SECTIONS];
};

bool pip_config_parse(struct pip_config *config, struct arena *arena, struct str file, struct str bytes,
		      struct error *err);
bool pip_config_apply(struct index_settings *out, struct strs *constraints, struct arena *arena,
		      const struct pip_config *config, struct error *err);
