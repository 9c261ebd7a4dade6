#include "catalog/reading.h"

#include "abi/extract.h"
#include "base/table.h"
#include "base/tasks.h"
#include "base/url.h"
#include "binary/symbol.h"
#include "model/keys.h"

#define READINGS "readings-1"

enum { LONGEST_NAME = 200 };

struct collector {
	pthread_mutex_t mutex;
	struct arena *arena;
	struct strs families, names;
	struct table seen;
	struct numbers signatures;
};

static void collect(void *self, struct str symbol)
{
	struct collector *collector = self;
	if (!strs_contain(collector->families, symbol_family(symbol)))
		return;
	AUTO(arena_release) struct arena scratch = { 0 };
	struct str name = symbol_qualified_name(&scratch, symbol);
	struct str signature = symbol_string_abi(symbol) ? symbol_signature(&scratch, symbol) : STR("");
	HOLD(&collector->mutex);
	if (signature.size)
		vec_push(collector->arena, &collector->signatures, key_of(str_hash(signature)));
	if (name.size > LONGEST_NAME || table_get(&collector->seen, name))
		return;
	vec_push(collector->arena, &collector->names, str_copy(collector->arena, name));
	*table_slot(collector->arena, &collector->seen, vec_last(collector->names)) = collector;
}

/* A larger module is searched for NumPy's mark only when a check asks for it. */
#define SCAN_LIMIT MIB(48)

/* Whether a scan without a limit could have given another answer. */
static bool is_numpy_in_doubt(const struct facts *facts)
{
	vec_each (library, facts->libraries)
		if (library->capsules && library->size > SCAN_LIMIT)
			return !facts->numpy_is_checked;
	return false;
}

static bool extract_all(struct catalog_wheel *out, struct arena *arena, const struct reading_request *request,
			struct source *source, struct error *err)
{
	struct collector collector = { .arena = arena_child(arena), .families = request->families };
	struct facts facts = { 0 };
	struct extract_request wanted = {
		.known = &facts,
		.scan_limit = SCAN_LIMIT,
		.on_export = request->families.count ? collect : NULL,
		.self = &collector,
	};
	struct contents contents;
	if (!contents_open_zip(&contents, arena, source, err))
		return false;
	for (wanted.part = 0; wanted.part < FACTS_CATALOGUED; wanted.part++) {
		if (wanted.part == FACTS_USAGE && !request->with_usage)
			continue;
		if (!extract_facts(&out->parts[wanted.part], arena, &contents, &wanted, err))
			return false;
		facts_add(&facts, arena, wanted.part, out->parts[wanted.part]);
	}
	if (is_numpy_in_doubt(&facts))
		out->parts[FACTS_NUMPY] = STR("");
	out->names = collector.names;
	out->signatures = keys_pack(arena, &collector.signatures);
	return true;
}

static struct str key_for(struct arena *arena, const struct reading_request *request, struct str sha256)
{
	return str_format(arena, "%d %d %.*s %.*s %.*s", FACTS_FORMAT, request->with_usage, STR_ARG(sha256),
			  STR_ARG(url_public(arena, request->url)),
			  STR_ARG(strs_join(arena, request->families, STR(","))));
}

static bool recall(struct catalog_wheel *out, struct arena *arena, const struct reading_request *request)
{
	struct cache_entry entry;
	if (!out->sha256.size ||
	    !cache_get(&entry, arena, request->cache, READINGS, key_for(arena, request, out->sha256)))
		return false;
	struct reader in = reader_of(entry.head);
	for (size_t part = 0; part < FACTS_CATALOGUED; part++)
		out->parts[part] = reader_str(&in);
	out->names = reader_strs(&in, arena);
	out->signatures = reader_str(&in);
	return !in.overrun;
}

static void remember(const struct catalog_wheel *wheel, struct arena *arena,
		     const struct reading_request *request)
{
	struct buf out = { .arena = arena };
	for (size_t part = 0; part < FACTS_CATALOGUED; part++)
		pack_str(&out, wheel->parts[part]);
	pack_strs(&out, wheel->names);
	pack_str(&out, wheel->signatures);
	cache_put(request->cache, READINGS, key_for(arena, request, wheel->sha256),
		  (struct cache_entry){ buf_str(&out) });
}

bool catalog_read_wheel(struct catalog_wheel *out, struct arena *arena, const struct reading_request *request,
			struct error *err)
{
	bool hashes = !request->sha256.size || url_is_local(request->url);
	struct source *source;
	out->sha256 = request->sha256;
	if (!hashes && recall(out, arena, request))
		return true;
	if (!source_open(&source, arena, request->http, request->url, request->sha256,
			 hashes ? 0 : CONTENTS_TAIL, err) ||
	    (hashes && !source_sha256(&out->sha256, arena, source, err)) ||
	    !extract_all(out, arena, request, source, err))
		return false;
	if (!hashes)
		remember(out, arena, request);
	return true;
}
