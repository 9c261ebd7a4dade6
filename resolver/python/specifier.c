#include "python/specifier.h"

/* Longer spellings come before those that they start with. */
static const struct str spellings[] = {
	[COMPARE_ARBITRARY] = STR_INIT("==="), [COMPARE_EQUAL] = STR_INIT("=="),
	[COMPARE_NOT_EQUAL] = STR_INIT("!="),  [COMPARE_COMPATIBLE] = STR_INIT("~="),
	[COMPARE_AT_MOST] = STR_INIT("<="),    [COMPARE_AT_LEAST] = STR_INIT(">="),
	[COMPARE_LESS] = STR_INIT("<"),        [COMPARE_GREATER] = STR_INIT(">"),
};

bool comparison_eat(enum comparison *out, struct str *text)
{
	for (*out = 0; *out < COUNT_OF(spellings); ++*out)
		if (str_eat(text, spellings[*out]))
			return true;
	return false;
}

static bool is_operand_char(char c)
{
	return !char_is_space(c) && c != ',' && c != '<' && c != '>' && c != '=';
}

static bool is_arbitrary_char(char c)
{
	return c > ' ' && c < 0x7f && c != ',' && c != ';' && c != ')';
}

static bool is_release_char(char c)
{
	return char_is_digit(c) || c == '.' || c == '!';
}

static void set_bounds(struct clause *clause, struct arena *arena)
{
	struct version version = clause->version;
	clause->low = STR("");
	clause->high = STR("\xff");
	switch (clause->comparison) {
	case COMPARE_EQUAL:
	case COMPARE_NOT_EQUAL:
	case COMPARE_ARBITRARY:
		clause->low =
			clause->wildcard ? version_edge(arena, version, EDGE_BEFORE_PREFIX) : version.key;
		if (clause->wildcard)
			clause->high = version_edge(arena, version, EDGE_AFTER_PREFIX);
		else
			clause->high = version_edge(
				arena, version, version_local(version).size ? EDGE_AFTER : EDGE_AFTER_LOCALS);
		break;
	case COMPARE_COMPATIBLE:
		clause->low = version.key;
		clause->high = version_edge(arena, version, EDGE_AFTER_COMPATIBLE);
		break;
	case COMPARE_AT_MOST:
		clause->high = version_edge(arena, version, EDGE_AFTER_LOCALS);
		break;
	case COMPARE_AT_LEAST:
		clause->low = version.key;
		break;
	case COMPARE_LESS:
		clause->high = version_edge(arena, version, EDGE_BEFORE_PRES);
		break;
	case COMPARE_GREATER:
		clause->low = version_edge(arena, version, EDGE_AFTER_POSTS);
		break;
	}
}

/* Removes the usual mistakes: quotes, a trailing dot, `1.0*`, and `.*` or `+local` in an order. */
static struct str repair(struct clause *clause, struct str operand, bool is_equality)
{
	while (str_eat(&operand, STR("'")) || str_eat(&operand, STR("\"")) ||
	       str_eat_suffix(&operand, STR("'")) || str_eat_suffix(&operand, STR("\"")))
		;
	while (str_eat_suffix(&operand, STR(".*")) || str_eat_suffix(&operand, STR("*")))
		clause->wildcard = true;
	str_eat_suffix(&operand, STR("."));
	if (!is_equality) {
		clause->wildcard = false;
		str_cut(&operand, NULL, operand, '+');
	}
	return operand;
}

static const char *misuse(const struct clause *clause, bool is_equality)
{
	struct str suffixes = clause->version.text, release = str_eat_while(&suffixes, is_release_char);
	if (suffixes.size)
		str_eat_suffix(&release, STR("."));
	if (clause->wildcard && !is_equality)
		return "`.*` goes only with `==` and `!=`";
	if (clause->wildcard && suffixes.size)
		return "`.*` can follow only release numbers";
	if (!is_equality && version_local(clause->version).size)
		return "a local version goes only with `==` and `!=`";
	if (clause->comparison == COMPARE_COMPATIBLE && !str_contains(release, STR(".")))
		return "`~=` needs at least two release numbers";
	return NULL;
}

static bool read_operand(struct clause *clause, struct arena *arena, struct str text, struct str operand,
			 enum strictness strictness, struct error *err)
{
	bool is_equality = clause->comparison <= COMPARE_NOT_EQUAL;
	if (clause->comparison == COMPARE_ARBITRARY) {
		if (!version_parse(&clause->version, arena, operand, NULL))
			clause->version.key = STR("");
		clause->version.text = operand;
		return true;
	}
	clause->wildcard = str_eat_suffix(&operand, STR(".*"));
	if (strictness == PARSE_PUBLISHED)
		operand = repair(clause, operand, is_equality);
	struct error cause;
	if (!version_parse(&clause->version, arena, operand, &cause))
		return error_syntax(err, text, operand, "%s", cause.text);
	const char *problem = misuse(clause, is_equality);
	if (problem)
		return error_syntax(err, text, operand, "%s", problem);
	set_bounds(clause, arena);
	return true;
}

bool specifier_parse(struct specifier *out, struct arena *arena, struct str text, enum strictness strictness,
		     struct error *err)
{
	*out = (struct specifier){ 0 };
	for (struct str rest = str_trim(text); rest.size; rest = str_trim(rest)) {
		struct clause clause = { 0 };
		if (str_eat(&rest, STR(",")))
			continue;
		if (!comparison_eat(&clause.comparison, &rest))
			return error_syntax(err, text, rest, "expected a comparison such as `==` or `>=`");
		str_eat_while(&rest, char_is_space);
		struct str operand = str_eat_while(
			&rest, clause.comparison == COMPARE_ARBITRARY ? is_arbitrary_char : is_operand_char);
		if (!operand.size)
			return error_syntax(err, text, rest, "expected a version");
		if (!read_operand(&clause, arena, text, operand, strictness, err))
			return false;
		vec_push(arena, out, clause);
		str_eat_while(&rest, char_is_space);
		if (rest.size && !str_eat(&rest, STR(",")) && strictness == PARSE_STRICT)
			return error_syntax(err, text, rest, "expected `,` or the end of the versions");
	}
	return true;
}

bool clause_contains(const struct clause *clause, struct version version)
{
	if (clause->comparison == COMPARE_ARBITRARY)
		return str_equal_nocase(clause->version.text, version.text);
	bool within =
		str_compare(clause->low, version.key) <= 0 && str_compare(version.key, clause->high) < 0;
	return within != (clause->comparison == COMPARE_NOT_EQUAL);
}

bool specifier_contains(struct specifier specifier, struct version version)
{
	vec_each (clause, specifier)
		if (!clause_contains(clause, version))
			return false;
	return true;
}

const struct clause *specifier_pin(struct specifier specifier)
{
	vec_each (clause, specifier)
		if (clause->comparison <= COMPARE_EQUAL && !clause->wildcard)
			return clause;
	return NULL;
}

bool specifier_is_capped(struct specifier specifier)
{
	vec_each (clause, specifier)
		if (clause->comparison != COMPARE_NOT_EQUAL && clause->comparison != COMPARE_AT_LEAST &&
		    clause->comparison != COMPARE_GREATER)
			return true;
	return false;
}

void specifier_format(struct buf *out, struct specifier specifier)
{
	vec_each (clause, specifier) {
		if (clause != specifier.items)
			buf_add_char(out, ',');
		buf_add(out, spellings[clause->comparison]);
		buf_add(out, clause->version.text);
		if (clause->wildcard)
			buf_add(out, STR(".*"));
	}
}
