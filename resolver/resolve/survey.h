/* Reads wheels for a catalog. */
#pragma once

#include "abilock.h"

struct survey_request {
	/* Wheels, folders of wheels, addresses, and requirements whose wheels are all taken from the index.
	 */
	struct strs items;
	/* The families, as `symbol_family` gives them, whose qualified names are kept for `explain`. */
	struct strs families;
	bool with_usage;
};

/* `options->inputs` are files of further items. With no Python named, wheels for every Python count. */
bool abilock_survey(struct str *catalog, size_t *wheel_count, struct arena *arena,
		    const struct abilock_options *options, const struct survey_request *request,
		    struct error *err);
