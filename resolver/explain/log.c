#include "explain/log.h"

#include "base/table.h"

enum { LONGEST_SYMBOL = 8192 };

struct reading {
	struct arena *arena;
	struct log log;
	struct table seen;
};

static bool is_word_part(char c)
{
	return char_is_alnum(c) || c == '_' || c == '$';
}

static bool is_msvc_part(char c)
{
	return is_word_part(c) || c == '?' || c == '@';
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool is_escape_part(char c)
{
	return char_is_digit(c) || c == '[' || c == ';';
}

static bool is_lead_in(char c)
{
	return char_is_space(c) || c == ':' || c == '`' || c == '\'' || c == '"' || c == '(' || (c & 0x80);
}

static bool is_in_quotes(char c)
{
	return c != '\'' && c != '"' && c != '`' && c != '\n' && c != '\r' && !(c & 0x80);
}

/* `phrase` is in lower case and has no spaces; the text may have any. */
static bool eat_phrase(struct str *text, const char *phrase)
{
	struct str rest = *text;
	for (; *phrase; phrase++) {
		if (!rest.size || char_lower(*rest.data) != *phrase)
			return false;
		rest = str_skip(rest, 1);
		if (phrase[1])
			str_eat_while(&rest, char_is_space);
	}
	*text = rest;
	return true;
}

static bool eat_complaint(struct str *text)
{
	static const char *const phrases[] = {
		"undefinedsymbol:",       "undefinedreferenceto",     "symbolnotfoundinflatnamespace",
		"symbolnotfound:",        "unresolvedexternalsymbol", "procedureentrypoint",
		"relocationerror:symbol",
	};
	for (size_t i = 0; i < COUNT_OF(phrases); i++)
		if (text->size && char_lower(*text->data) == *phrases[i] && eat_phrase(text, phrases[i]))
			return true;
	return false;
}

/* The first letters of those phrases, in either case, are all that most of a log is held against. */
static bool starts_no_complaint(char c)
{
	static const bool starts[UINT8_MAX + 1] = { ['p'] = 1, ['r'] = 1, ['s'] = 1, ['u'] = 1 };
	return !starts[(uint8_t)c | ('a' - 'A')];
}

static bool starts_itanium(struct str text)
{
	return str_eat(&text, STR("_Z")) && text.size > 2 &&
	       (char_is_digit(*text.data) || (*text.data && strchr("NTSGLZ", *text.data)));
}

/* Markdown takes a leading underscore for the start of italics. */
static bool starts_bare_itanium(struct str text)
{
	if (!str_eat(&text, STR("ZN")) && !str_eat(&text, STR("ZTVN")) && !str_eat(&text, STR("ZTIN")))
		return false;
	str_eat(&text, STR("K"));
	return text.size && char_is_digit(*text.data);
}

static bool starts_msvc(struct str text)
{
	text = str_slice(text, 0, LONGEST_SYMBOL);
	return str_starts_with(text, STR("?")) && str_contains(str_eat_while(&text, is_msvc_part), STR("@@"));
}

static void add(struct reading *r, struct logged_symbol symbol)
{
	symbol.text = str_slice(symbol.text, 0, LONGEST_SYMBOL);
	void **slot = table_slot(r->arena, &r->seen, symbol.text);
	if (*slot || !symbol.text.size)
		return;
	*slot = r;
	if (r->log.symbols.count < LOG_MOST_SYMBOLS)
		vec_push(r->arena, &r->log.symbols, symbol);
	else
		r->log.left_out++;
}

static bool eat_mangled(struct reading *r, struct str *text, bool starts_word)
{
	struct str rest = *text;
	struct logged_symbol symbol = { .is_dll_import = str_eat(&rest, STR("__imp_")) };
	if (str_starts_with(rest, STR("__Z")))
		rest = str_skip(rest, 1);
	bool is_bare = starts_word && starts_bare_itanium(rest);
	if (is_bare || starts_itanium(rest))
		symbol.text = str_eat_while(&rest, is_word_part);
	else if (starts_word && starts_msvc(rest))
		symbol.text = str_eat_while(&rest, is_msvc_part);
	else
		return false;
	if (is_bare)
		symbol.text = str_format(r->arena, "_%.*s", STR_ARG(symbol.text));
	*text = rest;
	symbol.has_ellipsis = str_starts_with(rest, STR("...")) || str_starts_with(rest, STR("…"));
	str_eat_while(&rest, is_blank);
	if (str_eat(&rest, STR("\r\n")) || str_eat(&rest, STR("\n"))) {
		str_eat_while(&rest, is_blank);
		struct str more = str_slice(str_eat_while(&rest, is_word_part), 0, LONGEST_SYMBOL);
		symbol.wrapped = str_format(r->arena, "%.*s%.*s", STR_ARG(symbol.text), STR_ARG(more));
	}
	add(r, symbol);
	return true;
}

/* A C name, or a C++ one as a linker demangles it. */
static void eat_plain(struct reading *r, struct str *text, bool is_macho)
{
	struct logged_symbol symbol = { .is_dll_import = str_eat(text, STR("__imp_")) ||
							 eat_phrase(text, "__declspec(dllimport)") };
	struct str rest = *text, quoted = str_trim(str_eat_while(&rest, is_in_quotes));
	struct str word = str_eat_while(text, is_word_part);
	if (is_macho)
		str_eat(&word, STR("_"));
	bool is_qualified = str_contains(quoted, STR("::"));
	symbol.text = is_qualified ? quoted : word;
	if (is_qualified)
		*text = rest;
	add(r, symbol);
}

static bool is_in_line(char c)
{
	return c != '\n';
}

/* Microsoft's linker puts the readable form in quotes, and then the symbol in brackets. */
static void skip_readable(struct str *text)
{
	struct str rest = str_slice(*text, 0, LONGEST_SYMBOL), line = str_eat_while(&rest, is_in_line);
	for (size_t at = 0; at + 1 < line.size; at++) {
		struct str inside = str_skip(line, at + 1);
		str_eat(&inside, STR("__imp_"));
		if (line.data[at] == '(' && str_starts_with(inside, STR("?"))) {
			*text = str_skip(*text, at + 1);
			return;
		}
	}
}

/* From `ImportError: /path/to/_C.so: ` or `dlopen(/path/to/_C.so, 2): `. */
static struct str file_before(struct str before)
{
	static const struct str endings[] = { STR_INIT(".so"), STR_INIT(".dylib"), STR_INIT(".pyd") };
	str_cut_last(NULL, &before, str_skip(before, before.size - MIN(before.size, (size_t)1024)), '\n');
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		for (size_t at = before.size; at--;) {
			if (!str_starts_with(str_skip(before, at), endings[i]))
				continue;
			size_t start = at, end = at + endings[i].size;
			while (start && !is_lead_in(before.data[start - 1]))
				start--;
			while (end < before.size &&
			       (char_is_digit(before.data[end]) || before.data[end] == '.'))
				end++;
			return str_slice(before, start, end);
		}
	}
	return STR("");
}

