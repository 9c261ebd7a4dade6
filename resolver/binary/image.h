/*
 * Random access to the bytes of one file, for parsers that do no I/O. The bytes may be inflated on
 * demand, so that ascending reads are cheap and going back is not.
 */
#pragma once

#include "base/error.h"
#include "base/reader.h"

struct span {
	uint64_t offset, size;
};

struct image {
	uint64_t size;
	/* Its compressed size if reaching a place means fetching the way to it; otherwise 0. */
	uint64_t packed_size;
	struct str window; /* the bytes at hand, which start at `offset` */
	uint64_t offset;
	/* Moves the window so that it holds `wanted`, which lies inside the file. */
	bool (*fill)(struct image *image, struct span wanted, struct error *err);
	/* These two may be NULL. */
	void (*expect)(struct image *image, struct span coming);
	bool (*sketch)(struct str *out, struct image *image, struct span wanted, struct error *err);
	bool failed; /* `fill` failed, so that an error says nothing about the file's format */
};

static inline struct image image_of(struct str bytes)
{
	return (struct image){ .size = bytes.size, .window = bytes };
}

static inline bool image_holds(const struct image *image, struct span span)
{
	return span.offset <= image->size && span.size <= image->size - span.offset;
}

bool image_fill(struct image *image, struct span wanted, struct error *err);

/*
 * `least` bytes or more from `offset`. Like all results here, they last until the next call. A
 * range outside the file is ERROR_INVALID.
 */
static inline bool image_peek(struct str *out, struct image *image, uint64_t offset, uint64_t least,
			      struct error *err)
{
	uint64_t skip = offset - image->offset;
	if ((offset < image->offset || skip > image->window.size || least > image->window.size - skip) &&
	    !image_fill(image, (struct span){ offset, least }, err))
		return false;
	*out = str_skip(image->window, offset - image->offset);
	return true;
}

/* A little-endian reader of exactly those bytes. */
static inline bool image_read(struct reader *out, struct image *image, uint64_t offset, uint64_t size,
			      struct error *err)
{
	struct str bytes;
	if (!image_peek(&bytes, image, offset, size, err))
		return false;
	*out = reader_of(str_slice(bytes, 0, size));
	return true;
}

/* The text at `at` in a table of texts that each end with a zero byte, or with the table. */
bool image_text(struct str *out, struct image *image, struct span table, uint64_t at, struct error *err);
/* Announces later reads, so that their bytes can come with fewer requests. */
void image_expect(struct image *image, struct span coming);
/*
 * Those bytes with zeros for any that cannot be had cheaply, for a table that can be checked. In a
 * compressed file, zeros are copied from zeros all the way back to its start, so the guess is mostly
 * right. Each call pays more for a better one. Gives nothing once a plain read is as good.
 */
bool image_sketch(struct str *out, struct image *image, struct span wanted, struct error *err);
