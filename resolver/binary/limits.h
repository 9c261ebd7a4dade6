/* Limits on one binary. TensorFlow's, the largest known, has half a million symbols. */
#pragma once

#include "base/limit.h"

#define LIMIT_SYMBOLS 4000000
#define LIMIT_SYMBOL_NAME MIB(1)
#define LIMIT_SYMBOL_NAMES MIB(1024) /* all exported names together */
#define LIMIT_KEPT_NAMES MIB(48)     /* imported names, library names and run paths together */
#define LIMIT_BINARY_TABLE MIB(64)   /* a table that must be in memory whole */
#define LIMIT_LINKS 4096             /* needed libraries, run paths or symbol versions */
