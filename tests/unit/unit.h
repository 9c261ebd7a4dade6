/* cmocka, with the headers that it needs before it, and assertions for our own types. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define assert_str(actual, expected)                                                         \
	do {                                                                                 \
		struct str got = (actual);                                                   \
		if (!str_equal(got, str_of(expected)))                                       \
			fail_msg("expected `%s`, and got `%.*s`", (expected), STR_ARG(got)); \
	} while (0)
