/* An image of an entry that libarchive can only read forward. */
#pragma once

#include "archive/window.h"
#include "io/unpack.h"

/* The entry numbered `index`, from 0, of the archive at `place`. */
struct stream_entry {
	struct source *source;
	struct span place;
	uint32_t index;
	uint64_t size;
};

/* Opens the archive and goes to the entry. */
bool stream_open(struct unpack **out, struct arena *arena, const struct stream_entry *entry,
		 struct error *err);
/* Reads an entry that `archive` stands at, and checks its size. */
bool stream_read(struct str *out, struct arena *arena, struct unpack *archive, uint64_t size,
		 struct error *err);
/* `archive` stands at the entry, or is NULL. Going far back opens the archive anew. */
struct image *stream_image(struct arena *arena, struct claim *claim, const struct stream_entry *entry,
			   struct unpack *archive);
