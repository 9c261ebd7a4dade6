/* Repositories, through the `git` program and with the user's own git configuration. */
#pragma once

#include "base/url.h"
#include "sdist/sdist.h"

struct repository {
	struct arena *arena;
	const struct sdist_context *context;
	struct url url;       /* without `git+` and the reference */
	struct str address;   /* the same as text, without credentials */
	struct str reference; /* a branch, a tag, a commit or its start; `HEAD` if none is given */
	struct str commit;
	struct str folder; /* of the clone, once there is one; it is removed with the arena */
};

/* Takes `git+ADDRESS[@REFERENCE]`, and finds the commit: from the server, or offline from the cache. */
bool git_open(struct repository *out, struct arena *arena, const struct sdist_context *context,
	      struct str url, struct error *err);
bool git_check_out(struct repository *repository, struct error *err);
bool git_add_submodules(struct repository *repository, struct error *err);
