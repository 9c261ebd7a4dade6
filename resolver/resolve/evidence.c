/*
 * The symbols that an extension misses in releases that were ruled out without a full comparison. To
 * explain a pin, the nearest of them is compared in full, and the others are asked for what it lacks.
 */
#include "model/roster.h"
#include "resolve/settle.h"

#define ROSTERS FACTS_KIND("roster")

static bool names_symbols(const struct fault *fault)
{
	return fault->kind <= FAULT_STRING_ABI;
}

const struct clash *nearest_symbol_clash(const struct clash *from)
{
	const struct clash *nearest = from;
	vec_each (clash, from->one.package->lessons.clashes)
		if (clash_is_between(*clash, from->one, from->other.package) &&
		    names_symbols((*clash)->fault) && (*clash)->other.candidate > nearest->other.candidate)
			nearest = *clash;
	return nearest;
}

static void restate(struct settler *settler, struct clash *clash, const struct fault *fault)
{
	if (!fault || fault->kind == FAULT_BUILT_FOR)
		return;
	clash->fault = fault;
	clash->reason = fault_describe(settler->arena, fault);
}

/* False if the roster is damaged. */
static bool consult(const struct fault **out, struct settler *settler, const struct fault *model,
		    struct strs symbols, struct choice release, struct str roster)
{
	struct strs missing = { 0 };
	for (size_t i = 0; i < MIN(symbols.count, (size_t)MOST_TELLING_SYMBOLS); i++) {
		bool is_there;
		if (!roster_has(&is_there, roster, symbols.items[i]))
			return false;
		if (!is_there)
			vec_push(settler->arena, &missing, symbols.items[i]);
	}
	struct fault *fault = missing.count ? arena_new(settler->arena, struct fault) : NULL;
	if (fault)
		*fault = (struct fault){
			.kind = FAULT_SYMBOL,
			.one = model->one,
			.other = settler_subject(settler, release)->party,
			.library = model->library,
			.other_library = model->other_library,
			.symbols = missing,
		};
	*out = fault;
	return true;
}

bool settler_recall_lack(const struct fault **out, struct settler *settler, const struct fault *model,
			 struct strs symbols, struct choice release)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct cache_entry entry;
	return cache_get(&entry, &scratch, settler->cache, ROSTERS,
			 supplier_of(release.package)->digest(release)) &&
	       consult(out, settler, model, symbols, release, entry.body);
}

/* A source package, or a shell around another package, lacks nothing. */
static bool has_libraries(const struct facts *facts)
{
	for (size_t i = 0; facts && i < facts->libraries.count; i++)
		if (!facts->libraries.items[i].is_program)
			return true;
	return false;
}

bool settler_read_lack(const struct fault **out, struct settler *settler, const struct fault *model,
		       struct strs symbols, struct choice release, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct subject *subject;
	*out = NULL;
	if (!settler_present(&subject, settler, release, 0, err))
		return false;
	if (!has_libraries(subject->facts))
		return true;
	struct str roster = roster_pack(&scratch, subject->facts);
	struct str digest = supplier_of(release.package)->digest(release);
	consult(out, settler, model, symbols, release, roster);
	if (digest.size)
		cache_put(settler->cache, ROSTERS, digest, (struct cache_entry){ .body = roster });
	return true;
}

static bool restate_all(struct settler *settler, struct clashes clashes, const struct fault *model,
			struct error *err)
{
	const struct fault *fault;
	struct clashes unknown = { 0 };
	struct subjects releases = { 0 };
	vec_each (clash, clashes) {
		if (settler_recall_lack(&fault, settler, model, model->symbols, (*clash)->other)) {
			restate(settler, *clash, fault);
			continue;
		}
		vec_push(settler->arena, &unknown, *clash);
		vec_push(settler->arena, &releases, settler_subject(settler, (*clash)->other));
	}
	if (!settler_read(releases, err))
		return false;
	vec_each (clash, unknown) {
		if (!settler_read_lack(&fault, settler, model, model->symbols, (*clash)->other, err))
			return false;
		restate(settler, *clash, fault);
	}
	return true;
}

static bool compare(struct settler *settler, struct clash *clash, struct error *err)
{
	const struct fault *fault;
	if (!settler_compare(&fault, settler, clash->one, clash->other, err))
		return false;
	restate(settler, clash, fault);
	return true;
}

/* The clashes are of one build with releases of one provider, the newest first. */
static bool find_for_build(struct settler *settler, struct clashes clashes, struct error *err)
{
	struct clash *last = vec_last(clashes);
	const struct clash *nearest = nearest_symbol_clash(last);
	clashes.count -= nearest == last;
	if ((nearest == last && !compare(settler, last, err)) ||
	    (names_symbols(nearest->fault) && !restate_all(settler, clashes, nearest->fault, err)))
		return false;
	/* The rest fail in some other way, down to the first that links. */
	vec_each (clash, clashes) {
		if ((*clash)->fault->kind == FAULT_BUILT_FOR && !compare(settler, *clash, err))
			return false;
		if ((*clash)->fault->kind == FAULT_BUILT_FOR)
			break;
	}
	return true;
}

static int compare_releases(const void *a, const void *b)
{
	size_t first = (*(struct clash *const *)a)->other.candidate;
	size_t second = (*(struct clash *const *)b)->other.candidate;
	return (first > second) - (first < second);
}

bool settler_find_evidence(struct settler *settler, struct error *err)
{
	while (settler->unexplained.count) {
		const struct clash *first = settler->unexplained.items[0];
		struct clashes alike = { 0 }, rest = { 0 };
		vec_each (clash, settler->unexplained)
			vec_push(settler->arena,
				 clash_is_between(*clash, first->one, first->other.package) ? &alike : &rest,
				 *clash);
		settler->unexplained = rest;
		vec_sort(&alike, compare_releases);
		if (alike.count && !find_for_build(settler, alike, err))
			return false;
	}
	return true;
}
