#include "base/reader.h"

size_t reader_count(struct reader *in)
{
	uint64_t count = reader_varint(in);
	if (count <= reader_left(in))
		return count;
	in->overrun = true;
	return 0;
}

struct str reader_cstring(struct reader *in)
{
	struct str text;
	str_cut(&text, NULL, str_skip(in->data, in->at), 0);
	reader_bytes(in, text.size + 1);
	return in->overrun ? STR("") : text;
}

struct strs reader_strs(struct reader *in, struct arena *arena)
{
	size_t count = reader_count(in);
	struct strs list = { 0 };
	if (count)
		vec_reserve(arena, &list, count);
	while (list.count < count)
		list.items[list.count++] = reader_str(in);
	return list;
}

void pack_uint(struct buf *out, uint64_t value, size_t size)
{
	buf_add(out, str_from(&value, size));
}

void pack_varint(struct buf *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buf_add_char(out, (char)(value | 0x80));
	buf_add_char(out, (char)value);
}

void pack_str(struct buf *out, struct str text)
{
	pack_varint(out, text.size);
	buf_add(out, text);
}

void pack_strs(struct buf *out, struct strs list)
{
	pack_varint(out, list.count);
	vec_each (item, list)
		pack_str(out, *item);
}

void pack_sealed(struct buf *out, struct str bytes)
{
	pack_uint(out, str_hash(bytes), sizeof(uint64_t));
	pack_str(out, bytes);
}

struct str reader_sealed(struct reader *in)
{
	uint64_t checksum = reader_u64(in);
	struct str bytes = reader_str(in);
	in->overrun |= str_hash(bytes) != checksum;
	return in->overrun ? STR("") : bytes;
}
