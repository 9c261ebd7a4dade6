/*
 * version   = [ digits "!" ] components [ "+" components ]
 * component = atoms, each a run of digits or of letters; absent atoms and components count as 0
 */
#include "conda/version.h"

enum { LONGEST_VERSION = 256 };

struct parts {
	struct str epoch, release, local;
};

struct atom {
	enum { ATOM_DEV, ATOM_WORD, ATOM_NUMBER, ATOM_POST } kind;
	struct str text; /* a number has no leading zeros */
};

struct component {
	struct str rest;
	bool is_started;
};

static bool is_separator(char c)
{
	return c == '.' || c == '_' || c == '-';
}

static bool is_letter(char c)
{
	return !char_is_digit(c);
}

static struct parts parts_of(struct str text)
{
	struct parts parts = { .release = text };
	for (size_t i = 0, start = 0; i < text.size; i++) {
		if (text.data[i] == '!') {
			parts.epoch = str_slice(text, 0, i);
			parts.release = str_skip(text, start = i + 1);
		} else if (text.data[i] == '+') {
			parts.release = str_slice(text, start, i);
			parts.local = str_skip(text, i + 1);
			break;
		}
	}
	return parts;
}

/* A final `_` is a letter, which puts OpenSSL's `1.1.1_` below `1.1.1a`. */
static struct component next_component(struct str *rest)
{
	size_t size = 0;
	while (size < rest->size &&
	       (!is_separator(rest->data[size]) || (size + 1 == rest->size && rest->data[size] != '.')))
		size++;
	struct component component = { str_slice(*rest, 0, size) };
	*rest = str_skip(*rest, size + 1);
	return component;
}

/* A component that starts with a letter has a 0 before it. */
static struct atom next_atom(struct component *component)
{
	bool is_first = !component->is_started;
	component->is_started = true;
	if (is_first || !component->rest.size || char_is_digit(component->rest.data[0])) {
		struct str digits = str_eat_while(&component->rest, char_is_digit);
		while (digits.size && digits.data[0] == '0')
			digits = str_skip(digits, 1);
		return (struct atom){ ATOM_NUMBER, digits };
	}
	struct str word = str_eat_while(&component->rest, is_letter);
	if (str_equal_nocase(word, STR("dev")))
		return (struct atom){ ATOM_DEV, word };
	return (struct atom){ str_equal_nocase(word, STR("post")) ? ATOM_POST : ATOM_WORD, word };
}

static int compare_atoms(struct atom a, struct atom b)
{
	if (a.kind != b.kind)
		return a.kind < b.kind ? -1 : 1;
	for (size_t i = 0;
	     (a.kind != ATOM_NUMBER || a.text.size == b.text.size) && i < MIN(a.text.size, b.text.size); i++)
		if (char_lower(a.text.data[i]) != char_lower(b.text.data[i]))
			return char_lower(a.text.data[i]) < char_lower(b.text.data[i]) ? -1 : 1;
	return (a.text.size > b.text.size) - (a.text.size < b.text.size);
}

static int compare_components(struct component a, struct component b)
{
	int order = 0;
	while (!order && (a.rest.size || b.rest.size))
		order = compare_atoms(next_atom(&a), next_atom(&b));
	return order;
}

static int compare_lists(struct str a, struct str b)
{
	int order = 0;
	while (!order && (a.size || b.size))
		order = compare_components(next_component(&a), next_component(&b));
	return order;
}

int conda_version_compare(struct str a, struct str b)
{
	struct parts left = parts_of(a), right = parts_of(b);
	int order = compare_lists(left.epoch, right.epoch);
	order = order ? order : compare_lists(left.release, right.release);
	return order ? order : compare_lists(left.local, right.local);
}

static bool list_starts_with(struct str list, struct str prefix)
{
	struct component ours = next_component(&list), wanted = next_component(&prefix);
	for (; prefix.size; ours = next_component(&list), wanted = next_component(&prefix))
		if (compare_components(ours, wanted))
			return false;
	for (;;) {
		struct atom found = next_atom(&ours), asked = next_atom(&wanted);
		if (!wanted.rest.size && asked.kind == ATOM_WORD)
			found.text = str_slice(found.text, 0, asked.text.size);
		if (compare_atoms(found, asked))
			return false;
		if (!wanted.rest.size)
			return true;
	}
}

bool conda_version_starts_with(struct str version, struct str prefix)
{
	struct parts ours = parts_of(version), wanted = parts_of(prefix);
	if (compare_lists(ours.epoch, wanted.epoch))
		return false;
	if (!wanted.local.size)
		return list_starts_with(ours.release, wanted.release);
	return !compare_lists(ours.release, wanted.release) && list_starts_with(ours.local, wanted.local);
}

static bool is_valid_list(struct str list)
{
	if (!list.size || str_ends_with(list, STR(".")))
		return false;
	for (size_t i = 0; i < list.size; i++)
		if (!char_is_alnum(list.data[i]) && !is_separator(list.data[i]))
			return false;
	while (list.size)
		if (!next_component(&list).rest.size)
			return false;
	return true;
}

bool conda_version_is_valid(struct str text)
{
	struct str epoch, rest, release, local;
	uint64_t number;
	if (text.size > LONGEST_VERSION)
		return false;
	if (!str_cut(&epoch, &rest, text, '!'))
		rest = text;
	else if (!str_to_u64(&number, epoch))
		return false;
	return (!str_cut(&release, &local, rest, '+') || is_valid_list(local)) && is_valid_list(release);
}
