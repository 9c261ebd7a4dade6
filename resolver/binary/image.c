#include "binary/image.h"

#include "binary/limits.h"

bool image_fill(struct image *image, struct span wanted, struct error *err)
{
	if (!image_holds(image, wanted))
		return error_invalid(err, "the file ends before a part that it points to");
	if (wanted.size > LIMIT_BINARY_TABLE)
		return error_set(err, "a table is larger than the limit of %llu MiB",
				 (unsigned long long)(LIMIT_BINARY_TABLE >> 20));
	if (!wanted.size) {
		image->window = STR("");
		image->offset = wanted.offset;
		return true;
	}
	if (image->fill(image, wanted, err))
		return true;
	image->window = STR("");
	image->failed = true;
	return false;
}

bool image_text(struct str *out, struct image *image, struct span table, uint64_t at, struct error *err)
{
	if (!image_holds(image, table) || at >= table.size)
		return error_invalid(err, "a name lies outside its table");
	uint64_t left = table.size - at;
	for (uint64_t seen = 0;;) {
		struct str bytes;
		if (!image_peek(&bytes, image, table.offset + at, seen + 1, err))
			return false;
		bytes = str_slice(bytes, 0, MIN(left, LIMIT_SYMBOL_NAME + 1));
		const char *end = memchr(bytes.data + seen, 0, bytes.size - seen);
		*out = end ? str_from(bytes.data, (size_t)(end - bytes.data)) : bytes;
		if (end || bytes.size == left)
			return true;
		if (bytes.size > LIMIT_SYMBOL_NAME)
			return error_invalid(err, "a name is longer than the limit of %llu MiB",
					     (unsigned long long)(LIMIT_SYMBOL_NAME >> 20));
		seen = bytes.size;
	}
}

void image_expect(struct image *image, struct span coming)
{
	if (image->expect && coming.size && image_holds(image, coming))
		image->expect(image, coming);
}

bool image_sketch(struct str *out, struct image *image, struct span wanted, struct error *err)
{
	*out = STR("");
	if (!image->sketch || !wanted.size || !image_holds(image, wanted) ||
	    image->sketch(out, image, wanted, err))
		return true;
	image->window = STR("");
	image->failed = true;
	return false;
}
