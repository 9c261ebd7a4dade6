/*
 * What an ELF file needs, without its dynamic section, which can lie hundreds of megabytes from
 * either end. Every linker writes the needed names into the string table and the soname after them.
 * patchelf overwrites an old soname or run path with `X`, and appends new texts.
 */
#include "binary/elf.h"

struct guess {
	struct arena *arena;
	const struct binary *binary;
	struct strs libraries;
	struct str run_path;
};

static bool is_filler(char c)
{
	return c == 'X';
}

static bool is_hex(char c)
{
	return char_is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool is_library_name(struct str text)
{
	return str_ends_with(text, STR(".so")) || str_contains(text, STR(".so."));
}

/* The name up to its first dot, without the hashes that wheel repair tools insert. */
static struct str stem_of(struct str name)
{
	struct str before, hash;
	str_cut(&name, NULL, name, '.');
	while (str_cut_last(&before, &hash, name, '-') && str_eat_while(&hash, is_hex).size == 8 &&
	       !hash.size)
		name = before;
	return name;
}

static bool is_renamed_copy(struct str name, struct str old)
{
	struct str stem = stem_of(old);
	return name.size > old.size && str_equal(stem_of(name), stem) &&
	       str_ends_with(name, str_skip(old, stem.size));
}

static bool has_version_need(const struct binary *binary, struct str text, bool as_library)
{
	vec_each (need, binary->version_needs)
		if (str_equal(as_library ? need->library : need->version, text))
			return true;
	return false;
}

static bool add_library(struct guess *guess, struct str name)
{
	vec_each (old, guess->libraries) {
		if (!str_equal(stem_of(*old), stem_of(name)))
			continue;
		if (!is_renamed_copy(name, *old) || has_version_need(guess->binary, *old, true))
			return false;
		*old = name;
		return true;
	}
	vec_push(guess->arena, &guess->libraries, name);
	/* Packagers remove this entry after linking, and the text stays. */
	return !str_starts_with(name, STR("libpython"));
}

static bool add_text(struct guess *guess, struct str text)
{
	struct str rest = text;
	str_eat_while(&rest, is_filler);
	if (!rest.size)
		return true;
	if (str_contains(text, STR("/")) || str_starts_with(text, STR("$"))) {
		if (guess->run_path.size || str_ends_with(text, STR(".so")) ||
		    (!str_contains(text, STR(":")) && is_library_name(text) &&
		     !str_starts_with(text, STR("$"))))
			return false;
		guess->run_path = text;
		return true;
	}
	if (is_library_name(text))
		return add_library(guess, text);
	return has_version_need(guess->binary, text, false) || strs_contain(guess->binary->versions, text) ||
	       !(str_starts_with(text, STR("lib")) || str_contains(text, STR(".")));
}

/* A version may be named like a library, and then its text proves nothing. */
static bool is_certain(const struct guess *guess, struct str name)
{
	const struct binary *binary = guess->binary;
	return has_version_need(binary, name, true) ||
	       (!has_version_need(binary, name, false) && !strs_contain(binary->versions, name));
}

bool elf_infer_links(struct parse *parse, struct strs spare)
{
	struct binary *binary = parse->binary;
	struct guess guess = { .arena = parse->scratch, .binary = binary };
	struct str soname = { 0 };
	struct strs needed = { 0 };
	vec_each (text, spare)
		if (!add_text(&guess, *text))
			return false;
	vec_each (name, guess.libraries) {
		if (str_equal(stem_of(*name), stem_of(parse->options->file_name)) &&
		    !has_version_need(binary, *name, true))
			soname = *name;
		else if (is_certain(&guess, *name))
			vec_push(parse->arena, &needed, str_copy(parse->arena, *name));
		else
			return false;
	}
	vec_each (need, binary->version_needs)
		if (!strs_contain(needed, need->library))
			return false;
	/* The last name could be a soname that is unlike the file's name. */
	if (!soname.size && needed.count && !has_version_need(binary, vec_last(needed), true))
		return false;
	binary->soname = str_copy(parse->arena, soname);
	binary->needed = needed;
	binary->is_inferred = true;
	elf_add_run_paths(parse, guess.run_path);
	return true;
}
