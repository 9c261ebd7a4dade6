#include "fuzz.h"

#include "python/metadata.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct metadata metadata = metadata_parse(&arena, str_from(data, size));
	struct buf packed = { .arena = &arena }, again = { .arena = &arena };
	metadata_pack(&packed, &metadata);
	struct reader in = reader_of(buf_str(&packed));
	metadata = metadata_unpack(&in, &arena);
	metadata_pack(&again, &metadata);
	CHECK(!in.overrun && !reader_left(&in) && str_equal(buf_str(&packed), buf_str(&again)));
	return 0;
}
