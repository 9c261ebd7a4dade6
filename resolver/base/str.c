#include "base/str.h"

#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool str_eat_suffix(struct str *text, struct str suffix)
{
	if (!str_ends_with(*text, suffix))
		return false;
	text->size -= suffix.size;
	return true;
}

bool str_equal_nocase(struct str a, struct str b)
{
	if (a.size != b.size)
		return false;
	for (size_t i = 0; i < a.size; i++)
		if (char_lower(a.data[i]) != char_lower(b.data[i]))
			return false;
	return true;
}

size_t str_find(struct str text, struct str needle)
{
	if (!needle.size)
		return 0;
	/* memmem first fills a table, which takes longer than searching a name does. */
	enum { SHORT_TEXT = 256 };
	for (size_t start = 0; text.size <= SHORT_TEXT; start++) {
		const char *first =
			start < text.size ? memchr(text.data + start, *needle.data, text.size - start) : NULL;
		start = first ? (size_t)(first - text.data) : SIZE_MAX;
		if (!first || str_starts_with(str_skip(text, start), needle))
			return start;
	}
	const char *at = memmem(text.data, text.size, needle.data, needle.size);
	return at ? (size_t)(at - text.data) : SIZE_MAX;
}

bool str_contains(struct str text, struct str needle)
{
	return str_find(text, needle) != SIZE_MAX;
}

bool str_glob(struct str text, struct str pattern)
{
	size_t t = 0, p = 0, star = SIZE_MAX, resume = 0;
	while (t < text.size) {
		if (p < pattern.size && pattern.data[p] == '*') {
			star = p++;
			resume = t;
		} else if (p < pattern.size && (pattern.data[p] == '?' || pattern.data[p] == text.data[t])) {
			p++;
			t++;
		} else if (star != SIZE_MAX) {
			p = star + 1;
			t = ++resume;
		} else {
			return false;
		}
	}
	while (p < pattern.size && pattern.data[p] == '*')
		p++;
	return p == pattern.size;
}

