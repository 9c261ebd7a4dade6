/*
 * marker = all { "or" all }      all = item { "and" item }
 * item   = "(" marker ")" | operand comparison operand
 */
#include "python/marker.h"

#include "python/specifier.h"

enum { NESTING_LIMIT = 64 };

const struct str marker_variable_names[MARKER_VARIABLES] = {
	STR_INIT("implementation_name"),
	STR_INIT("implementation_version"),
	STR_INIT("os_name"),
	STR_INIT("platform_machine"),
	STR_INIT("platform_python_implementation"),
	STR_INIT("platform_release"),
	STR_INIT("platform_system"),
	STR_INIT("platform_version"),
	STR_INIT("python_full_version"),
	STR_INIT("python_version"),
	STR_INIT("sys_platform"),
};

enum { OPERAND_EXTRA = MARKER_VARIABLES, OPERAND_TEXT, OPERAND_SET };

struct operand {
	int variable;
	struct str text;
};

struct marker {
	enum { MARKER_ANY, MARKER_ALL, MARKER_COMPARE, MARKER_IN, MARKER_NOT_IN } kind;
	const struct marker *first, *next;
	struct operand left, right;
	enum comparison comparison;
	struct str spelling; /* of the comparison */
};

struct parser {
	struct arena *arena;
	struct str text, rest;
	struct error *err;
	const struct strs *groups; /* NULL outside a lock */
};

static bool fail(const struct parser *parser, const char *problem)
{
	return error_syntax(parser->err, parser->text, parser->rest, "%s", problem);
}

static bool is_word_char(char c)
{
	return char_is_alnum(c) || c == '_' || c == '.';
}

static bool eat_word(struct parser *parser, struct str word)
{
	str_eat_while(&parser->rest, char_is_space);
	struct str rest = parser->rest;
	if (!str_eat(&rest, word) || (rest.size && is_word_char(rest.data[0])))
		return false;
	parser->rest = rest;
	return true;
}

/* A set is its names between commas, so that `in` works as it does on text. */
static bool take_set(struct operand *out, const struct parser *parser, struct str word)
{
	bool is_groups = str_equal(word, STR("dependency_groups"));
	if (!parser->groups || !(is_groups || str_equal(word, STR("extras"))))
		return false;
	struct str names = is_groups ? strs_join(parser->arena, *parser->groups, STR(",")) : STR("");
	*out = (struct operand){ OPERAND_SET,
				 str_format(parser->arena, ",%.*s,",
					    STR_ARG(name_normalize(parser->arena, names).text)) };
	return true;
}

static bool take_member(struct marker *marker, const struct parser *parser)
{
	if (marker->left.variable != OPERAND_TEXT || marker->kind == MARKER_COMPARE)
		return fail(parser, "a set is tested as in `'name' in extras`");
	marker->left.text = str_format(parser->arena, ",%.*s,",
				       STR_ARG(name_normalize(parser->arena, marker->left.text).text));
	return true;
}

static bool read_operand(struct operand *out, struct parser *parser)
{
	static const struct operand others[] = {
		{ OPERAND_EXTRA, STR_INIT("extra") },
		/* The spellings of PEP 345 and of old setuptools. */
		{ MARKER_OS_NAME, STR_INIT("os.name") },
		{ MARKER_SYS_PLATFORM, STR_INIT("sys.platform") },
		{ MARKER_PLATFORM_VERSION, STR_INIT("platform.version") },
		{ MARKER_PLATFORM_MACHINE, STR_INIT("platform.machine") },
		{ MARKER_PLATFORM_PYTHON_IMPLEMENTATION, STR_INIT("platform.python_implementation") },
		{ MARKER_PLATFORM_PYTHON_IMPLEMENTATION, STR_INIT("python_implementation") },
	};
	str_eat_while(&parser->rest, char_is_space);
	struct str rest = parser->rest;
	if (str_eat(&rest, STR("'")) || str_eat(&rest, STR("\""))) {
		out->variable = OPERAND_TEXT;
		if (!str_cut(&out->text, &rest, rest, parser->rest.data[0]))
			return fail(parser, "this quote is never closed");
		parser->rest = rest;
		return true;
	}
	struct str word = str_eat_while(&rest, is_word_char);
	out->variable = -1;
	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (str_equal(word, others[i].text))
			out->variable = others[i].variable;
	for (int i = 0; i < MARKER_VARIABLES && out->variable < 0; i++)
		if (str_equal(word, marker_variable_names[i]))
			out->variable = i;
	if (out->variable < 0 && !take_set(out, parser, word))
		return fail(parser, "expected a quoted value or a marker name such as `python_version`");
	parser->rest = rest;
	return true;
}

