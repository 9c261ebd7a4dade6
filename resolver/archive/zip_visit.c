/*
 * Reads many members of a zip with few requests. They are taken in waves: what each member of a
 * wave needs first is fetched at once, with neighbouring ranges joined, and then all are read.
 */
#include "archive/ends.h"
#include "archive/stream.h"
#include "archive/zip.h"
#include "base/sort.h"

enum {
	WHOLE_PACKED = 160 << 10, /* up to this size, two ends would save too little */
	WHOLE_INFLATED = 2 << 20,
	FIRST_FORWARD = 1 << 20,
	JOINED_GAP = 24 << 10,
	LONGEST_JOINED = 1 << 20,
	WAVE = 6 << 20,
	LOOK_AHEAD = 22, /* libarchive peeks past a member; the zip's end record is always there */
	LOCAL_WIDTH = 4,
	REMOTE_WIDTH = 16,
};

struct wave {
	const struct zip *zip;
	const struct visit *visit;
	const uint64_t *order; /* each is an entry's index, over its index in the visit */
	size_t count;
	struct pieces pieces;
	struct arena *arenas; /* one for each piece */
};

static const struct zip_entry *entry_of(const struct zip *zip, const struct member *member)
{
	return &zip->entries.items[member->index];
}

static bool is_read_whole(const struct zip_entry *entry, const struct member *member)
{
	return entry->packed_size <= WHOLE_PACKED && member->size <= WHOLE_INFLATED;
}

static struct stream_entry stream_of(const struct zip *zip, const struct member *member)
{
	struct span place = entry_of(zip, member)->place;
	return (struct stream_entry){
		zip->source, { place.offset, place.size + LOOK_AHEAD }, 0, member->size
	};
}

static bool get_bytes(struct str *out, struct arena *arena, const struct zip *zip, struct pieces at_hand,
		      struct span place, struct error *err)
{
	*out = str_slice(pieces_at(at_hand, place.offset), 0, place.size);
	return out->size == place.size || source_read(out, arena, zip->source, place.offset, place.size, err);
}

static bool read_whole(struct str *out, struct arena *arena, const struct zip *zip, struct pieces at_hand,
		       const struct member *member, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct stream_entry entry = stream_of(zip, member);
	struct unpack *archive;
	if (entry.place.size <= FIRST_FORWARD) {
		struct str packed;
		if (!get_bytes(&packed, &scratch, zip, at_hand, entry.place, err))
			return false;
		entry.source = source_from_bytes(&scratch, packed);
		entry.place.offset = 0;
	}
	return stream_open(&archive, &scratch, &entry, err) &&
	       stream_read(out, arena, archive, member->size, err);
}

bool zip_read(struct str *out, struct arena *arena, const struct contents_backend *self,
	      const struct member *member, struct error *err)
{
	return read_whole(out, arena, (const struct zip *)self, (struct pieces){ 0 }, member, err);
}

static bool find_data(struct span *out, const struct zip *zip, struct pieces at_hand,
		      const struct zip_entry *entry, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct reader in = { 0 };
	if (!get_bytes(&in.data, &scratch, zip, at_hand,
		       (struct span){ entry->place.offset, ZIP_LOCAL_HEADER_SIZE }, err))
		return false;
	reader_seek(&in, ZIP_LOCAL_HEADER_SIZE - 4);
	uint64_t header_size = ZIP_LOCAL_HEADER_SIZE + reader_u16(&in);
	header_size += reader_u16(&in);
	*out = (struct span){ entry->place.offset + header_size, entry->packed_size };
	if (!str_starts_with(in.data, STR("PK\3\4")) || header_size + out->size > entry->place.size)
		return error_invalid(err, "its header in the zip is damaged");
	return !entry->is_encrypted || error_invalid(err, "it is encrypted");
}

bool contents_find_stored(struct span *out, const struct contents *zip, const struct member *member,
			  struct error *err)
{
	const struct zip *self = (const struct zip *)zip->backend;
	if (entry_of(self, member)->method != ZIP_STORED)
		return error_invalid(err, "`%.*s` is compressed twice", STR_ARG(member->path));
	return find_data(out, self, (struct pieces){ 0 }, entry_of(self, member), err) ||
	       member_failed(member, err);
}

