/* Borrowed views of text or bytes, with no terminator, and a buffer that builds them. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/vec.h"

struct str {
	const char *data;
	size_t size;
};

struct strs {
	VEC_FIELDS(struct str);
};

#define STR_INIT(literal) { "" literal, sizeof(literal) - 1 }
#define STR(literal) ((struct str)STR_INIT(literal))
/* The arguments for `%.*s`. */
#define STR_ARG(text) (int)(text).size, (text).data ? (text).data : ""
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

static inline bool char_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool char_is_alpha(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool char_is_alnum(char c)
{
	return char_is_digit(c) || char_is_alpha(c);
}

static inline bool char_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char char_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline struct str str_from(const void *data, size_t size)
{
	return (struct str){ data, size };
}

/* NULL gives the empty string. */
static inline struct str str_of(const char *text)
{
	return (struct str){ text, text ? strlen(text) : 0 };
}

/* Both ends are clamped to the text. */
static inline struct str str_slice(struct str text, size_t start, size_t end)
{
	end = MIN(end, text.size);
	start = MIN(start, end);
	return (struct str){ start ? text.data + start : text.data, end - start };
}

static inline struct str str_skip(struct str text, size_t count)
{
	return str_slice(text, count, text.size);
}

static inline bool str_equal(struct str a, struct str b)
{
	return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

static inline int str_compare(struct str a, struct str b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
	return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool str_starts_with(struct str text, struct str prefix)
{
	return str_equal(str_slice(text, 0, prefix.size), prefix);
}

static inline bool str_ends_with(struct str text, struct str suffix)
{
	return text.size >= suffix.size && str_equal(str_skip(text, text.size - suffix.size), suffix);
}

/* Removes `prefix` if the text starts with it. */
static inline bool str_eat(struct str *text, struct str prefix)
{
	if (!str_starts_with(*text, prefix))
		return false;
	*text = str_skip(*text, prefix.size);
	return true;
}

/* Removes and returns the longest run of characters at the start that `accept` takes. */
static inline struct str str_eat_while(struct str *text, bool (*accept)(char))
{
	size_t size = 0;
	while (size < text->size && accept(text->data[size]))
		size++;
	struct str run = str_from(text->data, size);
	*text = str_skip(*text, size);
	return run;
}

bool str_eat_suffix(struct str *text, struct str suffix);
bool str_equal_nocase(struct str a, struct str b);
/* The offset of the first match, or SIZE_MAX. */
size_t str_find(struct str text, struct str needle);
bool str_contains(struct str text, struct str needle);
/* Shell-style match, where `*` is any run of characters and `?` any one. */
bool str_glob(struct str text, struct str pattern);
struct str str_trim(struct str text);

/* Splits at the first separator. Without one, all is `before`. Either output may be NULL. */
bool str_cut(struct str *before, struct str *after, struct str text, char separator);
/* Splits at the last separator. Without one, all is `after`. */
bool str_cut_last(struct str *before, struct str *after, struct str text, char separator);
/* Takes the next piece from `rest`, until that is empty. */
bool str_split(struct str *piece, struct str *rest, char separator);
/* Takes the next run of characters that are not white space. */
bool str_next_word(struct str *word, struct str *rest);

/* The whole text must be decimal digits that fit. */
bool str_to_u64(uint64_t *out, struct str text);
uint64_t str_hash(struct str text);

/* `old` is not empty. The result is `text` itself if that has none. */
struct str str_replace(struct arena *arena, struct str text, struct str old, struct str new);

/* These results are followed by a terminator. */
struct str str_copy(struct arena *arena, struct str text);
struct str str_lower(struct arena *arena, struct str text);
PRINTF(2, 3) struct str str_format(struct arena *arena, const char *format, ...);
const char *str_terminate(struct arena *arena, struct str text);

bool strs_contain(struct strs list, struct str text);
void strs_add_unique(struct arena *arena, struct strs *list, struct str text);
void strs_sort(struct strs *list);
struct str strs_join(struct arena *arena, struct strs list, struct str separator);

/* Start one as `struct buf text = { .arena = arena }`. */
struct buf {
	struct arena *arena;
	VEC_FIELDS(char);
};

void buf_add(struct buf *buf, struct str text);
void buf_add_char(struct buf *buf, char c);
PRINTF(2, 3) void buf_format(struct buf *buf, const char *format, ...);
PRINTF(2, 0) void buf_vformat(struct buf *buf, const char *format, va_list arguments);
/* Adds outside text as UTF-8 that stays on one line and cannot steer a terminal. */
void buf_add_printable(struct buf *buf, struct str text);
/* The contents so far, followed by a terminator; valid until the buffer grows. */
struct str buf_str(struct buf *buf);