struct str str_trim(struct str text)
{
	str_eat_while(&text, char_is_space);
	while (text.size && char_is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

static void cut_at(struct str *before, struct str *after, struct str text, size_t end, size_t start)
{
	if (before)
		*before = str_slice(text, 0, end);
	if (after)
		*after = str_skip(text, start);
}

bool str_cut(struct str *before, struct str *after, struct str text, char separator)
{
	const char *at = text.size ? memchr(text.data, separator, text.size) : NULL;
	size_t end = at ? (size_t)(at - text.data) : text.size;
	cut_at(before, after, text, end, end + 1);
	return at != NULL;
}

bool str_cut_last(struct str *before, struct str *after, struct str text, char separator)
{
	const char *at = text.size ? memrchr(text.data, separator, text.size) : NULL;
	size_t end = at ? (size_t)(at - text.data) : 0;
	cut_at(before, after, text, end, at ? end + 1 : 0);
	return at != NULL;
}

bool str_split(struct str *piece, struct str *rest, char separator)
{
	if (!rest->size)
		return false;
	str_cut(piece, rest, *rest, separator);
	return true;
}

static bool is_not_space(char c)
{
	return !char_is_space(c);
}

bool str_next_word(struct str *word, struct str *rest)
{
	str_eat_while(rest, char_is_space);
	*word = str_eat_while(rest, is_not_space);
	return word->size > 0;
}

bool str_to_u64(uint64_t *out, struct str text)
{
	*out = 0;
	for (size_t i = 0; i < text.size; i++)
		if (!char_is_digit(text.data[i]) || __builtin_mul_overflow(*out, 10, out) ||
		    __builtin_add_overflow(*out, text.data[i] - '0', out))
			return false;
	return text.size > 0;
}

uint64_t str_hash(struct str text)
{
	return XXH3_64bits(text.size ? text.data : "", text.size);
}

struct str str_copy(struct arena *arena, struct str text)
{
	char *copy = arena_alloc_raw(arena, text.size + 1);
	if (text.size)
		memcpy(copy, text.data, text.size);
	copy[text.size] = 0;
	return str_from(copy, text.size);
}

struct str str_replace(struct arena *arena, struct str text, struct str old, struct str new)
{
	/* One byte is found many times faster than two, and is nearly always absent. */
	size_t at = str_cut(NULL, NULL, text, old.data[0]) ? str_find(text, old) : SIZE_MAX;
	if (at == SIZE_MAX)
		return text;
	struct buf changed = { .arena = arena };
	for (; at != SIZE_MAX; at = str_find(text, old)) {
		buf_add(&changed, str_slice(text, 0, at));
		buf_add(&changed, new);
		text = str_skip(text, at + old.size);
	}
	buf_add(&changed, text);
	return buf_str(&changed);
}

struct str str_lower(struct arena *arena, struct str text)
{
	char *copy = arena_alloc(arena, text.size + 1, 1);
	for (size_t i = 0; i < text.size; i++)
		copy[i] = char_lower(text.data[i]);
	return str_from(copy, text.size);
}

struct str str_format(struct arena *arena, const char *format, ...)
{
	struct buf text = { .arena = arena };
	va_list arguments;
	va_start(arguments, format);
	buf_vformat(&text, format, arguments);
	va_end(arguments);
	return buf_str(&text);
}

const char *str_terminate(struct arena *arena, struct str text)
{
	return str_copy(arena, text).data;
}

bool strs_contain(struct strs list, struct str text)
{
	vec_each (item, list)
		if (str_equal(*item, text))
			return true;
	return false;
}

void strs_add_unique(struct arena *arena, struct strs *list, struct str text)
{
	if (!strs_contain(*list, text))
		vec_push(arena, list, text);
}

static int compare_strs(const void *a, const void *b)
{
	return str_compare(*(const struct str *)a, *(const struct str *)b);
}

void strs_sort(struct strs *list)
{
	vec_sort(list, compare_strs);
}

struct str strs_join(struct arena *arena, struct strs list, struct str separator)
{
	struct buf text = { .arena = arena };
	vec_each (item, list) {
		if (item != list.items)
			buf_add(&text, separator);
		buf_add(&text, *item);
	}
	return buf_str(&text);
}

void buf_add(struct buf *buf, struct str text)
{
	vec_reserve(buf->arena, buf, buf->count + text.size + 1);
	if (text.size)
		memcpy(buf->items + buf->count, text.data, text.size);
	buf->count += text.size;
}

void buf_add_char(struct buf *buf, char c)
{
	vec_push(buf->arena, buf, c);
}

void buf_vformat(struct buf *buf, const char *format, va_list arguments)
{
	char small[512];
	va_list again;
	va_copy(again, arguments);
	int printed = vsnprintf(small, sizeof(small), format, arguments);
	size_t size = (size_t)MAX(printed, 0);
	if (size < sizeof(small)) {
		buf_add(buf, str_from(small, size));
	} else {
		vec_reserve(buf->arena, buf, buf->count + size + 1);
		(void)vsnprintf(buf->items + buf->count, size + 1, format, again);
		buf->count += size;
	}
	va_end(again);
}

void buf_format(struct buf *buf, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	buf_vformat(buf, format, arguments);
	va_end(arguments);
}

/* The size of the UTF-8 sequence at the start of `text`, by RFC 3629's table; 0 if there is none. */
static size_t character_size(struct str text)
{
	const unsigned char *bytes = (const unsigned char *)text.data;
	size_t size = bytes[0] < 0x80 ? 1 : (size_t)__builtin_clz(~((unsigned)bytes[0] << 24));
	if (size == 1 || size > text.size || bytes[0] < 0xc2 || bytes[0] > 0xf4)
		return bytes[0] < 0x80;
	for (size_t i = 1; i < size; i++)
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
	unsigned start = (unsigned)bytes[0] << 8 | bytes[1];
	bool is_excluded = (start >= 0xe080 && start < 0xe0a0) || (start >= 0xeda0 && start < 0xedc0) ||
			   (start >= 0xf080 && start < 0xf090) || start >= 0xf490;
	return is_excluded ? 0 : size;
}

/* C0 and C1 controls, and Unicode's line separators. */
static bool is_control(struct str character)
{
	unsigned char first = (unsigned char)character.data[0];
	return first < ' ' || first == 0x7f || (first == 0xc2 && (unsigned char)character.data[1] < 0xa0) ||
	       str_equal(character, STR("\u2028")) || str_equal(character, STR("\u2029"));
}

void buf_add_printable(struct buf *buf, struct str text)
{
	while (text.size) {
		struct str character = str_slice(text, 0, character_size(text));
		buf_add(buf, character.size && !is_control(character) ? character : STR("?"));
		text = str_skip(text, MAX(character.size, (size_t)1));
	}
}

struct str buf_str(struct buf *buf)
{
	vec_reserve(buf->arena, buf, buf->count + 1);
	buf->items[buf->count] = 0;
	return str_from(buf->items, buf->count);
}
