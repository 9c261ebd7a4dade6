#include "input/line.h"

#include "base/path.h"
#include "base/url.h"

struct line_reader line_reader_of(struct arena *arena, struct str file, struct str text)
{
	text = str_replace(arena, str_replace(arena, text, STR("\r\n"), STR("\n")), STR("\r"), STR("\n"));
	/* No-break spaces come with text copied from a web page, and pip takes them for white space. */
	text = str_replace(arena, text, STR("\u00a0"), STR(" "));
	return (struct line_reader){ .arena = arena, .rest = text, .line.file = file };
}

static bool is_variable_char(char c)
{
	return (c >= 'A' && c <= 'Z') || char_is_digit(c) || c == '_';
}

static struct str variable_value(struct arena *arena, struct str name, struct str folder)
{
	struct str value = str_of(getenv(str_terminate(arena, name)));
	return !value.size && str_equal(name, STR("PROJECT_ROOT")) ? path_absolute(arena, folder) : value;
}

/* As in pip, a variable that is unset or empty stays as it is written. */
static void expand(struct line *line, struct arena *arena, struct str folder)
{
	struct buf text = { .arena = arena };
	struct str before, rest = line->text = line->written;
	line->expansions.count = 0;
	while (str_cut(&before, &rest, rest, '$')) {
		struct str after = rest;
		struct str name =
			str_eat(&after, STR("{")) ? str_eat_while(&after, is_variable_char) : STR("");
		struct str value = name.size && str_eat(&after, STR("}")) ?
					   variable_value(arena, name, folder) :
					   STR("");
		buf_add(&text, before);
		buf_add(&text, value.size ? value : STR("$"));
		if (!value.size)
			continue;
		vec_push(arena, &line->expansions,
			 (struct expansion){ str_from(rest.data - 1, name.size + 3), value });
		rest = after;
	}
	if (!line->expansions.count)
		return;
	buf_add(&text, before);
	line->text = buf_str(&text);
	ptrdiff_t growth = 0;
	vec_each (expansion, line->expansions) {
		expansion->value.data =
			line->text.data + (expansion->written.data - line->written.data + growth);
		growth += (ptrdiff_t)expansion->value.size - (ptrdiff_t)expansion->written.size;
	}
}

/* A `#` starts a comment only after white space, since addresses have fragments. */
static struct str without_comment(struct str text)
{
	for (struct str before, rest = text; str_cut(&before, &rest, rest, '#');) {
		size_t at = (size_t)(before.data - text.data) + before.size;
		if (!at || char_is_space(text.data[at - 1]))
			return str_slice(text, 0, at);
	}
	return text;
}

/* Returns whether the line is continued. */
static bool take_physical(struct str *out, struct line_reader *in)
{
	str_cut(out, &in->rest, in->rest, '\n');
	in->number++;
	*out = without_comment(*out);
	while (out->size && char_is_space(out->data[out->size - 1]))
		out->size--;
	return str_eat_suffix(out, STR("\\"));
}

bool line_next(struct line_reader *in)
{
	struct line *line = &in->line;
	while (in->rest.size) {
		bool continues = take_physical(&line->written, in);
		line->number = in->number;
		line->breaks.count = 0;
		if (continues) {
			struct buf joined = { .arena = in->arena };
			vec_reserve(in->arena, &joined, line->written.size + 96); /* room for one hash */
			buf_add(&joined, line->written);
			for (struct str more; continues && in->rest.size; buf_add(&joined, more)) {
				vec_push(in->arena, &line->breaks, joined.count);
				continues = take_physical(&more, in);
			}
			line->written = buf_str(&joined);
		}
		expand(line, in->arena, STR(""));
		if (str_trim(line->text).size)
			return true;
	}
	return false;
}

struct line line_of(struct arena *arena, struct str file, unsigned number, struct str written,
		    struct str folder)
{
	struct line line = { .file = file, .number = number, .written = written };
	expand(&line, arena, folder);
	return line;
}

/* A place inside a variable's value becomes the start of its name, or the end. */
static size_t written_offset(const struct line *line, const char *place, bool is_end)
{
	const char *text = line->text.data, *written = line->written.data;
	vec_each (expansion, line->expansions) {
		if (place <= expansion->value.data)
			break;
		text = expansion->value.data + expansion->value.size;
		written = expansion->written.data + expansion->written.size;
		if (place < text)
			return (size_t)((is_end ? written : expansion->written.data) - line->written.data);
	}
	return (size_t)(written - line->written.data + (place - text));
}

struct str line_written(const struct line *line, struct str part)
{
	return str_slice(line->written, written_offset(line, part.data, false),
			 written_offset(line, part.data + part.size, true));
}

/* Messages quote their input between backticks. What the shown line does not hold must go. */
static void redact(const struct line *line, unsigned number, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct str shown = url_mask(&scratch, line->written), rest = str_of(err->text), plain, quoted;
	struct buf text = { .arena = &scratch };
	buf_add_printable(&text, line->file);
	if (number)
		buf_format(&text, ":%u", number);
	buf_add(&text, line->file.size ? STR(": ") : STR(""));
	while (str_cut(&plain, &rest, rest, '`') && str_cut(&quoted, &rest, rest, '`')) {
		bool is_hidden = !str_contains(shown, quoted);
		vec_each (expansion, line->expansions)
			if (is_hidden)
				quoted = str_replace(&scratch, quoted, expansion->value, expansion->written);
		if (is_hidden && !str_contains(line->written, quoted) && str_contains(line->text, quoted))
			quoted = STR("...");
		else if (is_hidden && str_contains(line->written, quoted))
			quoted = str_slice(str_skip(shown, str_find(line->written, quoted)), 0, quoted.size);
		buf_format(&text, "%.*s`", STR_ARG(plain));
		buf_add_printable(&text, url_mask(&scratch, quoted));
		buf_add_char(&text, '`');
	}
	buf_add(&text, plain);
	error_fill(err, err->kind, err->column, "%s", buf_str(&text).data);
}

bool line_blame(const struct line *line, struct error *err)
{
	if (err)
		redact(line, line->number, err);
	return false;
}

bool line_fail(const struct line *line, struct str part, struct error *err)
{
	if (!err)
		return false;
	AUTO(arena_release) struct arena scratch = { 0 };
	size_t at = written_offset(line, str_skip(part, err->column ? err->column - 1 : 0).data, false);
	size_t later = 0;
	while (later < line->breaks.count && line->breaks.items[later] <= at)
		later++;
	size_t start = later ? line->breaks.items[later - 1] : 0;
	size_t end = later < line->breaks.count ? line->breaks.items[later] : SIZE_MAX;
	redact(line, line->number ? line->number + (unsigned)later : 0, err);
	err->column = at - start + 1;
	error_add_caret(err, str_slice(url_mask(&scratch, line->written), start, end));
	return false;
}
