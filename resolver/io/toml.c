#include "io/toml.h"

#include "base/url.h"
#include "io/text.h"
#include "io/toml_walk.h"

/* toml++ looks through all earlier ones for each table that a dot or `[[` makes. */
enum { TABLE_LIMIT = 100000 };

struct parse {
	struct arena *arena;
	struct str name, text;
	struct tree *root;
	size_t dots, values, tables;
	bool failed;
	struct error *err;
};

struct level {
	struct tree *tree;
	size_t depth;
};

static void *fail(struct parse *parse, const struct toml_item *item, struct str problem)
{
	struct str rest = parse->text, line = { 0 };
	for (unsigned i = 0; i < item->line && str_split(&line, &rest, '\n'); i++)
		;
	size_t column = 0;
	for (unsigned characters = 0; column < line.size; column++)
		if ((line.data[column] & 0xc0) != 0x80 && ++characters == item->column)
			break;
	str_eat_suffix(&line, STR("\r"));
	struct buf text = { .arena = parse->arena };
	buf_add_printable(&text, str_lower(parse->arena, str_slice(problem, 0, 1)));
	buf_add_printable(&text, str_skip(problem, 1));
	error_fill(parse->err, ERROR_INVALID, column + 1, "%.*s:%u: %s", STR_ARG(parse->name), item->line,
		   buf_str(&text).data);
	error_add_caret(parse->err, url_mask(parse->arena, line));
	parse->failed = true;
	return NULL;
}

static void *visit(void *self, void *parent, const struct toml_item *item)
{
	static const enum tree_type types[] = { [TOML_STRING] = TREE_STRING,
						[TOML_LITERAL] = TREE_LITERAL,
						[TOML_ARRAY] = TREE_LIST,
						[TOML_TABLE] = TREE_MAP };
	struct parse *parse = self;
	struct level above = parent ? *(struct level *)parent : (struct level){ 0 };
	struct str text = str_from(item->text, item->text_size);
	if (item->kind == TOML_ERROR)
		return fail(parse, item, text);
	if (above.depth > TREE_DEPTH_LIMIT)
		return fail(parse, item, STR("tables are nested deeper than the limit of 64"));
	struct tree *tree = tree_add(parse->arena, above.tree, NULL, types[item->kind]);
	tree->key = str_copy(parse->arena, str_from(item->key, item->key_size));
	tree->text = str_copy(parse->arena, text);
	tree->line = item->line;
	if (!parent)
		parse->root = tree;
	struct level *level = arena_new(parse->arena, struct level);
	*level = (struct level){ tree, above.depth + 1 };
	return level;
}

/*
 * Takes a character outside strings and comments. toml++ builds the whole document first, and
 * recurses once for each part of a dotted key, with no limit on either.
 */
static bool measure(struct parse *parse, struct str rest, unsigned line)
{
	char c = *rest.data;
	if (c == '.' && ++parse->dots > TREE_DEPTH_LIMIT)
		return error_invalid(parse->err, "%.*s:%u: tables are nested deeper than the limit of 64",
				     STR_ARG(parse->name), line);
	parse->tables += (c == '=' || c == ']' ? parse->dots : 0) + str_starts_with(rest, STR("[["));
	if (parse->tables > TABLE_LIMIT)
		return error_invalid(parse->err, "%.*s:%u: there are more tables than the limit of %d",
				     STR_ARG(parse->name), line, TABLE_LIMIT);
	if (c == ',' || c == '=' || c == ']')
		parse->dots = 0;
	if ((c == ',' || c == '=' || c == '.' || c == '[') && ++parse->values > TREE_VALUE_LIMIT)
		return error_invalid(parse->err, "%.*s:%u: there are more values than the limit of %d",
				     STR_ARG(parse->name), line, TREE_VALUE_LIMIT);
	return true;
}

/*
 * An editor may save a comment's accents in a code page, which TOML forbids. Comments mean nothing,
 * so their bytes outside ASCII are blanked; a `#` in a string is none.
 */
static bool prepare(struct parse *parse)
{
	struct str quote = { 0 }, text = parse->text = str_copy(parse->arena, parse->text);
	bool in_comment = false;
	unsigned line = 1;
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];
		if (c == '\n') {
			in_comment = false;
			parse->dots = 0;
			line++;
		} else if (in_comment) {
			if (c & 0x80)
				((char *)text.data)[i] = '?';
		} else if (quote.size && c == '\\' && quote.data[0] == '"') {
			i += i + 1 < text.size && text.data[i + 1] != '\n';
		} else if (quote.size && str_starts_with(str_skip(text, i), quote) &&
			   (quote.size == 1 || !str_starts_with(str_skip(text, i + 1), quote))) {
			i += quote.size - 1;
			quote = STR("");
		} else if (!quote.size && (c == '"' || c == '\'')) {
			bool is_long =
				str_starts_with(str_skip(text, i), c == '"' ? STR("\"\"\"") : STR("'''"));
			quote = str_slice(text, i, i + (is_long ? 3 : 1));
			i += quote.size - 1;
		} else if (!quote.size && !measure(parse, str_skip(text, i), line)) {
			return false;
		} else {
			in_comment = !quote.size && c == '#';
		}
	}
	return true;
}

bool toml_parse(struct tree **out, struct arena *arena, struct str name, struct str bytes, struct error *err)
{
	struct parse parse = { .arena = arena, .name = name, .err = err };
	if (!text_decode(&parse.text, arena, bytes, err))
		return error_wrap(err, "%.*s", STR_ARG(name));
	if (!prepare(&parse))
		return false;
	toml_walk(parse.text.data, parse.text.size, visit, &parse);
	*out = parse.root;
	return !parse.failed;
}