static bool open_image(struct image **out, struct arena *arena, struct claim *claim, const struct wave *wave,
		       const struct member *member, struct error *err)
{
	const struct zip_entry *entry = entry_of(wave->zip, member);
	if (is_read_whole(entry, member)) {
		struct str bytes;
		claim_more(claim, member->size + entry->packed_size);
		if (!read_whole(&bytes, arena, wave->zip, wave->pieces, member, err))
			return false;
		*out = arena_new(arena, struct image);
		**out = image_of(bytes);
		return true;
	}
	if (entry->method != ZIP_DEFLATED && entry->method != ZIP_STORED) {
		struct stream_entry stream = stream_of(wave->zip, member);
		*out = stream_image(arena, claim, &stream, NULL);
		return true;
	}
	struct packed_member packed = {
		.source = wave->zip->source,
		.at_hand = wave->pieces,
		.size = member->size,
		.crc = member->crc,
		.is_stored = entry->method == ZIP_STORED,
		.is_read_once = wave->visit->access == ACCESS_FORWARD,
	};
	return find_data(&packed.place, wave->zip, wave->pieces, entry, err) &&
	       ends_image(out, arena, claim, &packed, err);
}

static bool visit_member(void *self, size_t position, struct error *err)
{
	const struct wave *wave = self;
	size_t index = (uint32_t)wave->order[position];
	const struct member *member = wave->visit->members.items[index];
	AUTO(claim_end) struct claim claim = { .budget = BUDGET_MEMBERS };
	AUTO(arena_release) struct arena scratch = { 0 };
	struct image *image;
	return (open_image(&image, &scratch, &claim, wave, member, err) &&
		wave->visit->see(wave->visit->self, index, image, err)) ||
	       member_failed(member, err);
}

/* Returns the number of bytes that this adds. */
static uint64_t plan_range(struct wave *wave, struct arena *arena, uint64_t offset, uint64_t size)
{
	if (source_has(wave->zip->source, offset, size))
		return 0;
	struct span *last = wave->pieces.count ? &vec_last(wave->pieces).place : NULL;
	if (last && offset >= last->offset && offset <= last->offset + last->size + JOINED_GAP) {
		uint64_t old = last->size;
		if (old < LONGEST_JOINED) {
			last->size = MAX(old, offset + size - last->offset);
			return last->size - old;
		}
	}
	vec_push(arena, &wave->pieces, (struct piece){ .place = { offset, size } });
	return size;
}

static uint64_t plan_member(struct wave *wave, struct arena *arena, const struct member *member)
{
	struct span place = stream_of(wave->zip, member).place;
	if (wave->visit->access == ACCESS_FORWARD || place.size <= WHOLE_PACKED + ENDS_FIRST_HEAD)
		return plan_range(wave, arena, place.offset, MIN(place.size, (uint64_t)FIRST_FORWARD));
	uint64_t head = plan_range(wave, arena, place.offset, ENDS_FIRST_HEAD);
	return head + plan_range(wave, arena, place.offset + place.size - ENDS_FIRST_TAIL, ENDS_FIRST_TAIL);
}

static bool fetch_piece(void *self, size_t index, struct error *err)
{
	const struct wave *wave = self;
	struct piece *piece = &wave->pieces.items[index];
	return source_read(&piece->bytes, &wave->arenas[index], wave->zip->source, piece->place.offset,
			   piece->place.size, err);
}

/* Takes as many of the `left` members as fit, and sets the wave's count. */
static bool run_wave(struct wave *wave, size_t left, struct error *err)
{
	AUTO(claim_end) struct claim claim = { .budget = BUDGET_FETCHED_AHEAD };
	AUTO(arena_release) struct arena scratch = { 0 };
	uint64_t bytes = 0;
	while (wave->count < left && bytes < WAVE)
		bytes += plan_member(wave, &scratch,
				     wave->visit->members.items[(uint32_t)wave->order[wave->count++]]);
	if (bytes)
		claim_more(&claim, bytes);
	wave->arenas = arena_array(&scratch, struct arena, wave->pieces.count);
	bool done = tasks_each(wave->pieces.count, 2 * (size_t)REMOTE_WIDTH, fetch_piece, wave, err) &&
		    tasks_each(wave->count,
			       bytes && wave->visit->access == ACCESS_ENDS ? REMOTE_WIDTH : LOCAL_WIDTH,
			       visit_member, wave, err);
	for (size_t i = 0; i < wave->pieces.count; i++)
		arena_release(&wave->arenas[i]);
	return done;
}

bool zip_visit(const struct contents_backend *self, const struct visit *visit, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct numbers order = { 0 };
	/* A directory lists its members in the order in which they lie, nearly always. */
	for (size_t i = 0; i < visit->members.count; i++)
		vec_push(&scratch, &order, (uint64_t)visit->members.items[i]->index << 32 | i);
	numbers_sort_unique(&order);
	for (size_t done = 0; done < order.count;) {
		struct wave wave = { .zip = (const struct zip *)self,
				     .visit = visit,
				     .order = order.items + done };
		if (!run_wave(&wave, order.count - done, err))
			return false;
		done += wave.count;
	}
	return true;
}