static void read_complaints(struct reading *r, struct str text)
{
	for (struct str rest = text; rest.size;) {
		str_eat_while(&rest, starts_no_complaint);
		struct str start = rest;
		if (!eat_complaint(&rest)) {
			rest = str_skip(rest, 1);
			continue;
		}
		bool is_macho = char_lower(*start.data) == 's';
		r->log.is_macos |= is_macho;
		if (!r->log.file.size)
			r->log.file = file_before(str_slice(text, 0, text.size - start.size));
		skip_readable(&rest);
		str_eat_while(&rest, is_lead_in);
		if (!eat_mangled(r, &rest, true))
			eat_plain(r, &rest, is_macho);
	}
}

static bool mentions(struct str lower, const char *const *words)
{
	while (*words && !str_contains(lower, str_of(*words)))
		words++;
	return *words;
}

/* A log that was saved from a terminal has its colours in it. */
static struct str without_escapes(struct arena *arena, struct str text)
{
	struct buf plain = { .arena = arena };
	for (struct str before; str_split(&before, &text, '\033');) {
		buf_add(&plain, before);
		str_eat_while(&text, is_escape_part);
		text = str_skip(text, 1);
	}
	return buf_str(&plain);
}

struct log log_read(struct arena *arena, struct str text)
{
	text = without_escapes(arena, text);
	struct reading r = { .arena = arena };
	read_complaints(&r, text);
	if (!r.log.symbols.count)
		for (struct str rest = text; rest.size;)
			if (!eat_mangled(&r, &rest, rest.data == text.data || !is_msvc_part(rest.data[-1])))
				rest = str_skip(rest, 1);
	/* Anything else counts only if it is all that was given. */
	struct str rest = str_trim(text), word = rest;
	str_eat_while(&word, is_word_part);
	if (!r.log.symbols.count && !str_contains(rest, STR("\n")) &&
	    (!word.size || str_starts_with(word, STR("::"))))
		eat_plain(&r, &rest, false);
	r.log.is_mingw = mentions(str_lower(arena, text),
				  (const char *const[]){ "mingw", "collect2.exe", "g++.exe", NULL });
	return r.log;
}
