/*
 * Bounded reading of untrusted bytes, and the matching writers for packed records. A read past
 * the end gives zero or nothing and sets `overrun`, which stays set.
 */
#pragma once

#include "base/str.h"

struct reader {
	struct str data;
	size_t at;
	bool overrun, big_endian;
};

static inline struct reader reader_of(struct str data)
{
	return (struct reader){ .data = data };
}

static inline size_t reader_left(const struct reader *in)
{
	return in->overrun ? 0 : in->data.size - in->at;
}

static inline void reader_seek(struct reader *in, uint64_t offset)
{
	if (offset > in->data.size)
		in->overrun = true;
	else
		in->at = offset;
}

static inline struct str reader_bytes(struct reader *in, uint64_t size)
{
	if (size > reader_left(in)) {
		in->overrun = true;
		return STR("");
	}
	in->at += size;
	return str_slice(in->data, in->at - size, in->at);
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t reader_uint(struct reader *in, size_t size)
{
	struct str bytes = reader_bytes(in, size);
	uint64_t value = 0;
	if (bytes.size == size)
		memcpy(&value, bytes.data, size);
	return in->big_endian && size ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

#define reader_u8(in) ((uint8_t)reader_uint(in, 1))
#define reader_u16(in) ((uint16_t)reader_uint(in, 2))
#define reader_u32(in) ((uint32_t)reader_uint(in, 4))
#define reader_u64(in) reader_uint(in, 8)

/* Unsigned LEB128. */
static inline uint64_t reader_varint(struct reader *in)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = reader_u8(in);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->overrun = true;
	return 0;
}

/* A count of items that take a byte or more each, so that it is safe to allocate for. */
size_t reader_count(struct reader *in);
/* Text up to a zero byte, which is skipped. */
struct str reader_cstring(struct reader *in);

static inline struct str reader_str(struct reader *in)
{
	return reader_bytes(in, reader_varint(in));
}

struct strs reader_strs(struct reader *in, struct arena *arena);

void pack_uint(struct buf *out, uint64_t value, size_t size);
void pack_varint(struct buf *out, uint64_t value);
void pack_str(struct buf *out, struct str text);
void pack_strs(struct buf *out, struct strs list);

/* Bytes behind their checksum, for a part of a file that is checked only when it is used. */
void pack_sealed(struct buf *out, struct str bytes);
struct str reader_sealed(struct reader *in);
