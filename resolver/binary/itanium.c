/* The Itanium C++ ABI, section 5.1, as GCC and Clang mangle names. */
#include "binary/mangling.h"

static bool is_number(char c)
{
	return char_is_digit(c) || c == 'n';
}

static bool is_sequence_id(char c)
{
	return char_is_digit(c) || (c >= 'A' && c <= 'Z');
}

static bool is_qualifier(char c)
{
	return c == 'K' || c == 'V' || c == 'r' || c == 'R' || c == 'O';
}

static bool is_type_prefix(char c)
{
	return c == 'P' || c == 'K';
}

static char first_of(struct str text)
{
	return *(text.size ? text.data : "");
}

/* A length and that many characters. One that is cut short ends the text. */
static bool eat_identifier(struct str *out, struct str *text)
{
	uint64_t size;
	bool fits = str_to_u64(&size, str_eat_while(text, char_is_digit)) && size <= text->size;
	*out = str_slice(*text, 0, fits ? size : 0);
	*text = str_skip(*text, fits ? size : text->size);
	return fits;
}

/* Takes one code, identifier, substitution or literal, so that no digit is mistaken for a length. */
static struct str eat_token(struct str *text)
{
	struct str start = *text, identifier;
	char code = first_of(*text);
	if (char_is_digit(code)) {
		eat_identifier(&identifier, text);
		return str_slice(start, 0, start.size - text->size);
	}
	*text = str_skip(*text, 1);
	struct str after = *text;
	if (code == 'S' || code == 'T' || code == 'A') {
		str_eat_while(&after, code == 'S' ? is_sequence_id : char_is_digit);
		*text = str_eat(&after, STR("_")) ? after : str_skip(*text, code == 'S');
	} else if (code == 'C' || code == 'D') {
		*text = str_skip(*text, char_is_digit(first_of(after)) || code == 'D');
	} else if (code == 'E' || code == '_' || (code >= 'a' && code <= 'z')) {
		/* A literal's value follows its type, and ends with `E`. */
		if (str_eat_while(&after, is_number).size && first_of(after) == 'E' &&
		    char_is_digit(after.data[-1]))
			*text = after;
	}
	return str_slice(start, 0, start.size - text->size);
}

static void skip_arguments(struct str *text)
{
	for (size_t depth = 1; depth && text->size;) {
		char code = *eat_token(text).data;
		depth += code == 'I' || code == 'N' || code == 'L' || code == 'J' || code == 'X' ||
			 code == 'F' || code == 'Z';
		depth -= code == 'E';
	}
}

/* Steps over what makes a vtable, a thunk, a guard or a local of a name. True if a type follows. */
static bool skip_special(struct str *text)
{
	bool is_type = false;
	for (;;) {
		if (str_eat(text, STR("TV")) || str_eat(text, STR("TI")) || str_eat(text, STR("TS")) ||
		    str_eat(text, STR("TT")) || str_eat(text, STR("TC"))) {
			is_type = true;
			str_eat_while(text, is_type_prefix);
		} else if (str_eat(text, STR("Th")) || str_eat(text, STR("Tv")) ||
			   str_eat(text, STR("Tch"))) {
			while (str_eat_while(text, is_number).size && str_eat(text, STR("_")))
				str_eat(text, STR("h"));
		} else if (!str_eat(text, STR("GV")) && !str_eat(text, STR("GR")) &&
			   !str_eat(text, STR("TH")) && !str_eat(text, STR("TW")) &&
			   !str_eat(text, STR("Z")) && !str_eat(text, STR("L"))) {
			return is_type;
		}
	}
}

static void add_part(struct symbol_path *path, struct str part)
{
	if (path->count < SYMBOL_MOST_SCOPES)
		path->parts[path->count++] = part;
}

static void read_scopes(struct symbol_path *path, struct str text, bool is_nested, bool outermost_only)
{
	while (text.size && !(outermost_only && path->count)) {
		struct str part;
		if (char_is_digit(*text.data)) {
			if (!eat_identifier(&part, &text))
				return;
			add_part(path, part);
			if (!is_nested)
				break;
		} else if (str_eat(&text, STR("B"))) {
			eat_identifier(&part, &text);
		} else if (str_eat(&text, STR("I"))) {
			skip_arguments(&text);
		} else if (*text.data != 'L' && *text.data != 'S') {
			path->is_whole = true;
			return;
		} else {
			eat_token(&text);
		}
	}
	path->is_whole = !is_nested && path->count;
}

struct symbol_path itanium_path(bool *is_nested, struct str name, bool outermost_only)
{
	struct symbol_path path;
	path.count = 0;
	path.is_whole = false;
	name = str_skip(name, strlen("_Z"));
	bool is_type = skip_special(&name), has_scopes = str_eat(&name, STR("N"));
	if (has_scopes)
		str_eat_while(&name, is_qualifier);
	bool is_standard = name.size > 1 && name.data[0] == 'S' && name.data[1] >= 'a';
	if (is_standard) {
		add_part(&path, STR("std"));
		name = str_skip(name, 2);
	}
	*is_nested = is_type || has_scopes || is_standard;
	read_scopes(&path, name, has_scopes, outermost_only);
	return path;
}

enum string_abi itanium_string_abi(struct str name)
{
	if (str_contains(name, STR("cxx11")))
		return str_contains(name, STR("7__cxx11")) || str_contains(name, STR("B5cxx11")) ?
			       STRING_ABI_CXX11 :
			       STRING_ABI_NONE;
	if (!str_contains(name, STR("Ss")))
		return STRING_ABI_NONE;
	for (name = str_skip(name, strlen("_Z")); name.size;)
		if (str_equal(eat_token(&name), STR("Ss")))
			return STRING_ABI_OLD;
	return STRING_ABI_NONE;
}
