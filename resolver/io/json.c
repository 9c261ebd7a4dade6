#include "io/json.h"

#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

#include "base/limit.h"

/* yajl keeps an unfinished value, and scans it from its start again with each piece. */
#define LIMIT_VALUE MIB(16)

struct json_parser {
	yajl_handle handle;
	json_handler *handler;
	void *self;
	size_t depth;
	uint64_t unreported; /* bytes of the pieces that have not completed any item */
	struct error *err;
};

static bool refuse_value(struct error *err)
{
	return error_invalid(err, "a JSON value is larger than the limit of %llu MiB",
			     (unsigned long long)(LIMIT_VALUE >> 20));
}

static int report(void *data, enum json_event event, const void *text, size_t size)
{
	struct json_parser *parser = data;
	if (size > LIMIT_VALUE)
		return refuse_value(parser->err);
	parser->unreported = 0;
	if (event == JSON_CLOSE)
		parser->depth--;
	size_t depth = parser->depth;
	if ((event == JSON_OPEN_MAP || event == JSON_OPEN_LIST) && ++parser->depth > TREE_DEPTH_LIMIT)
		return error_invalid(parser->err, "JSON is nested deeper than the limit of %d",
				     TREE_DEPTH_LIMIT);
	return parser->handler(parser->self, event, depth, str_from(text, size), parser->err);
}

static int on_null(void *parser)
{
	return report(parser, JSON_LITERAL, "null", strlen("null"));
}

static int on_boolean(void *parser, int value)
{
	const char *text = value ? "true" : "false";
	return report(parser, JSON_LITERAL, text, strlen(text));
}

static int on_number(void *parser, const char *text, size_t size)
{
	return report(parser, JSON_LITERAL, text, size);
}

static int on_string(void *parser, const unsigned char *text, size_t size)
{
	return report(parser, JSON_STRING, text, size);
}

static int on_key(void *parser, const unsigned char *text, size_t size)
{
	return report(parser, JSON_KEY, text, size);
}

static int on_map(void *parser)
{
	return report(parser, JSON_OPEN_MAP, "", 0);
}

static int on_list(void *parser)
{
	return report(parser, JSON_OPEN_LIST, "", 0);
}

static int on_close(void *parser)
{
	return report(parser, JSON_CLOSE, "", 0);
}

static void free_handle(void *handle)
{
	yajl_free(handle);
}

struct json_parser *json_parser_new(struct arena *arena, json_handler *handler, void *self)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_boolean = on_boolean,
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_map_key = on_key,
		.yajl_start_map = on_map,
		.yajl_end_map = on_close,
		.yajl_start_array = on_list,
		.yajl_end_array = on_close,
	};
	struct json_parser *parser = arena_new(arena, struct json_parser);
	*parser = (struct json_parser){ .handler = handler, .self = self };
	parser->handle = yajl_alloc(&callbacks, NULL, parser);
	yajl_config(parser->handle, yajl_dont_validate_strings, 1);
	arena_defer(arena, free_handle, parser->handle);
	return parser;
}

static bool check(struct json_parser *parser, yajl_status status)
{
	if (status == yajl_status_error) {
		unsigned char *message = yajl_get_error(parser->handle, 0, NULL, 0);
		error_invalid(parser->err, "malformed JSON: %.*s",
			      STR_ARG(str_trim(str_of((char *)message))));
		yajl_free_error(parser->handle, message);
	}
	return status == yajl_status_ok;
}

bool json_feed(struct json_parser *parser, struct str bytes, struct error *err)
{
	parser->err = err;
	parser->unreported += bytes.size;
	return check(parser, yajl_parse(parser->handle, (const unsigned char *)bytes.data, bytes.size)) &&
	       (parser->unreported <= LIMIT_VALUE || refuse_value(err));
}

bool json_finish(struct json_parser *parser, struct error *err)
{
	parser->err = err;
	return check(parser, yajl_complete_parse(parser->handle));
}

struct builder {
	struct arena *arena;
	struct tree *open[TREE_DEPTH_LIMIT + 1];
	struct str key;
	size_t values;
};

static bool build(void *self, enum json_event event, size_t depth, struct str text, struct error *err)
{
	static const enum tree_type types[] = {
		[JSON_OPEN_MAP] = TREE_MAP,
		[JSON_OPEN_LIST] = TREE_LIST,
		[JSON_STRING] = TREE_STRING,
		[JSON_LITERAL] = TREE_LITERAL,
	};
	struct builder *builder = self;
	if (event == JSON_KEY)
		builder->key = str_copy(builder->arena, text);
	if (event == JSON_KEY || event == JSON_CLOSE)
		return true;
	if (++builder->values > TREE_VALUE_LIMIT)
		return error_invalid(err, "JSON has more values than the limit of %d", TREE_VALUE_LIMIT);
	bool is_null = event == JSON_LITERAL && str_equal(text, STR("null"));
	struct tree *tree = tree_add(builder->arena, depth ? builder->open[depth - 1] : NULL, NULL,
				     is_null ? TREE_NULL : types[event]);
	tree->key = builder->key;
	tree->text = is_null ? STR("") : str_copy(builder->arena, text);
	builder->key = STR("");
	builder->open[depth] = tree;
	return true;
}

bool json_parse(struct tree **out, struct arena *arena, struct str text, struct error *err)
{
	struct builder builder = { .arena = arena };
	struct json_parser *parser = json_parser_new(arena, build, &builder);
	if (!json_feed(parser, text, err) || !json_finish(parser, err))
		return false;
	*out = builder.open[0];
	return true;
}

static void print(void *out, const char *text, size_t size)
{
	buf_add(out, str_from(text, size));
}

static bool is_ascii(char c)
{
	return !(c & 0x80);
}

static bool is_wide(char c)
{
	return !is_ascii(c);
}

/* yajl's own test of UTF-8 lets surrogates and overlong forms through. */
static void generate_string(yajl_gen generator, struct str text)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct buf clean = { .arena = &scratch };
	while (text.size) {
		buf_add(&clean, str_eat_while(&text, is_ascii));
		buf_add_printable(&clean, str_eat_while(&text, is_wide));
	}
	yajl_gen_string(generator, (const unsigned char *)buf_str(&clean).data, clean.count);
}

static void generate(yajl_gen generator, const struct tree *tree)
{
	bool is_map = tree->type == TREE_MAP;
	if (tree->type == TREE_NULL) {
		yajl_gen_null(generator);
	} else if (tree->type == TREE_STRING) {
		generate_string(generator, tree->text);
	} else if (tree->type == TREE_LITERAL) {
		yajl_gen_number(generator, tree->text.data, tree->text.size);
	} else {
		(is_map ? yajl_gen_map_open : yajl_gen_array_open)(generator);
		tree_each (child, tree) {
			if (is_map)
				generate_string(generator, child->key);
			generate(generator, child);
		}
		(is_map ? yajl_gen_map_close : yajl_gen_array_close)(generator);
	}
}

void json_format(struct buf *out, const struct tree *tree)
{
	yajl_gen generator = yajl_gen_alloc(NULL);
	yajl_gen_config(generator, yajl_gen_beautify, 1);
	yajl_gen_config(generator, yajl_gen_indent_string, "  ");
	yajl_gen_config(generator, yajl_gen_print_callback, print, out);
	generate(generator, tree);
	yajl_gen_free(generator);
}
