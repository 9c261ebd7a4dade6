/*
 * A key is: epoch, release numbers without trailing zeros, END, phase [number], post, dev, local.
 * A number is a length byte and its digits, so numbers of any size sort by their bytes. The key's
 * last byte only records whether the version is a pre-release.
 */
#include "python/version.h"

enum { LONGEST_VERSION = 200 };

/* Marks in a key. Each group is in ascending order, and all are below NUMBER or are TOP. */
enum {
	END = 1,
	PHASE_DEV = 1,
	PHASE_ALPHA = 2,
	PHASE_BETA = 3,
	PHASE_CANDIDATE = 4,
	PHASE_FINAL = 5,
	POST_NONE = 1,
	POST_SOME = 2,
	DEV_SOME = 1,
	DEV_NONE = 2,
	LOCAL_WORD = 2,
	NUMBER = 16,
	TOP = 0xff,
};

/* Numbers are digits without leading zeros, and empty when absent. */
struct parts {
	struct str epoch, release, pre, post, dev, local;
	int phase;
};

static struct str without_zeros(struct str digits)
{
	while (digits.size > 1 && digits.data[0] == '0')
		digits = str_skip(digits, 1);
	return digits;
}

static bool is_separator(char c)
{
	return c == '.' || c == '-' || c == '_';
}

static struct str after_separator(struct str text)
{
	return text.size && is_separator(text.data[0]) ? str_skip(text, 1) : text;
}

/* [separator] word [separator] [number] */
static bool eat_label(struct str *number, struct str *text, const char *word)
{
	struct str rest = after_separator(*text), wanted = str_of(word);
	if (!str_equal_nocase(str_slice(rest, 0, wanted.size), wanted))
		return false;
	*text = after_separator(str_skip(rest, wanted.size));
	*number = without_zeros(str_eat_while(text, char_is_digit));
	if (!number->size)
		*number = STR("0");
	return true;
}

/* Runs of accepted characters with single separators between them. */
static struct str eat_segments(struct str *text, bool (*accept)(char), const char *separators)
{
	struct str start = *text;
	while (str_eat_while(text, accept).size && text->size > 1 && text->data[0] &&
	       strchr(separators, text->data[0]) && accept(text->data[1]))
		*text = str_skip(*text, 1);
	return str_slice(start, 0, start.size - text->size);
}

static void eat_suffixes(struct parts *parts, struct str *text)
{
	static const struct {
		const char *word;
		int phase;
	} phases[] = {
		{ "alpha", PHASE_ALPHA },  { "a", PHASE_ALPHA },           { "beta", PHASE_BETA },
		{ "b", PHASE_BETA },       { "preview", PHASE_CANDIDATE }, { "pre", PHASE_CANDIDATE },
		{ "rc", PHASE_CANDIDATE }, { "c", PHASE_CANDIDATE },
	};
	for (size_t i = 0; i < COUNT_OF(phases) && !parts->pre.size; i++)
		if (eat_label(&parts->pre, text, phases[i].word))
			parts->phase = phases[i].phase;
	if (text->size > 1 && char_is_digit(text->data[1]) && str_eat(text, STR("-")))
		parts->post = without_zeros(str_eat_while(text, char_is_digit));
	else if (!eat_label(&parts->post, text, "post") && !eat_label(&parts->post, text, "rev"))
		eat_label(&parts->post, text, "r");
	if (eat_label(&parts->dev, text, "dev") && !parts->pre.size && !parts->post.size)
		parts->phase = PHASE_DEV;
	if (text->size > 1 && char_is_alnum(text->data[1]) && str_eat(text, STR("+")))
		parts->local = eat_segments(text, char_is_alnum, ".-_");
}

/* Leaves in `text` whatever is not part of the version. */
static struct parts eat_parts(struct str *text)
{
	struct parts parts = { .phase = PHASE_FINAL, .epoch = STR("0") };
	if (!str_eat(text, STR("v")))
		str_eat(text, STR("V"));
	struct str rest = *text, digits = str_eat_while(&rest, char_is_digit);
	if (digits.size && str_eat(&rest, STR("!"))) {
		parts.epoch = without_zeros(digits);
		*text = rest;
	}
	parts.release = eat_segments(text, char_is_digit, ".");
	if (parts.release.size && text->size)
		eat_suffixes(&parts, text);
	return parts;
}

/* Room for the key or the normal text of the longest version. */
struct bytes {
	size_t size;
	char data[LONGEST_VERSION * 2 + 32];
};

static void put(struct bytes *out, int byte)
{
	out->data[out->size++] = (char)byte;
}

static void put_text(struct bytes *out, const char *label, struct str text)
{
	for (; text.size && *label; label++)
		put(out, *label);
	for (size_t i = 0; i < text.size; i++)
		put(out, char_lower(text.data[i]));
}

static void put_number(struct bytes *out, struct str digits)
{
	digits = without_zeros(digits);
	put(out, NUMBER + (int)digits.size);
	put_text(out, "", digits);
}

static bool next_local(struct str *segment, bool *is_number, struct str *rest)
{
	*rest = after_separator(*rest);
	*segment = str_eat_while(rest, char_is_alnum);
	struct str digits = *segment;
	*is_number = str_eat_while(&digits, char_is_digit).size == segment->size;
	if (*is_number)
		*segment = without_zeros(*segment);
	return segment->size > 0;
}

