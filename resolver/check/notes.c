#include "check/notes.h"

static bool is_word_char(char c)
{
	return char_is_alnum(c) || c == '_';
}

static bool is_value_char(char c)
{
	return char_is_alnum(c) || c == '.' || c == '+';
}

static bool is_filler(char c)
{
	return c == ' ' || c == '\t' || c == '"' || c == '\'';
}

static struct str value_in(struct str text, struct str key)
{
	for (size_t at; (at = str_find(text, key)) != SIZE_MAX;) {
		bool starts_word = !at || !is_word_char(text.data[at - 1]);
		struct str rest = text = str_skip(text, at + key.size), line, assigned;
		if (!starts_word || (rest.size && is_word_char(rest.data[0])))
			continue;
		bool is_quoted = str_eat(&rest, STR("\""));
		str_eat_while(&rest, is_filler);
		str_cut(&line, NULL, rest, '\n');
		if (!str_eat(&line, STR("=")) && !str_eat(&line, STR(":")))
			continue;
		if (!is_quoted && rest.data[0] == ':' && str_cut(NULL, &assigned, line, '='))
			line = assigned;
		str_eat_while(&line, is_filler);
		struct str value = str_eat_while(&line, is_value_char);
		if (value.size && char_is_digit(value.data[0]))
			return value;
	}
	return STR("");
}

struct str notes_value(const struct facts *facts, struct str key, struct str *where)
{
	vec_each (note, facts->notes) {
		struct str value = value_in(note->text, key);
		if (value.size && where)
			*where = note->path;
		if (value.size)
			return value;
	}
	return STR("");
}

static bool is_number_char(char c)
{
	return char_is_digit(c) || c == '.';
}

struct str label_number(struct str label, struct str word)
{
	for (size_t at; (at = str_find(label, word)) != SIZE_MAX;) {
		label = str_skip(label, at + word.size);
		struct str rest = label;
		if (rest.size > 1 && (rest.data[0] == '_' || rest.data[0] == '-' || rest.data[0] == '.'))
			rest = str_skip(rest, 1);
		struct str number = str_eat_while(&rest, is_number_char);
		str_eat_suffix(&number, STR("."));
		if (number.size > 1 && char_is_digit(number.data[0]))
			return number;
	}
	return STR("");
}
