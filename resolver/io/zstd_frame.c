#include "io/zstd_frame.h"

#include <zstd.h>

#include "io/library.h"

#define FUNCTIONS(X) \
	X(ZSTD_compress) X(ZSTD_compressBound) X(ZSTD_decompress) X(ZSTD_getFrameContentSize) X(ZSTD_isError)
LAZY_LIBRARY(zstd, "libzstd.so.1", FUNCTIONS)

enum { LEVEL = 19 };

bool zstd_pack(struct str *out, struct arena *arena, struct str bytes, struct error *err)
{
	if (!zstd_load(err))
		return false;
	size_t room = zstd.ZSTD_compressBound(bytes.size);
	char *data = arena_alloc_raw(arena, room);
	*out = str_from(data, zstd.ZSTD_compress(data, room, bytes.data, bytes.size, LEVEL));
	return !zstd.ZSTD_isError(out->size) || error_set(err, "zstd could not compress");
}

bool zstd_unpack(struct str *out, struct arena *arena, struct str frame, uint64_t limit, struct error *err)
{
	if (!zstd_load(err))
		return false;
	unsigned long long size = zstd.ZSTD_getFrameContentSize(frame.data, frame.size);
	if (size > limit)
		return error_invalid(err,
				     "a compressed part is damaged, or larger than the limit of %llu MiB",
				     (unsigned long long)(limit >> 20));
	char *data = arena_alloc_raw(arena, size);
	*out = str_from(data, size);
	return zstd.ZSTD_decompress(data, size, frame.data, frame.size) == size ||
	       error_invalid(err, "a compressed part is damaged");
}