static bool read_comparison(struct marker *marker, struct parser *parser)
{
	if (!read_operand(&marker->left, parser))
		return false;
	str_eat_while(&parser->rest, char_is_space);
	struct str start = parser->rest;
	if (comparison_eat(&marker->comparison, &parser->rest))
		marker->kind = MARKER_COMPARE;
	else if (eat_word(parser, STR("in")))
		marker->kind = MARKER_IN;
	else if (eat_word(parser, STR("not")) && eat_word(parser, STR("in")))
		marker->kind = MARKER_NOT_IN;
	else
		return fail(parser, "expected a comparison such as `==`, `<` or `in`");
	marker->spelling = str_slice(start, 0, start.size - parser->rest.size);
	if (!read_operand(&marker->right, parser))
		return false;
	if (marker->left.variable == OPERAND_SET || marker->right.variable == OPERAND_SET)
		return take_member(marker, parser);
	if (marker->left.variable == OPERAND_EXTRA)
		marker->right.text = name_normalize(parser->arena, marker->right.text).text;
	if (marker->right.variable == OPERAND_EXTRA)
		marker->left.text = name_normalize(parser->arena, marker->left.text).text;
	return true;
}

static struct marker *read_list(struct parser *parser, bool is_any, size_t depth);

static struct marker *read_item(struct parser *parser, size_t depth)
{
	str_eat_while(&parser->rest, char_is_space);
	if (!str_eat(&parser->rest, STR("("))) {
		struct marker *marker = arena_new(parser->arena, struct marker);
		return read_comparison(marker, parser) ? marker : NULL;
	}
	if (depth == NESTING_LIMIT) {
		fail(parser, "a marker is nested deeper than the limit of 64");
		return NULL;
	}
	struct marker *inner = read_list(parser, true, depth + 1);
	return inner && (str_eat(&parser->rest, STR(")")) || fail(parser, "expected `)`")) ? inner : NULL;
}

static struct marker *read_list(struct parser *parser, bool is_any, size_t depth)
{
	struct marker *first = NULL, *last = NULL;
	do {
		struct marker *item = is_any ? read_list(parser, false, depth) : read_item(parser, depth);
		if (!item)
			return NULL;
		if (last)
			last->next = item;
		else
			first = item;
		last = item;
	} while (eat_word(parser, is_any ? STR("or") : STR("and")));
	if (first == last)
		return first;
	struct marker *list = arena_new(parser->arena, struct marker);
	*list = (struct marker){ .kind = is_any ? MARKER_ANY : MARKER_ALL, .first = first };
	return list;
}

bool marker_parse(const struct marker **out, struct arena *arena, struct str text, struct error *err)
{
	return marker_parse_in_lock(out, arena, text, NULL, err);
}

bool marker_parse_in_lock(const struct marker **out, struct arena *arena, struct str text,
			  const struct strs *groups, struct error *err)
{
	struct parser parser = { arena, text, text, err, groups };
	*out = read_list(&parser, true, 0);
	return *out && (!parser.rest.size || fail(&parser, "expected `and`, `or` or the end of the marker"));
}

static bool holds_version(int variable)
{
	return variable == MARKER_PYTHON_VERSION || variable == MARKER_PYTHON_FULL_VERSION ||
	       variable == MARKER_IMPLEMENTATION_VERSION || variable == MARKER_PLATFORM_RELEASE;
}

