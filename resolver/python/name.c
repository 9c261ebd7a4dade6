#include "python/name.h"

bool name_is_char(char c)
{
	return char_is_alnum(c) || c == '-' || c == '_' || c == '.';
}

static bool is_normal(struct str text)
{
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];
		if (c == '_' || c == '.' || c != char_lower(c) || (c == '-' && i && text.data[i - 1] == '-'))
			return false;
	}
	return true;
}

struct name name_normalize(struct arena *arena, struct str text)
{
	if (is_normal(text))
		return (struct name){ text };
	char *normal = arena_alloc_raw(arena, text.size);
	size_t size = 0;
	for (size_t i = 0; i < text.size; i++) {
		char c = char_lower(text.data[i]);
		if (c != '-' && c != '_' && c != '.')
			normal[size++] = c;
		else if (!size || normal[size - 1] != '-')
			normal[size++] = '-';
	}
	return (struct name){ str_from(normal, size) };
}

bool name_parse(struct name *out, struct arena *arena, struct str text, struct error *err)
{
	struct str rest = text;
	str_eat_while(&rest, name_is_char);
	if (!text.size || rest.size || !char_is_alnum(text.data[0]) ||
	    !char_is_alnum(text.data[text.size - 1]))
		return error_invalid(err, "`%.*s` is not a valid name", STR_ARG(text));
	*out = name_normalize(arena, text);
	return true;
}

bool names_contain(struct names names, struct name name)
{
	vec_each (other, names)
		if (name_equal(*other, name))
			return true;
	return false;
}
