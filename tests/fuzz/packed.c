/*
 * Tars, and the cache's records. The input's first byte chooses a reader. A record is sealed here,
 * since its checksum would stop nearly every mutation.
 */
#include "fuzz.h"

#include "archive/contents.h"
#include "base/path.h"
#include "channel/repodata.h"
#include "index/page.h"
#include "sdist/memo.h"
#include "sdist/survey.h"

/* The input is a record's head, behind its length, and then its body. */
static struct cache_entry entry_of(struct arena *arena, struct str input)
{
	struct buf body = { .arena = arena };
	struct reader in = reader_of(input);
	struct str head = reader_str(&in);
	pack_sealed(&body, reader_bytes(&in, reader_left(&in)));
	return (struct cache_entry){ head, buf_str(&body) };
}

static void read_page(struct arena *arena, struct str input)
{
	struct page page = page_open(entry_of(arena, input));
	for (size_t i = 0; i < MIN(page.count, (size_t)8); i++) {
		struct links files = { 0 };
		version_is_prerelease(page_release(&page, i).version);
		page_files(&files, arena, &page, i, NULL);
		vec_each (link, files)
			link_complete(link, arena);
	}
}

static void read_repodata(struct arena *arena, struct str input)
{
	struct conda_records records = { 0 };
	struct error err;
	if (!repodata_find(&records, arena, entry_of(arena, input), &(struct conda_place){ 0 }, STR("a"),
			   &err))
		CHECK(err.kind == ERROR_DAMAGED);
	vec_each (record, records) {
		conda_record_compare(records.items, record);
		conda_record_filename(arena, record);
		conda_needs_each (text, record->depends)
			CHECK(text->size <= input.size);
	}
}

static void read_memo(struct arena *arena, struct str input)
{
	struct sdist sdist = memo_unpack(arena, input);
	struct str packed = memo_pack(arena, &sdist);
	sdist = memo_unpack(arena, packed);
	CHECK(str_equal(memo_pack(arena, &sdist), packed));
}

static void read_source_archive(struct arena *arena, struct str input)
{
	struct survey survey;
	struct sdist sdist = { 0 };
	bool is_settled;
	if (!survey_archive(&survey, arena, source_from_bytes(arena, input), STR(""), NULL))
		return;
	CHECK(!path_is_outside(survey.top));
	survey_judge(&sdist, &is_settled, arena, &survey, (struct strs){ &STR("provider"), 1 }, NULL);
}

static void read_conda_tar(struct arena *arena, struct str input)
{
	struct contents contents;
	struct str bytes;
	if (!contents_open_tar(&contents, arena, source_from_bytes(arena, input),
			       (struct span){ 0, input.size }, NULL) ||
	    !contents.members.count)
		return;
	const struct member *last = &vec_last(contents.members);
	if (contents_read(&bytes, arena, &contents, last, MIB(1), NULL))
		CHECK(bytes.size == last->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const readers[])(struct arena *, struct str) = {
		read_page, read_repodata, read_memo, read_source_archive, read_conda_tar,
	};
	AUTO(arena_release) struct arena arena = { 0 };
	if (size)
		readers[data[0] % COUNT_OF(readers)](&arena, str_skip(str_from(data, size), 1));
	return 0;
}