static bool compare(const struct marker *marker, struct str left, struct str right)
{
	if (marker->comparison == COMPARE_ARBITRARY)
		return str_equal_nocase(left, right);
	if (holds_version(marker->left.variable) || holds_version(marker->right.variable)) {
		AUTO(arena_release) struct arena scratch = { 0 };
		struct buf clause = { .arena = &scratch };
		struct specifier specifier;
		struct version version;
		buf_add(&clause, marker->spelling);
		buf_add(&clause, right);
		if (specifier_parse(&specifier, &scratch, buf_str(&clause), PARSE_STRICT, NULL) &&
		    specifier.count == 1)
			return version_parse(&version, &scratch, left, NULL) &&
			       specifier_contains(specifier, version);
	}
	/* The dependency specifiers standard gives text no order: `<=` and `>=` mean `==`. */
	if (marker->comparison == COMPARE_LESS || marker->comparison == COMPARE_GREATER)
		return false;
	return str_equal(left, right) != (marker->comparison == COMPARE_NOT_EQUAL);
}

static struct str value_of(struct operand operand, const struct marker_environment *environment,
			   struct name extra)
{
	if (operand.variable < MARKER_VARIABLES)
		return environment->values[operand.variable];
	return operand.variable == OPERAND_EXTRA ? extra.text : operand.text;
}

bool marker_holds(const struct marker *marker, const struct marker_environment *environment,
		  struct name extra)
{
	if (!marker)
		return true;
	if (marker->first) {
		bool decisive = marker->kind == MARKER_ANY;
		for (const struct marker *item = marker->first; item; item = item->next)
			if (marker_holds(item, environment, extra) == decisive)
				return decisive;
		return !decisive;
	}
	struct str left = value_of(marker->left, environment, extra);
	struct str right = value_of(marker->right, environment, extra);
	if (marker->kind == MARKER_COMPARE)
		return compare(marker, left, right);
	return str_contains(right, left) == (marker->kind == MARKER_IN);
}

void marker_extras(struct names *out, struct arena *arena, const struct marker *marker)
{
	if (!marker)
		return;
	for (const struct marker *item = marker->first; item; item = item->next)
		marker_extras(out, arena, item);
	struct name extra = { marker->left.variable == OPERAND_EXTRA ? marker->right.text :
								       marker->left.text };
	if ((marker->left.variable == OPERAND_EXTRA || marker->right.variable == OPERAND_EXTRA) &&
	    !names_contain(*out, extra))
		vec_push(arena, out, extra);
}

const struct marker *marker_both(struct arena *arena, const struct marker *a, const struct marker *b)
{
	if (!a || !b)
		return a ? a : b;
	struct marker *made = arena_array(arena, struct marker, 3);
	made[0] = (struct marker){ .kind = MARKER_ALL, .first = &made[1] };
	made[1] = *a;
	made[1].next = &made[2];
	made[2] = *b;
	made[2].next = NULL;
	return made;
}

bool marker_choose_extra(const struct marker **out, struct arena *arena, const struct marker *marker,
			 struct name extra)
{
	static const struct marker_environment nowhere;
	*out = NULL;
	if (!marker)
		return true;
	if (!marker->first) {
		*out = marker;
		if (marker->left.variable != OPERAND_EXTRA && marker->right.variable != OPERAND_EXTRA)
			return true;
		if (MIN(marker->left.variable, marker->right.variable) >= MARKER_VARIABLES) {
			*out = NULL;
			return marker_holds(marker, &nowhere, extra);
		}
		/* It is compared with a variable, which only the target can decide. */
		struct marker *copy = arena_new(arena, struct marker);
		*copy = *marker;
		*(marker->left.variable == OPERAND_EXTRA ? &copy->left : &copy->right) =
			(struct operand){ OPERAND_TEXT, extra.text };
		*out = copy;
		return true;
	}
	bool is_any = marker->kind == MARKER_ANY;
	struct marker *list = arena_new(arena, struct marker);
	list->kind = marker->kind;
	const struct marker **link = &list->first;
	for (const struct marker *item = marker->first, *left; item; item = item->next) {
		bool may_hold = marker_choose_extra(&left, arena, item, extra);
		if (!left && may_hold == is_any)
			return is_any;
		if (!left)
			continue;
		struct marker *copy = arena_new(arena, struct marker);
		*copy = *left;
		copy->next = NULL;
		*link = copy;
		link = &copy->next;
	}
	*out = list->first ? list : NULL;
	return list->first || !is_any;
}
