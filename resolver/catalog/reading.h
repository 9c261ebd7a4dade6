/* Reads what a catalog holds of one wheel, with the reader that every other command uses. */
#pragma once

#include "catalog/write.h"
#include "io/cache.h"
#include "io/http.h"

struct reading_request {
	struct http *http;
	const struct cache *cache;
	struct str url;
	struct str sha256;    /* if empty, the whole file is read for it */
	struct strs families; /* whose names and signatures are kept */
	bool with_usage;
};

/* Fills in all but the file's name. A reading is cached, so that a long build can be taken up again. */
bool catalog_read_wheel(struct catalog_wheel *out, struct arena *arena, const struct reading_request *request,
			struct error *err);
