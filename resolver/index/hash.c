/* The hashes of a distribution's file: the SHA-256 that a lock needs, and others that it is held to. */
#include "index/internal.h"
#include "io/source.h"

#define DIGESTS "digests-1"

static struct str digest_key(struct arena *arena, struct str algorithm, struct str sha256)
{
	return str_format(arena, "%.*s %.*s", STR_ARG(algorithm), STR_ARG(sha256));
}

/* One download gives both the record's SHA-256 hash and the digest. The caller holds the mutex. */
static bool find_digest(struct str *out, struct arena *arena, struct index *index,
			struct distribution *distribution, struct str algorithm, struct error *err)
{
	const struct cache *cache = index->options.cache;
	struct str sha256 = *out = distribution->record.sha256;
	bool is_sha256 = str_equal(algorithm, STR("sha256"));
	struct cache_entry entry;
	struct source *source;
	if (sha256.size && is_sha256)
		return true;
	if (sha256.size && cache_get(&entry, arena, cache, DIGESTS, digest_key(arena, algorithm, sha256))) {
		*out = entry.head;
		return true;
	}
	index_working(index, "hashing", distribution->link.filename);
	if (!source_open(&source, arena, index->options.http, distribution->link.url, sha256, 0, err) ||
	    !source_sha256(out, arena, source, err))
		return false;
	distribution->record.sha256 = sha256 = str_copy(&distribution->arena, *out);
	store_put(index, distribution);
	if (is_sha256)
		return true;
	if (!source_digest(out, arena, source, algorithm, err))
		return false;
	cache_put(cache, DIGESTS, digest_key(arena, algorithm, sha256), (struct cache_entry){ *out });
	return true;
}

bool index_has_hash(bool *out, struct index *index, struct distribution *distribution, struct str hash,
		    struct error *err)
{
	HOLD(&distribution->mutex);
	AUTO(arena_release) struct arena scratch = { 0 };
	struct str algorithm, wanted, found;
	str_cut(&algorithm, &wanted, hash, ':');
	*out = false;
	if (distribution->kind > KIND_SDIST)
		return true;
	if (!find_digest(&found, &scratch, index, distribution, str_lower(&scratch, algorithm), err))
		return false;
	*out = str_equal_nocase(found, wanted);
	return true;
}

bool index_hash(struct index *index, struct distribution *distribution, struct error *err)
{
	HOLD(&distribution->mutex);
	AUTO(arena_release) struct arena scratch = { 0 };
	const struct link *link = &distribution->link;
	struct str algorithm = STR("sha256"), wanted = { 0 }, found;
	if (distribution->kind > KIND_SDIST)
		return true;
	/* The lock gets a SHA-256 hash in place of this one, so no installer would check it. */
	if (link->other_hash.size)
		str_cut(&algorithm, &wanted, link->other_hash, ':');
	if (!find_digest(&found, &scratch, index, distribution, algorithm, err))
		return false;
	if (!wanted.size || str_equal(found, wanted))
		return true;
	/* The next download may be sound. */
	distribution->record.sha256 = link->sha256;
	store_put(index, distribution);
	return error_set(err, "`%.*s` has the %.*s hash %.*s, not the expected %.*s", STR_ARG(link->filename),
			 STR_ARG(algorithm), STR_ARG(found), STR_ARG(wanted));
}
