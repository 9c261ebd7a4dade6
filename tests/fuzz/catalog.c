/* The input is the sealed part of a catalog: its checksum would stop nearly every mutation. */
#include "fuzz.h"

#include "catalog/format.h"

static void see_name(void *self, struct str name, struct str wheels)
{
	CHECK(!memchr(name.data, 0, name.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct catalog catalog = { 0 };
	struct buf file = { .arena = &arena }, sha256 = file;
	struct facts facts = { 0 };
	struct str packed;
	buf_add(&file, STR(CATALOG_MAGIC));
	pack_varint(&file, CATALOG_FORMAT);
	pack_varint(&file, FACTS_FORMAT);
	pack_sealed(&file, str_from(data, size));
	if (!catalog_open(&catalog, &arena, buf_str(&file), true, NULL))
		return 0;
	for (size_t i = 0; i < MIN(catalog.hashes.size, (size_t)CATALOG_DIGEST_SIZE); i++)
		buf_format(&sha256, "%02x", (uint8_t)catalog.hashes.data[i]);
	if (catalog_find(&packed, &arena, &catalog, buf_str(&sha256), FACTS_LINKS, NULL) && packed.size)
		CHECK(facts_add(&facts, &arena, FACTS_LINKS, packed));
	catalog_each_name(&catalog, see_name, NULL, NULL);
	return 0;
}
