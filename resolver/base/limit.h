/* Limits on outside input that several parts share, each well above the largest real file. */
#pragma once

#include <stdint.h>

#define MIB(count) ((uint64_t)(count) << 20)

#define LIMIT_TEXT_FILE MIB(64) /* a requirements, project, rule or lock file */
#define LIMIT_PAGE MIB(256)     /* one project's page on an index, decoded */
#define LIMIT_METADATA MIB(32)  /* METADATA or PKG-INFO */
#define LIMIT_DOWNLOAD MIB(16384)
