/*
 * The qualified name in a symbol of Microsoft's compiler: `?name@inner@outer@@`, then the type.
 * A digit stands for an earlier part, and `?$name@arguments@` for a template.
 */
#include "binary/mangling.h"

enum { MOST_DEPTH = 32, MOST_REFERENCES = 10 };

struct scopes {
	struct str text;
	struct str seen[MOST_REFERENCES];
	size_t seen_count, depth;
};

static bool read_name(struct symbol_path *path, struct scopes *in);
static bool skip_type(struct scopes *in);

static char take(struct scopes *in)
{
	char code = *(in->text.size ? in->text.data : "");
	in->text = str_skip(in->text, 1);
	return code;
}

static bool eat(struct scopes *in, const char *prefix)
{
	return str_eat(&in->text, str_of(prefix));
}

static bool skip_number(struct scopes *in)
{
	eat(in, "?");
	return char_is_digit(take(in)) || str_cut(NULL, &in->text, in->text, '@');
}

/* A calling convention, a result, and parameters up to `@` or `Z`, or `X` for none. */
static bool skip_function(struct scopes *in)
{
	take(in);
	if (!eat(in, "@") && !skip_type(in))
		return false;
	if (!eat(in, "X"))
		while (!eat(in, "@") && !eat(in, "Z"))
			if (!skip_type(in))
				return false;
	return eat(in, "Z") || eat(in, "_E");
}

static bool skip_pointee(struct scopes *in)
{
	if (eat(in, "6"))
		return skip_function(in);
	eat(in, "E");
	eat(in, "I");
	char qualifier = take(in);
	return qualifier >= 'A' && qualifier <= 'D' && skip_type(in);
}

static bool skip_type_code(struct scopes *in)
{
	struct symbol_path ignored = { 0 };
	if (eat(in, "$$V") || eat(in, "$$Z") || eat(in, "$$T") || eat(in, "$S"))
		return true;
	if (eat(in, "$$A") || eat(in, "$$Q") || eat(in, "$$C") || eat(in, "?"))
		return skip_pointee(in);
	if (eat(in, "$0"))
		return skip_number(in);
	if (eat(in, "W4") || eat(in, "T") || eat(in, "U") || eat(in, "V"))
		return read_name(&ignored, in);
	char code = take(in);
	if (code == 'A' || (code >= 'P' && code <= 'S'))
		return skip_pointee(in);
	return code == '_' ? take(in) : char_is_digit(code) || (code >= 'C' && code <= 'O') || code == 'X';
}

static bool skip_type(struct scopes *in)
{
	bool skipped = ++in->depth < MOST_DEPTH && skip_type_code(in);
	in->depth--;
	return skipped;
}

static struct str eat_special(struct scopes *in)
{
	struct str start = in->text;
	if (!eat(in, "?"))
		return STR("");
	if (!eat(in, "__"))
		eat(in, "_");
	take(in);
	return str_slice(start, 1, start.size - in->text.size);
}

/* A template's arguments have references of their own. */
static bool read_template(struct str *out, struct str *special, struct scopes *in)
{
	struct scopes inner = { .text = in->text, .depth = in->depth };
	*out = STR("");
	*special = eat_special(&inner);
	if (!special->size && !str_cut(out, &inner.text, inner.text, '@'))
		return false;
	while (!eat(&inner, "@"))
		if (!skip_type(&inner))
			return false;
	in->text = inner.text;
	return true;
}

static bool read_part(struct str *out, struct scopes *in)
{
	struct str special;
	if (in->text.size && char_is_digit(*in->text.data)) {
		*out = in->seen[take(in) - '0'];
		return true;
	}
	if (eat(in, "?$") ? !read_template(out, &special, in) :
			    (eat(in, "?") && !eat(in, "A")) || !str_cut(out, &in->text, in->text, '@'))
		return false;
	for (size_t i = 0; i < in->seen_count; i++)
		if (str_equal(in->seen[i], *out))
			return true;
	if (in->seen_count < MOST_REFERENCES)
		in->seen[in->seen_count++] = *out;
	return true;
}

static bool read_name(struct symbol_path *path, struct scopes *in)
{
	while (!eat(in, "@"))
		if (path->count == SYMBOL_MOST_SCOPES || !read_part(&path->parts[path->count], in))
			return false;
		else
			path->count++;
	return true;
}

struct symbol_path msvc_path(struct str *special, struct str name)
{
	struct scopes in = { .text = str_skip(name, 1) };
	struct symbol_path path = { 0 };
	*special = STR("");
	if (!eat(&in, "?$"))
		*special = eat_special(&in);
	else if (!read_template(&path.parts[0], special, &in))
		return path;
	path.count = path.parts[0].size > 0;
	path.is_whole = read_name(&path, &in);
	for (size_t i = 0; i < path.count / 2; i++) {
		struct str outer = path.parts[path.count - 1 - i];
		path.parts[path.count - 1 - i] = path.parts[i];
		path.parts[i] = outer;
	}
	return path;
}
