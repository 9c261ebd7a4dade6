#include "archive/tail.h"

#include "archive/block.h"
#include "base/limit.h"

enum { MOST_FALSE_ENTRIES = 16, BLOCK_SIZE = 48 << 10, TABLE_RATIO = 6 };

/* A tail is inflated several times, so it stays in memory. */
#define LONGEST_TAIL MIB(40)
#define TRUSTED_SAMPLE MIB(2)

struct tail tail_of(struct packed *packed)
{
	uint64_t size = packed->member.size;
	return (struct tail){
		.packed = packed, .fetched_from = packed_end(packed), .start = size, .goal = size
	};
}

static void enter(struct tail *tail, size_t twin, uint64_t bit, uint64_t start)
{
	struct cursor *cursor = &tail->twins[twin];
	inflater_enter(cursor->inflater, (uint8_t)*packed_at(tail->packed, bit / 8).data, bit % 8,
		       twin ? (char)0xff : (char)0);
	cursor_move(cursor, bit / 8 + 1, start);
}

static void rewind_twins(struct tail *tail)
{
	for (size_t twin = 0; tail->entry_bit && twin < 2; twin++)
		enter(tail, twin, tail->entry_bit, tail->start);
}

/* Fetches `step` more bytes, and moves the entry to the first block in them, if there is one. */
static bool extend(struct tail *tail, uint64_t step, struct error *err)
{
	uint64_t size = tail->packed->member.size, inflated;
	struct str bytes;
	for (size_t twin = 0; twin < 2; twin++)
		if (!tail->twins[twin].inflater && !cursor_init(&tail->twins[twin], tail->packed, err))
			return false;
	tail->fetched_from -= step;
	if (!packed_keep(&bytes, tail->packed, (struct span){ tail->fetched_from, step }, err))
		return false;
	for (size_t bit = 0;
	     tail->false_entries < MOST_FALSE_ENTRIES && (bit = block_find(bytes, bit)) != SIZE_MAX; bit++) {
		enter(tail, 0, tail->fetched_from * 8 + bit, 0);
		if (cursor_count(&inflated, &tail->twins[0], size)) {
			uint64_t old = tail->entry_bit ? tail->entry_bit / 8 : packed_end(tail->packed);
			tail->entry_bit = tail->fetched_from * 8 + bit;
			tail->last_gain.packed = old - tail->entry_bit / 8;
			tail->last_gain.inflated = tail->start - MIN(size - inflated, tail->start);
			tail->start = size - inflated;
			break;
		}
		tail->false_entries++;
	}
	rewind_twins(tail);
	return true;
}

static size_t count_agreeing(const char *a, const char *b, size_t size)
{
	enum { RUN = 512 };
	size_t same = 0;
	while (size - same >= RUN && !memcmp(a + same, b + same, RUN))
		same += RUN;
	while (same < size && a[same] == b[same])
		same++;
	return same;
}

static bool show_exact(bool *found, struct tail *tail, struct image *image, struct span wanted,
		       struct error *err)
{
	struct window *a = &tail->twins[0].window, *b = &tail->twins[1].window;
	if (wanted.offset < MAX(a->offset, b->offset))
		rewind_twins(tail);
	if (!window_reach(a, wanted, err) || !window_reach(b, wanted, err))
		return false;
	const char *data = a->data + (wanted.offset - a->offset);
	image->offset = wanted.offset;
	image->window = str_from(data, count_agreeing(data, b->data + (wanted.offset - b->offset),
						      MIN(window_end(a), window_end(b)) - wanted.offset));
	*found = image->window.size >= wanted.size;
	return true;
}

static uint64_t next_step(struct tail *tail, uint64_t offset)
{
	uint64_t fetched = packed_end(tail->packed) - tail->fetched_from;
	if (!fetched) /* what is at hand, which runs on past the member's data */
		return ENDS_FIRST_TAIL - 64;
	if (!tail->entry_bit)
		return fetched;
	/* The bytes are there but unknown: double the run-up to them. */
	if (offset >= tail->start)
		return tail->last_step = MAX(MAX(tail->last_step * 2, fetched / 4), (uint64_t)BLOCK_SIZE);
	double ratio = MIN((double)tail->last_gain.packed / (double)(tail->last_gain.inflated + 1), 1.0);
	/* A small sample may be a signature or a hash table, so it is not trusted far. */
	if (fetched < TRUSTED_SAMPLE)
		ratio = MIN(ratio, 1.0 / TABLE_RATIO);
	uint64_t step =
		(uint64_t)((double)(tail->start - MIN(offset, tail->goal)) * ratio * 1.1) + BLOCK_SIZE;
	return MAX(fetched < TRUSTED_SAMPLE ? MIN(step, TRUSTED_SAMPLE) : step, fetched / 4);
}

/* `*grew` is false if the tail has become too long to be worth it. */
static bool grow(bool *grew, struct tail *tail, uint64_t offset, uint64_t floor, struct error *err)
{
	uint64_t step = next_step(tail, offset);
	*grew = tail->false_entries < MOST_FALSE_ENTRIES && floor + step <= tail->fetched_from &&
		packed_end(tail->packed) - tail->fetched_from + step <= LONGEST_TAIL;
	return !*grew || extend(tail, step, err);
}

bool tail_fill(bool *found, struct tail *tail, struct image *image, struct span wanted, uint64_t floor,
	       struct error *err)
{
	*found = false;
	for (bool grew = true; grew && !*found;)
		if ((wanted.offset >= tail->start && !show_exact(found, tail, image, wanted, err)) ||
		    (!*found && !grow(&grew, tail, wanted.offset, floor, err)))
			return false;
	return true;
}

bool tail_sketch(struct str *out, struct tail *tail, struct image *image, struct span wanted, uint64_t floor,
		 struct error *err)
{
	bool grew = true, is_exact;
	*out = STR("");
	if (tail->has_sketched && !grow(&grew, tail, wanted.offset, floor, err))
		return false;
	tail->has_sketched = true;
	while (grew && wanted.offset < tail->start)
		if (!grow(&grew, tail, wanted.offset, floor, err))
			return false;
	if (grew && !show_exact(&is_exact, tail, image, wanted, err))
		return false;
	if (grew && !is_exact)
		*out = str_from(image->window.data, wanted.size);
	return true;
}
