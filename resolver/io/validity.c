#include "io/validity.h"

#include <time.h>

bool validity_is_fresh(struct validity validity)
{
	int64_t now = time(NULL);
	return now >= validity.fetched && now - validity.fetched < validity.fresh_for;
}

void validity_pack(struct buf *out, struct validity validity)
{
	pack_varint(out, (uint64_t)validity.fetched);
	pack_varint(out, (uint64_t)validity.fresh_for);
	pack_str(out, validity.etag);
	pack_str(out, validity.last_modified);
}

struct validity validity_unpack(struct reader *in)
{
	struct validity validity = { .fetched = (int64_t)reader_varint(in) };
	validity.fresh_for = (int64_t)reader_varint(in);
	validity.etag = reader_str(in);
	validity.last_modified = reader_str(in);
	return validity;
}
