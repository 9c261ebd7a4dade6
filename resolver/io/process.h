/* Running another program, without a shell. Safe from several threads. */
#pragma once

#include "base/error.h"

struct process_request {
	struct strs arguments; /* the first is a path, or a name to look for on PATH */
	/* Changes to our own environment: `NAME=value` sets, and a pattern such as `GIT_*` removes. */
	struct strs environment;
	enum {
		PROCESS_CAPTURE, /* standard output and standard error are kept apart */
		PROCESS_MERGE,   /* both go to `output` */
		PROCESS_SHOW,    /* both go to our standard error */
	} streams;
};

struct process_result {
	int status;                /* the exit status, or 128 and the number of a signal */
	struct str output, errors; /* at most the last 16 MiB of each */
};

/* Adds C strings, which are borrowed, to a list. */
#define process_words(arena, list, ...) process_add_words(arena, list, (const char *[]){ __VA_ARGS__, NULL })
void process_add_words(struct arena *arena, struct strs *list, const char *const *words);

/* Waits for the end, with no standard input. False only if it did not start, as with ERROR_NOT_FOUND. */
bool process_run(struct process_result *out, struct arena *arena, const struct process_request *request,
		 struct error *err);
/* The last lines of a program's output, each indented on a new line, for an error message. */
struct str process_tail(struct arena *arena, struct str output);
/* Quoted, if need be, so that a shell takes it as one word. For commands that are only shown. */
struct str shell_word(struct arena *arena, struct str text);
