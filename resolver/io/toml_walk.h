/* The seam between io/toml.c and toml++, in the part of C that is also C++. */
#pragma once

#include <stddef.h>

enum toml_kind { TOML_STRING, TOML_LITERAL, TOML_ARRAY, TOML_TABLE, TOML_ERROR };

/* Its texts are valid during the call. An error has its description as `text`. */
struct toml_item {
	enum toml_kind kind;
	unsigned line, column; /* from 1, and counting characters */
	const char *key, *text;
	size_t key_size, text_size;
};

/* Returns what the item's children get as their `parent`, or NULL to skip them. */
typedef void *toml_visitor(void *self, void *parent, const struct toml_item *item);

#ifdef __cplusplus
extern "C" {
#endif
/* Visits the root table, whose parent is NULL, and all in it in document order; or one error. */
void toml_walk(const char *text, size_t size, toml_visitor *visit, void *self);
#ifdef __cplusplus
}
#endif
