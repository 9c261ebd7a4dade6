#include "archive/ends.h"

#include "archive/tail.h"
#include "base/limit.h"

#define LONG_WAY MIB(8)
#define MARK_BEFORE MIB(4)
#define STORED_READ (256 << 10)

struct ends {
	struct image image;
	struct packed packed;
	struct cursor head;
	uint64_t reached, reached_input; /* the furthest that the head has been */
	/* A way back, saved near the end of the last long way forward. */
	struct {
		struct inflater *inflater;
		uint64_t input_at, output_at;
	} mark;
	struct tail tail;
};

static bool is_nearer_tail(const struct ends *ends, uint64_t offset)
{
	if (offset <= ends->reached)
		return false;
	return offset >= ends->tail.start || (ends->tail.start - offset) / 2 * 3 < offset - ends->reached;
}

static void go_back(struct ends *ends, uint64_t offset)
{
	if (ends->mark.inflater && ends->mark.output_at <= offset) {
		inflater_copy(ends->head.inflater, ends->mark.inflater);
		cursor_move(&ends->head, ends->mark.input_at, ends->mark.output_at);
	} else {
		inflater_reset(ends->head.inflater);
		cursor_move(&ends->head, ends->packed.member.place.offset, 0);
	}
}

static bool go_far(struct ends *ends, uint64_t offset, struct error *err)
{
	struct cursor *head = &ends->head;
	if ((!ends->mark.inflater && !inflater_new(&ends->mark.inflater, ends->packed.arena, err)) ||
	    !window_reach(&head->window, (struct span){ offset - MARK_BEFORE, 1 }, err))
		return false;
	inflater_copy(ends->mark.inflater, head->inflater);
	ends->mark.input_at = head->input_end - head->input.size;
	ends->mark.output_at = window_end(&head->window);
	return true;
}

static bool fill_from_head(struct ends *ends, struct span wanted, struct error *err)
{
	struct cursor *head = &ends->head;
	head->goal = MAX(head->goal, wanted.offset + wanted.size);
	if (wanted.offset < head->window.offset ||
	    (window_end(&head->window) < ends->mark.output_at && ends->mark.output_at <= wanted.offset))
		go_back(ends, wanted.offset);
	if ((wanted.offset > window_end(&head->window) + LONG_WAY && !go_far(ends, wanted.offset, err)) ||
	    !window_reach(&head->window, wanted, err))
		return false;
	ends->reached = MAX(ends->reached, window_end(&head->window));
	ends->reached_input = MAX(ends->reached_input, head->input_end);
	window_show(&head->window, &ends->image);
	return true;
}

static bool fill_deflated(struct image *image, struct span wanted, struct error *err)
{
	struct ends *ends = (struct ends *)image;
	bool found = false;
	if (is_nearer_tail(ends, wanted.offset) &&
	    !tail_fill(&found, &ends->tail, image, wanted, ends->reached_input, err))
		return false;
	return found || fill_from_head(ends, wanted, err);
}

static bool sketch_deflated(struct str *out, struct image *image, struct span wanted, struct error *err)
{
	struct ends *ends = (struct ends *)image;
	*out = image->window = STR("");
	return !is_nearer_tail(ends, wanted.offset) ||
	       tail_sketch(out, &ends->tail, image, wanted, ends->reached_input, err);
}

static void expect_deflated(struct image *image, struct span coming)
{
	struct ends *ends = (struct ends *)image;
	/* A parser keeps a few words for each symbol. */
	if (!ends->packed.member.is_read_once)
		claim_more(ends->packed.claim, MIN(coming.size, MIB(128)) / 5);
	if (coming.offset > ends->head.goal && is_nearer_tail(ends, coming.offset))
		ends->tail.goal = MIN(ends->tail.goal, coming.offset);
	else
		ends->head.goal = MAX(ends->head.goal, coming.offset + coming.size);
}

static bool fill_stored(struct image *image, struct span wanted, struct error *err)
{
	struct ends *ends = (struct ends *)image;
	struct cursor *head = &ends->head;
	uint64_t at = ends->packed.member.place.offset + wanted.offset;
	image->offset = wanted.offset;
	image->window = packed_at(&ends->packed, at);
	if (image->window.size >= wanted.size)
		return true;
	bool goes_on = wanted.offset <= ends->reached && wanted.offset + STORED_READ > ends->reached;
	uint64_t size = goes_on ? MIN(head->passing_size * 2, MIB(4)) : STORED_READ;
	size = MIN(MAX(MAX(size, (uint64_t)STORED_READ), wanted.size), image->size - wanted.offset);
	claim_more(ends->packed.claim, size - MIN(size, head->passing_size));
	head->passing_size = MAX(size, head->passing_size);
	ends->reached = wanted.offset + size;
	arena_release(head->passing);
	return source_read(&image->window, head->passing, ends->packed.member.source, at, size, err);
}

bool ends_image(struct image **out, struct arena *arena, struct claim *claim,
		const struct packed_member *member, struct error *err)
{
	struct ends *ends = arena_new(arena, struct ends);
	*out = &ends->image;
	ends->packed = (struct packed){ .member = *member, .arena = arena, .claim = claim };
	if (member->is_stored) {
		ends->image = (struct image){ .size = member->size, .fill = fill_stored };
		ends->head.passing = arena_child(arena);
		return member->size == member->place.size ||
		       error_invalid(err, "its size is not the one that the zip lists");
	}
	ends->image = (struct image){
		.size = member->size,
		.packed_size = member->place.size,
		.fill = fill_deflated,
		.expect = expect_deflated,
		.sketch = sketch_deflated,
	};
	ends->reached_input = member->place.offset;
	ends->tail = tail_of(&ends->packed);
	if (!cursor_init(&ends->head, &ends->packed, err))
		return false;
	ends->head.is_from_start = true;
	return true;
}
