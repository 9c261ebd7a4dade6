/* JSON through yajl, which streams: a channel's repodata never has to be in memory. */
#pragma once

#include "base/tree.h"

enum json_event { JSON_OPEN_MAP, JSON_OPEN_LIST, JSON_CLOSE, JSON_KEY, JSON_STRING, JSON_LITERAL };

/*
 * `depth` counts the containers around the item. A literal is a number, `true`, `false` or `null`,
 * as written. `text` is valid during the call. Returning false stops the parse.
 */
typedef bool json_handler(void *self, enum json_event event, size_t depth, struct str text,
			  struct error *err);

struct json_parser *json_parser_new(struct arena *arena, json_handler *handler, void *self);
bool json_feed(struct json_parser *parser, struct str bytes, struct error *err);
bool json_finish(struct json_parser *parser, struct error *err);

bool json_parse(struct tree **out, struct arena *arena, struct str text, struct error *err);
/* Indented, with a final line break. Bytes that are not UTF-8 become `?`. */
void json_format(struct buf *out, const struct tree *tree);