static void put_normal(struct bytes *out, const struct parts *parts)
{
	static const char *const phases[] = { [PHASE_ALPHA] = "a",
					      [PHASE_BETA] = "b",
					      [PHASE_CANDIDATE] = "rc" };
	if (!str_equal(parts->epoch, STR("0"))) {
		put_text(out, "", parts->epoch);
		put(out, '!');
	}
	const char *separator = "";
	for (struct str number, rest = parts->release; str_split(&number, &rest, '.'); separator = ".")
		put_text(out, separator, without_zeros(number));
	if (parts->pre.size)
		put_text(out, phases[parts->phase], parts->pre);
	put_text(out, ".post", parts->post);
	put_text(out, ".dev", parts->dev);
	bool is_number;
	separator = "+";
	for (struct str segment, rest = parts->local; next_local(&segment, &is_number, &rest);
	     separator = ".")
		put_text(out, separator, segment);
}

static void put_release(struct bytes *out, struct str epoch, struct str release, bool keep_zeros)
{
	put_number(out, epoch);
	size_t kept = out->size;
	for (struct str number; str_split(&number, &release, '.');) {
		put_number(out, number);
		if (keep_zeros || !str_equal(without_zeros(number), STR("0")))
			kept = out->size;
	}
	out->size = kept;
}

enum depth { TO_RELEASE, TO_PRE, TO_POST, TO_DEV, TO_LOCAL };

static void put_key(struct bytes *out, const struct parts *parts, enum depth depth)
{
	put_release(out, parts->epoch, parts->release, false);
	put(out, END);
	if (depth < TO_PRE)
		return;
	put(out, parts->phase);
	if (parts->pre.size)
		put_number(out, parts->pre);
	if (depth < TO_POST)
		return;
	put(out, parts->post.size ? POST_SOME : POST_NONE);
	if (parts->post.size)
		put_number(out, parts->post);
	if (depth < TO_DEV)
		return;
	put(out, parts->dev.size ? DEV_SOME : DEV_NONE);
	if (parts->dev.size)
		put_number(out, parts->dev);
	if (depth < TO_LOCAL)
		return;
	bool is_number;
	for (struct str segment, rest = parts->local; next_local(&segment, &is_number, &rest);) {
		if (is_number) {
			put_number(out, segment);
		} else {
			put(out, LOCAL_WORD);
			put_text(out, "", segment);
			put(out, END);
		}
	}
	put(out, END);
	put(out, parts->pre.size || parts->dev.size);
}

static struct str keep(struct arena *arena, const struct bytes *bytes)
{
	return str_copy(arena, str_from(bytes->data, bytes->size));
}

static bool too_long(struct str text, struct error *err)
{
	return error_syntax(err, text, str_trim(text), "a version is longer than the limit of %d characters",
			    LONGEST_VERSION);
}

bool version_parse(struct version *out, struct arena *arena, struct str text, struct error *err)
{
	struct str rest = str_trim(text);
	if (rest.size > LONGEST_VERSION)
		return too_long(text, err);
	struct parts parts = eat_parts(&rest);
	if (!parts.release.size || rest.size)
		return error_syntax(err, text, rest, "`%.*s` is not a valid version", STR_ARG(text));
	struct bytes bytes;
	bytes.size = 0;
	put_normal(&bytes, &parts);
	/* That form goes into locks, which must be read again. */
	if (bytes.size > LONGEST_VERSION)
		return too_long(text, err);
	out->text = keep(arena, &bytes);
	bytes.size = 0;
	put_key(&bytes, &parts, TO_LOCAL);
	out->key = keep(arena, &bytes);
	return true;
}

struct str version_edge(struct arena *arena, struct version version, enum version_edge edge)
{
	struct parts parts = eat_parts(&version.text);
	struct bytes key;
	key.size = 0;
	switch (edge) {
	case EDGE_AFTER:
		put_key(&key, &parts, TO_LOCAL);
		break;
	case EDGE_AFTER_LOCALS:
		put_key(&key, &parts, TO_DEV);
		break;
	case EDGE_AFTER_POSTS:
		put_key(&key, &parts, parts.post.size || parts.dev.size ? TO_DEV : TO_PRE);
		break;
	case EDGE_BEFORE_PRES:
		if (parts.pre.size || parts.dev.size)
			return version.key;
		put_key(&key, &parts, parts.post.size ? TO_POST : TO_RELEASE);
		return keep(arena, &key);
	case EDGE_BEFORE_PREFIX:
		put_key(&key, &parts, TO_RELEASE);
		return keep(arena, &key);
	case EDGE_AFTER_COMPATIBLE:
		str_cut_last(&parts.release, NULL, parts.release, '.');
		put_release(&key, parts.epoch, parts.release, true);
		break;
	case EDGE_AFTER_PREFIX:
		put_release(&key, parts.epoch, parts.release, true);
		break;
	}
	put(&key, TOP);
	return keep(arena, &key);
}

bool version_is_prerelease(struct version version)
{
	return version.key.size && version.key.data[version.key.size - 1];
}

struct version version_final(struct arena *arena, struct version version)
{
	struct str rest = version.text;
	if (!version_is_prerelease(version))
		return version;
	struct str release = eat_parts(&rest).release;
	version_parse(&version, arena,
		      str_slice(version.text, 0, (size_t)(release.data - version.text.data) + release.size),
		      NULL);
	return version;
}

struct str version_local(struct version version)
{
	str_cut(NULL, &version.text, version.text, '+');
	return version.text;
}

struct str version_public(struct version version)
{
	str_cut(&version.text, NULL, version.text, '+');
	return version.text;
}

uint64_t version_release(struct version version, size_t position)
{
	struct str rest = eat_parts(&version.text).release, number;
	uint64_t value;
	for (size_t i = 0; str_split(&number, &rest, '.'); i++)
		if (i == position)
			return str_to_u64(&value, number) ? value : UINT64_MAX;
	return 0;
}
