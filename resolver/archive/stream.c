#include "archive/stream.h"

#include "base/limit.h"

/* A library's tables lie at its start, or shortly before what leads to them at its end. */
#define KEPT_HEAD MIB(16)
#define KEPT_HISTORY MIB(10)

struct stream {
	struct image image;
	struct stream_entry entry;
	struct arena *reopened;
	struct unpack *archive;
	struct window window;
	struct buf head; /* only of an entry that is larger than the window */
};

bool stream_open(struct unpack **out, struct arena *arena, const struct stream_entry *entry,
		 struct error *err)
{
	if (!unpack_open(out, arena, entry->source, entry->place.offset, entry->place.size, err))
		return false;
	for (uint64_t i = 0; i <= entry->index; i++) {
		struct unpack_entry found;
		if (!unpack_next(&found, *out, err))
			return false;
		if (found.kind == UNPACK_END)
			return error_invalid(err, "the archive ends before it");
	}
	return true;
}

bool stream_read(struct str *out, struct arena *arena, struct unpack *archive, uint64_t size,
		 struct error *err)
{
	return unpack_some(out, archive, arena_alloc_raw(arena, size + 1), size + 1, err) &&
	       (out->size == size || error_invalid(err, "its size is not the one that the archive lists"));
}

static bool produce(size_t *made, void *self, char *buffer, size_t room, struct error *err)
{
	struct stream *stream = self;
	struct str bytes;
	if (!unpack_some(&bytes, stream->archive, buffer, room, err))
		return false;
	if (window_end(&stream->window) == stream->head.count && stream->head.capacity)
		buf_add(&stream->head, str_slice(bytes, 0, KEPT_HEAD - stream->head.count));
	*made = bytes.size;
	return bytes.size || error_invalid(err, "it is shorter than the archive lists");
}

static bool fill(struct image *image, struct span wanted, struct error *err)
{
	struct stream *stream = (struct stream *)image;
	if (wanted.offset + wanted.size <= stream->head.count) {
		image->offset = 0;
		image->window = str_from(stream->head.items, stream->head.count);
		return true;
	}
	if (!stream->archive || wanted.offset < stream->window.offset) {
		arena_release(stream->reopened);
		window_restart(&stream->window, 0);
		stream->archive = NULL;
		struct unpack *archive;
		if (!stream_open(&archive, stream->reopened, &stream->entry, err))
			return false;
		stream->archive = archive;
	}
	if (!window_reach(&stream->window, wanted, err))
		return false;
	window_show(&stream->window, image);
	return true;
}

struct image *stream_image(struct arena *arena, struct claim *claim, const struct stream_entry *entry,
			   struct unpack *archive)
{
	struct stream *stream = arena_new(arena, struct stream);
	*stream = (struct stream){
		.image = { .size = entry->size, .fill = fill },
		.entry = *entry,
		.reopened = arena_child(arena),
		.archive = archive,
		.window = { arena, claim, produce, stream, KEPT_HISTORY, entry->size },
		.head = { .arena = arena },
	};
	if (entry->size > 2 * KEPT_HISTORY) {
		claim_more(claim, KEPT_HEAD);
		vec_reserve(arena, &stream->head, KEPT_HEAD + 1);
	}
	return &stream->image;
}
