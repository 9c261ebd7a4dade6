/* The input is the end of a deflate stream, which is read from its tail and from its start. */
#include "fuzz.h"

#include "archive/ends.h"
#include "io/inflate.h"

enum { STORED_BLOCKS = 3, STORED_SIZE = 60000, MOST_INFLATED = 1 << 20 };

static struct str with_stored_blocks(struct arena *arena, struct str end)
{
	struct buf stream = { .arena = arena };
	char *text = arena_alloc_raw(arena, STORED_SIZE);
	memset(text, 0x01, STORED_SIZE);
	for (size_t i = 0; i < STORED_BLOCKS; i++) {
		pack_uint(&stream, 0, 1);
		pack_uint(&stream, STORED_SIZE, 2);
		pack_uint(&stream, (uint16_t)~STORED_SIZE, 2);
		buf_add(&stream, str_from(text, STORED_SIZE));
	}
	buf_add(&stream, end);
	return buf_str(&stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(claim_end) struct claim claim = { .budget = BUDGET_MEMBERS };
	AUTO(arena_release) struct arena arena = { 0 };
	struct str stream = with_stored_blocks(&arena, str_from(data, size)), input = stream, bytes;
	char *plain = arena_alloc_raw(&arena, MOST_INFLATED);
	struct inflater *inflater;
	struct image *image;
	size_t inflated;
	CHECK(inflater_new(&inflater, &arena, NULL));
	bool is_sound = inflater_run(&inflated, inflater, &input, plain, MOST_INFLATED) &&
			inflater_has_ended(inflater) && !input.size && !inflater_surplus(inflater);
	struct packed_member member = {
		.source = source_from_bytes(&arena, stream),
		.place = { 0, stream.size },
		.size = MAX(inflated, (size_t)STORED_BLOCKS * STORED_SIZE),
		.crc = inflater_crc(inflater),
	};
	CHECK(ends_image(&image, &arena, &claim, &member, NULL));
	for (uint64_t back = 1; back < member.size; back *= 7) {
		uint64_t at = member.size - back;
		if (image_peek(&bytes, image, at, MIN(back, (uint64_t)500), NULL))
			CHECK(!is_sound || !memcmp(bytes.data, plain + at, bytes.size));
		else
			CHECK(!is_sound);
	}
	return 0;
}
