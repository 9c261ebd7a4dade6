/* A zip's directory, and each part of the facts of what it holds. */
#include "fuzz.h"

#include "abi/extract.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_release) struct arena arena = { 0 };
	struct contents contents;
	struct facts facts = { 0 };
	struct extract_request request = { .known = &facts, .scan_limit = MIB(4) };
	struct str packed;
	if (!contents_open_zip(&contents, &arena, source_from_bytes(&arena, str_from(data, size)), NULL))
		return 0;
	for (; request.part < FACTS_PARTS && extract_facts(&packed, &arena, &contents, &request, NULL);
	     request.part++)
		CHECK(facts_add(&facts, &arena, request.part, packed));
	return 0;
}
