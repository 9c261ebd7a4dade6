/*
 * Large libraries are loaded when first used: a warm run needs none of them, and linking them
 * would take longer than the run itself. One file describes each, for example:
 *
 *     #define FUNCTIONS(X) X(curl_easy_init) X(curl_easy_cleanup)
 *     LAZY_LIBRARY(curl, "libcurl.so.4", FUNCTIONS)
 *
 * and then calls `curl_load(err)` before `curl.curl_easy_init()`.
 */
#pragma once

#include "base/tasks.h"

struct lazy_library {
	const char *soname;
	const char *const *names;
	size_t count;
	void *functions;
	pthread_mutex_t mutex;
	bool loaded;
};

bool lazy_library_load(struct lazy_library *library, struct error *err);

#define LAZY_FIELD(function) __typeof__(function) *function;
#define LAZY_NAME(function) #function,
#define LAZY_LIBRARY(table, file, FUNCTIONS)                                                              \
	static struct {                                                                                   \
		FUNCTIONS(LAZY_FIELD)                                                                     \
	} table;                                                                                          \
	static bool table##_load(struct error *err)                                                       \
	{                                                                                                 \
		static const char *const names[] = { FUNCTIONS(LAZY_NAME) };                              \
		static struct lazy_library library = {                                                    \
			.soname = (file), .names = names, .count = COUNT_OF(names), .functions = &(table) \
		};                                                                                        \
		return lazy_library_load(&library, err);                                                  \
	}
