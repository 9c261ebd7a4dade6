/* requirement = name [ "[" extras "]" ] ( "@" address | [ "(" ] specifier [ ")" ] ) [ ";" marker ] */
#include "python/requirement.h"

/* Turns a column within `part` into one within `text`. */
static bool shift_column(struct error *err, struct str text, struct str part)
{
	if (err)
		err->column += (size_t)(part.data - text.data);
	return false;
}

static bool eat_name(struct name *out, struct arena *arena, struct str text, struct str *rest,
		     const char *what, struct error *err)
{
	str_eat_while(rest, char_is_space);
	struct str word = str_eat_while(rest, name_is_char);
	str_eat_while(rest, char_is_space);
	return name_parse(out, arena, word, NULL) ||
	       error_syntax(err, text, word, "expected %s, which starts and ends with a letter or digit",
			    what);
}

static bool eat_extras(struct names *out, struct arena *arena, struct str text, struct str *rest,
		       struct error *err)
{
	str_eat_while(rest, char_is_space);
	if (str_eat(rest, STR("]")))
		return true;
	do {
		struct name extra;
		if (!eat_name(&extra, arena, text, rest, "the name of an extra", err))
			return false;
		if (!names_contain(*out, extra))
			vec_push(arena, out, extra);
	} while (str_eat(rest, STR(",")));
	return str_eat(rest, STR("]")) || error_syntax(err, text, *rest, "expected `,` or `]`");
}

static bool eat_address(struct requirement *out, struct str text, struct str *rest,
			enum strictness strictness, struct error *err)
{
	if (!str_next_word(&out->url, rest))
		return error_syntax(err, text, *rest, "expected an address after `@`");
	/* A `;` can be part of an address, but setuptools wrote markers with no space before it. */
	if (strictness == PARSE_PUBLISHED && str_trim(*rest).size &&
	    !str_starts_with(str_trim(*rest), STR(";")) && str_eat_suffix(&out->url, STR(";")))
		*rest = str_from(rest->data - 1, rest->size + 1);
	*rest = str_trim(*rest);
	return true;
}

static bool eat_specifier(struct requirement *out, struct arena *arena, struct str text, struct str *rest,
			  enum strictness strictness, struct error *err)
{
	struct str clauses;
	str_cut(&clauses, NULL, *rest, ';');
	*rest = str_skip(*rest, clauses.size);
	clauses = str_trim(clauses);
	if (str_eat(&clauses, STR("(")) && !str_eat_suffix(&clauses, STR(")")))
		return error_syntax(err, text, *rest, "expected `)`");
	clauses = str_trim(clauses);
	if (strictness == PARSE_STRICT && str_starts_with(clauses, STR(",")))
		return error_syntax(err, text, clauses, "expected a comparison such as `==` or `>=`");
	return specifier_parse(&out->specifier, arena, clauses, strictness, err) ||
	       shift_column(err, text, clauses);
}

bool requirement_parse(struct requirement *out, struct arena *arena, struct str text,
		       enum strictness strictness, struct error *err)
{
	*out = (struct requirement){ 0 };
	struct str rest = text;
	if (!eat_name(&out->name, arena, text, &rest, "a package name", err) ||
	    (str_eat(&rest, STR("[")) && !eat_extras(&out->extras, arena, text, &rest, err)))
		return false;
	rest = str_trim(rest);
	if (str_eat(&rest, STR("@")) ? !eat_address(out, text, &rest, strictness, err) :
				       !eat_specifier(out, arena, text, &rest, strictness, err))
		return false;
	if (!rest.size)
		return true;
	if (!str_eat(&rest, STR(";")))
		return error_syntax(err, text, rest, "expected `;` or the end of the requirement");
	out->marker_text = str_trim(rest);
	return marker_parse(&out->marker, arena, out->marker_text, err) ||
	       shift_column(err, text, out->marker_text);
}

struct str requirement_format(struct arena *arena, const struct requirement *requirement)
{
	struct buf text = { .arena = arena };
	buf_add(&text, requirement->name.text);
	vec_each (extra, requirement->extras) {
		buf_add_char(&text, extra == requirement->extras.items ? '[' : ',');
		buf_add(&text, extra->text);
	}
	if (requirement->extras.count)
		buf_add_char(&text, ']');
	specifier_format(&text, requirement->specifier);
	return buf_str(&text);
}
