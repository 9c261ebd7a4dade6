#include "archive/cursor.h"

#include "base/limit.h"

enum {
	HISTORY = 128 << 10,
	INFLATER_SIZE = 96 << 10,
	LOCAL_FETCH = 128 << 10,
	LEAST_FETCH = 32 << 10,
	TABLE_RATIO = 5, /* how well symbol tables compress */
};

#define MOST_FETCH MIB(4)
/* Going back to the tables after a long way forward then costs no request. */
#define KEPT_HEAD MIB(16)

struct str packed_at(const struct packed *packed, uint64_t offset)
{
	struct str bytes = pieces_at(packed->kept, offset);
	return str_slice(bytes.size ? bytes : pieces_at(packed->member.at_hand, offset), 0,
			 packed_end(packed) - offset);
}

bool packed_keep(struct str *out, struct packed *packed, struct span place, struct error *err)
{
	*out = str_slice(packed_at(packed, place.offset), 0, place.size);
	if (out->size == place.size)
		return true;
	claim_more(packed->claim, place.size);
	if (!source_read(out, packed->arena, packed->member.source, place.offset, place.size, err))
		return false;
	vec_push(packed->arena, &packed->kept, (struct piece){ place, *out });
	packed->kept_size += place.size;
	return true;
}

/* Enough to reach the goal if the next bytes compress as the last ones did, and not much more. */
static uint64_t fetch_size(struct cursor *cursor)
{
	uint64_t at = window_end(&cursor->window), left = cursor->goal - MIN(cursor->goal, at);
	uint64_t last = cursor->last_fetch.size, gave = at - MIN(at, cursor->last_fetch.output_before);
	double guess =
		last && gave ? (double)left * (double)last / (double)gave * 1.1 : (double)left / TABLE_RATIO;
	uint64_t size = (uint64_t)MIN(guess + LEAST_FETCH, (double)MOST_FETCH);
	size = MAX(size, left < LEAST_FETCH ? last / 4 : 0);
	cursor->last_fetch.size = size;
	cursor->last_fetch.output_before = at;
	return size;
}

static bool fetch(struct cursor *cursor, struct error *err)
{
	struct packed *packed = cursor->packed;
	struct span place = { cursor->input_end, packed_end(packed) - cursor->input_end };
	vec_each (piece, packed->kept)
		if (piece->place.offset > place.offset)
			place.size = MIN(place.size, piece->place.offset - place.offset);
	bool is_local = source_has(packed->member.source, place.offset, place.size);
	uint64_t size = is_local ? LOCAL_FETCH : fetch_size(cursor);
	place.size = MIN(place.size, size);
	if (!is_local && !packed->member.is_read_once &&
	    place.offset + place.size - packed->member.place.offset <= KEPT_HEAD)
		return packed_keep(&cursor->input, packed, place, err);
	arena_release(cursor->passing);
	claim_more(packed->claim, place.size - MIN(place.size, cursor->passing_size));
	cursor->passing_size = MAX(place.size, cursor->passing_size);
	return source_read(&cursor->input, cursor->passing, packed->member.source, place.offset, place.size,
			   err);
}

/* Gives nothing only at the stream's end. */
static bool inflate_some(size_t *made, struct cursor *cursor, char *buffer, size_t room, struct error *err)
{
	for (;;) {
		size_t offered = cursor->input.size;
		if (!inflater_run(made, cursor->inflater, &cursor->input, buffer, room))
			break;
		if (*made || inflater_has_ended(cursor->inflater))
			return true;
		if (cursor->input.size && cursor->input.size < offered)
			continue;
		if (cursor->input.size || cursor->input_end == packed_end(cursor->packed))
			break;
		cursor->input = packed_at(cursor->packed, cursor->input_end);
		if (!cursor->input.size && !fetch(cursor, err))
			return false;
		cursor->input_end += cursor->input.size;
	}
	return error_invalid(err, "its compressed data is damaged");
}

static bool check_whole(struct cursor *cursor, struct error *err)
{
	size_t surplus;
	char byte;
	return inflate_some(&surplus, cursor, &byte, 1, err) &&
	       ((!surplus && inflater_crc(cursor->inflater) == cursor->packed->member.crc) ||
		error_invalid(err, "its data does not have the CRC that the zip lists"));
}

static bool produce(size_t *made, void *self, char *buffer, size_t room, struct error *err)
{
	struct cursor *cursor = self;
	if (!inflate_some(made, cursor, buffer, room, err))
		return false;
	if (!*made)
		return error_invalid(err, "it is shorter than the zip lists");
	return !cursor->is_from_start || window_end(&cursor->window) + *made < cursor->window.total ||
	       check_whole(cursor, err);
}

bool cursor_init(struct cursor *out, struct packed *packed, struct error *err)
{
	claim_more(packed->claim, INFLATER_SIZE);
	*out = (struct cursor){
		.packed = packed,
		.window = { packed->arena, packed->claim, produce, out, HISTORY, packed->member.size },
		.passing = arena_child(packed->arena),
	};
	cursor_move(out, packed->member.place.offset, 0);
	return inflater_new(&out->inflater, packed->arena, err);
}

void cursor_move(struct cursor *cursor, uint64_t input_at, uint64_t output_at)
{
	cursor->input = STR("");
	cursor->input_end = input_at;
	cursor->last_fetch.size = 0;
	window_restart(&cursor->window, output_at);
}

bool cursor_count(uint64_t *out, struct cursor *cursor, uint64_t most)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	char *buffer = arena_alloc_raw(&scratch, HISTORY);
	for (*out = 0; *out <= most && !inflater_has_ended(cursor->inflater);) {
		size_t made;
		if (!inflate_some(&made, cursor, buffer, HISTORY, NULL))
			return false;
		*out += made;
	}
	return *out <= most && cursor->input_end == packed_end(cursor->packed) && !cursor->input.size &&
	       !inflater_surplus(cursor->inflater);
}
