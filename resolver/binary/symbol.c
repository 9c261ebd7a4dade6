#include <setjmp.h>

#include "binary/mangling.h"

/* A long name can make the demangler recurse deeply, and even a short one can stand for gigabytes. */
enum { LONGEST_MANGLED = 2048, LONGEST_DEMANGLED = 32 << 10 };

/* libstdc++'s `__cxa_demangle` is this with an output that cannot be stopped. It allocates nothing. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __gcclibcxx_demangle_callback(const char *name, void (*add)(const char *, size_t, void *), void *self);

enum mangling symbol_mangling(struct str name)
{
	if (str_starts_with(name, STR("_Z")))
		return MANGLING_ITANIUM;
	return str_starts_with(name, STR("?")) ? MANGLING_MSVC : MANGLING_NONE;
}

static bool is_underscore(char c)
{
	return c == '_';
}

static bool is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
	return (c >= 'a' && c <= 'z') || char_is_digit(c);
}

/* A run of capitals counts by its first two, since families add letters: `THC`, `THP`, `THNN`. */
static struct str first_word(struct str name)
{
	str_eat_while(&name, is_underscore);
	struct str rest = name;
	size_t capitals = str_eat_while(&rest, is_upper).size;
	if (capitals > 1)
		return str_slice(name, 0, rest.size && is_lower(*rest.data) ? 2 : capitals);
	return str_slice(name, 0, capitals + str_eat_while(&rest, is_lower).size);
}

struct str symbol_family(struct str name)
{
	struct symbol_path path;
	struct str special;
	bool is_nested;
	switch (symbol_mangling(name)) {
	case MANGLING_ITANIUM:
		path = itanium_path(&is_nested, name, true);
		return is_nested && path.count ? path.parts[0] : STR("");
	case MANGLING_MSVC:
		path = msvc_path(&special, name);
		return path.is_whole && path.count > !special.size ? path.parts[0] : STR("");
	default:
		return first_word(name);
	}
}

bool symbol_is_private(struct str name)
{
	return str_contains(name, STR("_GLOBAL__N_"));
}

enum string_abi symbol_string_abi(struct str name)
{
	return symbol_mangling(name) == MANGLING_ITANIUM ? itanium_string_abi(name) : STRING_ABI_NONE;
}

struct symbol_path symbol_path(struct str name)
{
	struct str special;
	bool is_nested;
	switch (symbol_mangling(name)) {
	case MANGLING_ITANIUM:
		return itanium_path(&is_nested, name, false);
	case MANGLING_MSVC:
		return msvc_path(&special, name);
	default:
		return (struct symbol_path){ .parts = { name }, .count = 1, .is_whole = true };
	}
}

struct str symbol_qualified_name(struct arena *arena, struct str name)
{
	struct symbol_path path = symbol_path(name);
	return strs_join(arena, (struct strs){ .items = path.parts, .count = path.count }, STR("::"));
}

static struct str replace(struct arena *arena, struct str text, struct str old, struct str new)
{
	struct buf out = { .arena = arena };
	for (size_t at; (at = str_find(text, old)) != SIZE_MAX; text = str_skip(text, at + old.size)) {
		buf_add(&out, str_slice(text, 0, at));
		buf_add(&out, new);
	}
	buf_add(&out, text);
	return buf_str(&out);
}

static struct str shorten_strings(struct arena *arena, struct str text)
{
	static const struct str long_forms[] = {
		STR_INIT("std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"),
		STR_INIT("std::basic_string<char, std::char_traits<char>, std::allocator<char> >"),
		STR_INIT(
			"std::__1::basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char> >"),
	};
	for (size_t i = 0; i < COUNT_OF(long_forms); i++)
		text = replace(arena, text, long_forms[i], STR("std::string"));
	return replace(arena, text, STR("std::string >"), STR("std::string>"));
}

static struct str demangle_msvc(struct arena *arena, struct str name)
{
	struct str special;
	struct symbol_path path = msvc_path(&special, name);
	if (!path.is_whole || !path.count)
		return name;
	struct buf out = { .arena = arena };
	struct str last = path.parts[path.count - 1];
	if (str_equal(special, STR("_7")))
		buf_add(&out, STR("vtable for "));
	buf_add(&out, symbol_qualified_name(arena, name));
	if (str_equal(special, STR("0")) || str_equal(special, STR("1")))
		buf_format(&out, "::%s%.*s", *special.data == '1' ? "~" : "", STR_ARG(last));
	else if (special.size && !str_equal(special, STR("_7")))
		buf_add(&out, STR("::operator"));
	if (str_ends_with(name, STR("Z")))
		buf_add(&out, str_ends_with(name, STR("XZ")) ? STR("()") : STR("(...)"));
	return buf_str(&out);
}

struct demangling {
	struct buf text;
	jmp_buf too_long;
};

static void add_demangled(const char *text, size_t size, void *self)
{
	struct demangling *demangling = self;
	if (demangling->text.count + size > LONGEST_DEMANGLED)
		longjmp(demangling->too_long, 1);
	buf_add(&demangling->text, str_from(text, size));
}

static bool demangle_itanium(struct demangling *out, const char *name)
{
	if (setjmp(out->too_long))
		return false;
	return !__gcclibcxx_demangle_callback(name, add_demangled, out);
}

struct str symbol_demangle(struct arena *arena, struct str name)
{
	struct demangling out = { .text.arena = arena };
	if (symbol_mangling(name) == MANGLING_MSVC)
		return demangle_msvc(arena, name);
	if (symbol_mangling(name) != MANGLING_ITANIUM || name.size > LONGEST_MANGLED ||
	    !demangle_itanium(&out, str_terminate(arena, name)))
		return name;
	return shorten_strings(arena, buf_str(&out.text));
}

struct str symbol_signature(struct arena *arena, struct str name)
{
	static const struct str noise[] = { STR_INIT("__cxx11::"), STR_INIT("[abi:cxx11]"), STR_INIT(" ") };
	struct str text = shorten_strings(arena, symbol_demangle(arena, name));
	for (size_t i = 0; i < COUNT_OF(noise); i++)
		text = replace(arena, text, noise[i], STR(""));
	return text;
}

/* The offset of the `(` that matches the last `)`, if that ends a parameter list. */
static size_t find_parameters(struct str text)
{
	while (str_eat_suffix(&text, STR(" const")) || str_eat_suffix(&text, STR(" &")) ||
	       str_eat_suffix(&text, STR(" &&")))
		continue;
	if (!str_ends_with(text, STR(")")))
		return SIZE_MAX;
	for (size_t at = text.size, depth = 0; at--;) {
		depth += text.data[at] == ')';
		if (text.data[at] == '(' && !--depth)
			return at;
	}
	return SIZE_MAX;
}

/* A function template's name follows its result type. */
static struct str without_result(struct str text)
{
	if (!str_ends_with(text, STR(">")) || str_contains(text, STR("operator")) ||
	    str_contains(text, STR("thunk to ")))
		return text;
	for (size_t at = text.size, depth = 0; at--;) {
		char c = text.data[at];
		depth += c == '>' || c == ')';
		depth -= c == '<' || c == '(';
		if (c == ' ' && !depth)
			return str_skip(text, at + 1);
	}
	return text;
}

struct str symbol_shorten(struct arena *arena, struct str name)
{
	struct str text = symbol_demangle(arena, name);
	size_t open = find_parameters(text);
	if (open == SIZE_MAX)
		return text;
	return str_format(arena, "%.*s(%s)", STR_ARG(without_result(str_slice(text, 0, open))),
			  text.data[open + 1] == ')' ? "" : "...");
}
