#include "archive/backend.h"
#include "archive/stream.h"
#include "base/path.h"
#include "base/sort.h"

#define DECOMPRESSOR MIB(4) /* about what a pass holds, beside its members */

struct tar {
	struct contents_backend backend;
	struct source *source;
	struct span place;
};

static struct stream_entry entry_of(const struct contents_backend *self, const struct member *member)
{
	const struct tar *tar = (const struct tar *)self;
	return (struct stream_entry){ tar->source, tar->place, member->index, member->size };
}

static bool read_member(struct str *out, struct arena *arena, const struct contents_backend *self,
			const struct member *member, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct stream_entry entry = entry_of(self, member);
	struct unpack *archive;
	return stream_open(&archive, &scratch, &entry, err) &&
	       stream_read(out, arena, archive, member->size, err);
}

static bool visit_member(const struct visit *visit, size_t index, const struct stream_entry *entry,
			 struct unpack *archive, struct error *err)
{
	AUTO(claim_end) struct claim claim = { .budget = BUDGET_MEMBERS };
	AUTO(arena_release) struct arena scratch = { 0 };
	return visit->see(visit->self, index, stream_image(&scratch, &claim, entry, archive), err) ||
	       member_failed(visit->members.items[index], err);
}

static bool visit_members(const struct contents_backend *self, const struct visit *visit, struct error *err)
{
	AUTO(claim_end) struct claim claim = { .budget = BUDGET_FETCHED_AHEAD };
	AUTO(arena_release) struct arena scratch = { 0 };
	const struct tar *tar = (const struct tar *)self;
	struct numbers order = { 0 };
	struct unpack *archive;
	for (size_t i = 0; i < visit->members.count; i++)
		vec_push(&scratch, &order, (uint64_t)visit->members.items[i]->index << 32 | i);
	numbers_sort_unique(&order);
	claim_more(&claim, DECOMPRESSOR);
	if (!unpack_open(&archive, &scratch, tar->source, tar->place.offset, tar->place.size, err))
		return false;
	uint64_t passed = 0;
	vec_each (place, order) {
		struct stream_entry entry = entry_of(self, visit->members.items[(uint32_t)*place]);
		for (struct unpack_entry found; passed <= entry.index; passed++)
			if (!unpack_next(&found, archive, err))
				return false;
		if (!visit_member(visit, (uint32_t)*place, &entry, archive, err))
			return false;
	}
	return true;
}

static void add_entry(struct contents *contents, struct arena *arena, const struct unpack_entry *entry,
		      uint32_t index)
{
	struct str path = path_normalize(arena, entry->path);
	if (entry->kind == UNPACK_FILE)
		vec_push(arena, &contents->members,
			 (struct member){ .path = path, .size = entry->size, .index = index });
	if (entry->kind != UNPACK_SYMLINK && entry->kind != UNPACK_HARDLINK)
		return;
	struct str folder = entry->kind == UNPACK_SYMLINK ? path_folder(path) : STR("");
	vec_push(
		arena, &contents->links,
		(struct member_link){ path, path_normalize(arena, path_join(arena, folder, entry->target)) });
}

bool contents_open_tar(struct contents *out, struct arena *arena, struct source *source, struct span place,
		       struct error *err)
{
	AUTO(claim_end) struct claim claim = { .budget = BUDGET_FETCHED_AHEAD };
	AUTO(arena_release) struct arena scratch = { 0 };
	struct tar *tar = arena_new(arena, struct tar);
	struct listing_size total = { 0 };
	struct unpack *archive;
	*tar = (struct tar){ { read_member, visit_members }, source, place };
	*out = (struct contents){ .backend = &tar->backend };
	claim_more(&claim, DECOMPRESSOR);
	if (!unpack_open(&archive, &scratch, source, place.offset, place.size, err))
		return false;
	for (uint64_t path_bytes = 0; path_bytes <= LIMIT_LISTING;) {
		struct unpack_entry entry;
		if (!unpack_next(&entry, archive, err))
			return false;
		if (entry.kind == UNPACK_END)
			return true;
		add_entry(out, arena, &entry, (uint32_t)total.members);
		if (!listing_add(&total, entry.header_size + entry.size, err))
			return false;
		path_bytes += entry.path.size + entry.target.size;
	}
	return error_set(err, "the archive's paths are larger than the limit of %llu MiB",
			 (unsigned long long)(LIMIT_LISTING >> 20));
}
