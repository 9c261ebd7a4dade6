#include "io/text.h"

#include <iconv.h>

static bool is_encoding_char(char c)
{
	return char_is_alnum(c) || c == '-' || c == '_' || c == '.';
}

/* Python's names differ from iconv's in their separators, as in `iso8859_15` and `latin-1`. */
static iconv_t open_converter(struct arena *arena, struct str encoding)
{
	struct str name = str_replace(arena, encoding, STR("_"), STR("-"));
	iconv_t converter = iconv_open("UTF-8", str_terminate(arena, name));
	if ((intptr_t)converter == -1)
		converter = iconv_open("UTF-8",
				       str_terminate(arena, str_replace(arena, name, STR("-"), STR(""))));
	return (intptr_t)converter == -1 ? NULL : converter;
}

static bool convert(struct str *out, struct arena *arena, struct str bytes, struct str encoding,
		    iconv_t converter, struct error *err)
{
	size_t room = bytes.size * 4 + 1, left = bytes.size;
	char *start = arena_alloc_raw(arena, room), *end = start, *from = (char *)bytes.data;
	bool converted = iconv(converter, &from, &left, &end, &room) != (size_t)-1;
	iconv_close(converter);
	*out = str_from(start, (size_t)(end - start));
	return converted || error_invalid(err, "byte %zu is not valid %.*s, which the file declares",
					  bytes.size - left + 1, STR_ARG(encoding));
}

static struct str declared_encoding(struct str bytes)
{
	struct str line;
	for (int i = 0; i < 2 && str_split(&line, &bytes, '\n'); i++) {
		struct str rest = str_skip(line, str_find(line, STR("coding")));
		if (str_starts_with(line, STR("#")) &&
		    (str_eat(&rest, STR("coding:")) || str_eat(&rest, STR("coding=")))) {
			str_eat_while(&rest, char_is_space);
			return str_eat_while(&rest, is_encoding_char);
		}
	}
	return STR("");
}

bool text_decode(struct str *out, struct arena *arena, struct str bytes, struct error *err)
{
	/* The mark of UTF-32LE starts with that of UTF-16LE. */
	static const struct str marks[][2] = {
		{ STR_INIT("\xff\xfe\0\0"), STR_INIT("UTF-32LE") },
		{ STR_INIT("\0\0\xfe\xff"), STR_INIT("UTF-32BE") },
		{ STR_INIT("\xff\xfe"), STR_INIT("UTF-16LE") },
		{ STR_INIT("\xfe\xff"), STR_INIT("UTF-16BE") },
	};
	*out = bytes;
	if (str_eat(out, STR("\ufeff")))
		return true;
	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		if (!str_eat(&bytes, marks[i][0]))
			continue;
		iconv_t converter = open_converter(arena, marks[i][1]);
		return converter ? convert(out, arena, bytes, marks[i][1], converter, err) :
				   error_set(err, "this system cannot decode %.*s", STR_ARG(marks[i][1]));
	}
	if (bytes.size && memchr(bytes.data, 0, bytes.size))
		return error_invalid(
			err, "this is not text, or is UTF-16 without a byte order mark; save it as UTF-8");
	/* A comment such as `# video encoding: ffmpeg` names no encoding, and is only a comment. */
	struct str encoding = declared_encoding(bytes);
	bool is_other = encoding.size && char_is_alnum(encoding.data[0]) &&
			!str_equal_nocase(str_slice(encoding, 0, 3), STR("utf"));
	iconv_t converter = is_other ? open_converter(arena, encoding) : NULL;
	return !converter || convert(out, arena, bytes, encoding, converter, err);
}
