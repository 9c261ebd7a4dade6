/* Taking an existing lock as it is: finding its files, and checking them together. */
#pragma once

#include "resolve/session.h"

struct locked {
	struct settlement settlement;
	struct faults faults;
};

/* Whether a file is a lock, by its name or its header, as opposed to requirements. */
bool locked_is_lock(struct arena *arena, struct str path);
/* Starts the session, for the lock's own target unless the options name one. Nothing is moved. */
bool locked_check(struct locked *out, struct session *session, struct str path, struct error *err);
/* The target of tags such as `cp311` and `manylinux_2_28_x86_64`. What they do not tell stays empty. */
struct target_request target_of_tags(struct arena *arena, struct str python, struct str platform);
