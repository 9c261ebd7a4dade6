#pragma once

#include "report.h"

/* Prints what binaries moved, or the conflict; then warnings and hints. */
void resolution_report(const struct resolution *resolution, struct arena *arena);
