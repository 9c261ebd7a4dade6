#pragma once

#include "check/machine.h"

/* This machine's loader, as it would serve that interpreter now. Not thread-safe. */
const struct machine *machine_new(struct arena *arena, struct str interpreter);
/* N of the newest GLIBCXX_3.4.N in the libstdc++ that the interpreter would load; 0 if unknown. */
unsigned machine_libstdcxx(const struct machine *machine);
