/* ELF, PE, COFF and Mach-O, and the fat binaries in them. */
#include "fuzz.h"

#include "binary/binary.h"
#include "binary/fatbin.h"

/* Gives only what was asked for, in memory of its own, so that a view that is kept too long is seen. */
struct narrow_image {
	struct image image;
	struct str bytes;
	struct arena arena;
};

static bool fill(struct image *image, struct span wanted, struct error *err)
{
	struct narrow_image *narrow = (struct narrow_image *)image;
	arena_release(&narrow->arena);
	image->offset = wanted.offset;
	image->window = str_copy(&narrow->arena, str_slice(str_skip(narrow->bytes, wanted.offset), 0,
							   MAX(wanted.size * 2, 32)));
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct image whole = image_of(str_from(data, size));
	struct narrow_image narrow = { { .size = size, .fill = fill }, whole.window };
	struct binary_options options = { STR("libseed.so") };
	struct binaries found, again;
	struct gpu_targets targets = { 0 };
	struct span section;
	CHECK(binary_read(&found, &arena, &whole, &options, NULL) ==
	      binary_read(&again, &arena, &narrow.image, &options, NULL));
	CHECK(found.count == again.count);
	for (size_t i = 0; i < found.count; i++)
		CHECK(found.items[i].imports.count == again.items[i].imports.count &&
		      found.items[i].exports.count == again.items[i].exports.count &&
		      str_equal(found.items[i].soname, again.items[i].soname));
	/* As if it were costly to reach, so that what it needs is inferred. */
	narrow.image.packed_size = (uint64_t)1 << 40;
	binary_read(&again, &arena, &narrow.image, &options, NULL);
	if (binary_find_fatbins(&section, &narrow.image, NULL))
		fatbin_read(&targets, &arena, &narrow.image, section, size, NULL);
	arena_release(&narrow.arena);
	return 0;
}
