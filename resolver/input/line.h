/* A logical line of an input file, and messages about it that give no secret away. */
#pragma once

#include "base/error.h"

/* A `${NAME}` at `written` in the line as written, whose value is at `value` in its text. */
struct expansion {
	struct str written, value;
};

struct line {
	struct str file;    /* as shown to the user */
	unsigned number;    /* of its first physical line; 0 if unknown */
	struct str written; /* continuations joined, and comments removed */
	struct str text;    /* the same, with variables expanded */
	VEC(size_t) breaks; /* where each later physical line starts in `written` */
	VEC(struct expansion) expansions;
};

struct line_reader {
	struct arena *arena;
	struct str rest;
	unsigned number;
	struct line line;
};

struct line_reader line_reader_of(struct arena *arena, struct str file, struct str text);
/* Puts the next line that is not blank in `in->line`. Its texts last as long as the arena. */
bool line_next(struct line_reader *in);

/* A line from elsewhere than a requirements file. An unset `${PROJECT_ROOT}` is `folder`. */
struct line line_of(struct arena *arena, struct str file, unsigned number, struct str written,
		    struct str folder);

/* A part of `line->text` as it was written, with its variables' names. */
struct str line_written(const struct line *line, struct str part);
/* Takes the line's secrets out of an error's text, and puts the file and line in front. False. */
bool line_blame(const struct line *line, struct error *err);
/* The same, for an error about a part of `line->text`, with a caret at its column in that part. */
bool line_fail(const struct line *line, struct str part, struct error *err);
#define line_error(line, part, err, ...) ((void)error_invalid(err, __VA_ARGS__), line_fail(line, part, err))
