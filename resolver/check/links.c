/*
 * Libraries and symbols that one package needs of another. Something unresolved is a fault only
 * where a package in the set should have supplied it; otherwise the host may.
 */
#include "base/path.h"
#include "binary/symbol.h"
#include "check/graph.h"
#include "model/keys.h"

static struct object *exporter(struct objects objects, uint64_t hash)
{
	vec_each (object, objects)
		if (!(*object)->is_foreign && library_exports((*object)->library, hash))
			return *object;
	return NULL;
}

static struct object *named(const struct object *object, struct str name)
{
	/* An import's origin is nearly always the very text of a need. */
	vec_each (need, object->needs)
		if (need->name.data == name.data)
			return need->object;
	vec_each (need, object->needs)
		if (str_equal_nocase(need->name, name))
			return need->object;
	return NULL;
}

/* Notes the use of a provider. False if there is nothing to link to. */
static bool use_provider(struct graph *graph, struct object *object, const struct provider_rule *rule)
{
	struct bundle *provider = graph_provider(graph, rule);
	object->uses_provider = true;
	if (!provider) {
		object_fail(graph, object, FAULT_NO_PROVIDER, NULL)->wanted = rule->packages.items[0];
		return false;
	}
	object->provider = object->provider ? object->provider : provider;
	object->owner->provider = object->owner->provider ? object->owner->provider : provider;
	return provider->objects.count > 0;
}

bool provider_owns_symbol(const struct provider_rule *rule, struct str name)
{
	return symbol_mangling(name) != MANGLING_NONE ? strs_contain(rule->namespaces, symbol_family(name)) :
							patterns_match(rule->symbols, name);
}

static const struct provider_rule *symbol_rule(const struct graph *graph, const struct object *object,
					       struct str name)
{
	vec_each (rule, graph->rules->providers)
		if (rule != object->owner->rule && provider_owns_symbol(rule, name))
			return rule;
	return NULL;
}

/* The largest of another package's libraries that exports symbols of that family. */
static struct object *family_home(struct objects objects, const struct bundle *except, struct str family)
{
	struct object *home = NULL;
	uint64_t hash = str_hash(family);
	vec_each (object, objects)
		if ((*object)->owner != except && library_has_family((*object)->library, hash) &&
		    (!home || (*object)->library->size > home->library->size))
			home = *object;
	return home;
}

/* The library that should have exported a symbol which no provider rule claims, or NULL. */
static struct object *blame(struct graph *graph, struct object *object, const struct import *import)
{
	if (import->library.size) {
		struct object *library = named(object, import->library);
		return library && library->owner != object->owner ? library : NULL;
	}
	struct str family = symbol_family(import->name);
	if (!family.size || strs_contain(graph->rules->system.families, family))
		return NULL;
	struct object *home = family_home(object->closure, object->owner, family);
	if (!home || !object->is_open)
		return home;
	struct str stem = library_stem(home->name);
	return str_eat(&stem, STR("lib")) && str_equal(stem, family) ? home : NULL;
}

static bool names_a_string(struct str symbol)
{
	return str_contains(symbol, STR("cxx11")) || str_contains(symbol, STR("Ss"));
}

static void name_the_cause(struct fault *fault, const struct object *object, const struct bundle *other,
			   struct str symbol)
{
	enum string_abi ours = object->library->string_abi, theirs = subject_string_abi(other->subject);
	if (object->library->format == BINARY_PE && symbol_mangling(symbol) == MANGLING_ITANIUM) {
		fault->kind = FAULT_COMPILER;
	} else if (ours && theirs && ours != theirs && names_a_string(symbol)) {
		fault->kind = FAULT_STRING_ABI;
		fault->wanted = ours == STRING_ABI_CXX11 ? STR("on") : STR("off");
		fault->found = ours == STRING_ABI_CXX11 ? STR("off") : STR("on");
	}
}

/* Short names read best; but where the flag is the cause, the symbol must show it. */
static void add_symbol(struct graph *graph, struct fault *fault, struct str symbol, bool shows_cause)
{
	vec_push(graph->arena, &fault->symbols, symbol);
	struct str *first = &fault->symbols.items[0];
	if (shows_cause ||
	    (symbol.size < first->size && (fault->kind != FAULT_STRING_ABI || names_a_string(symbol)))) {
		vec_last(fault->symbols) = *first;
		*first = symbol;
	}
}

/* ELF does not say which of a package's libraries a symbol should come from. */
static struct str place_of(struct graph *graph, const struct object *object, const struct import *import,
			   const struct object *home)
{
	const struct object *library = named(object, import->library);
	if (library || !home)
		return library ? library->library->path : STR("");
	return home->owner->rule ? path_join(graph->arena, path_folder(home->library->path), STR("*")) :
				   home->library->path;
}

/* `home` is used for the first fault only. */
static void miss_symbol(struct graph *graph, struct object *object, const struct import *import,
			const struct bundle *other, const struct object *home)
{
	object->lacks_symbols = true;
	if (!object->fault)
		object_fail(graph, object, FAULT_SYMBOL, other)->other_library =
			place_of(graph, object, import, home);
	struct fault *fault = object->fault;
	if (fault->kind > FAULT_COMPILER || !name_equal(fault->other.name, other->subject->party.name))
		return;
	enum fault_kind before = fault->kind;
	if (before == FAULT_SYMBOL)
		name_the_cause(fault, object, other, import->name);
	add_symbol(graph, fault, import->name, fault->kind != before);
}

/* Whichever wheel is unpacked last wins a shared path, so both copies must do. */
static void check_twin(struct graph *graph, struct object *object, const struct object *found,
		       const struct import *import)
{
	const struct object *twin = found->twin;
	if (!twin || twin->owner == object->owner || object->fault ||
	    library_exports(twin->library, import->hash))
		return;
	struct fault *fault = object_fail(graph, object, FAULT_SHARED_PATH, twin->owner);
	fault->other_library = twin->library->path;
	fault->evidence = found->owner->subject->party.name.text;
	add_symbol(graph, fault, import->name, true);
}

struct lookup {
	struct import import;
	const struct object *named, *found;
	/* Of one that is not found: whose symbol it is, and a library that has it and is not loaded. */
	const struct provider_rule *rule;
	const struct object *elsewhere;
};

/* Asks a library for the imports that are still open, or only for those that name it. False if none was. */
static bool look_in(struct lookup *lookups, size_t count, const struct object *library, bool only_named)
{
	struct lookup *open[KEYS_BATCH];
	uint64_t hashes[KEYS_BATCH];
	bool found[KEYS_BATCH];
	size_t asked = 0;
	for (struct lookup *each = lookups; each < lookups + count; each++) {
		open[asked] = each;
		hashes[asked] = each->import.hash;
		asked += !each->found && (!only_named || each->named == library);
	}
	if (asked)
		keys_have_each(found, library->library->exports, hashes, asked);
	for (size_t i = 0; i < asked; i++)
		open[i]->found = found[i] ? library : NULL;
	return asked > 0;
}

static void look_among(struct lookup *lookups, size_t count, struct objects libraries)
{
	vec_each (each, libraries)
		if (!(*each)->is_foreign && (*each)->library->exports.size &&
		    !look_in(lookups, count, *each, false))
			return;
}

/* Seeks a provider's symbols that were not found in the rest of the package, and of the provider. */
static void look_elsewhere(struct graph *graph, const struct object *object, struct lookup *lookups,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!lookups[i].found)
			lookups[i].rule = symbol_rule(graph, object, lookups[i].import.name);
	vec_each (rule, graph->rules->providers) {
		struct lookup again[KEYS_BATCH];
		size_t claimed = 0;
		for (size_t i = 0; i < count; i++)
			if (lookups[i].rule == rule)
				again[claimed++] = lookups[i];
		const struct bundle *provider = claimed ? graph_provider(graph, rule) : NULL;
		look_among(again, claimed, object->owner->objects);
		if (provider)
			look_among(again, claimed, provider->objects);
		for (size_t i = 0, next = 0; next < claimed; i++)
			if (lookups[i].rule == rule)
				lookups[i].elsewhere = again[next++].found;
	}
}

static void check_import(struct graph *graph, struct object *object, const struct lookup *lookup)
{
	const struct import *import = &lookup->import;
	const struct object *found = lookup->found;
	if (found)
		check_twin(graph, object, found, import);
	if (found && (object->uses_cxx || found->owner == object->owner || !object->uses_provider))
		return;
	const struct provider_rule *rule = found ? symbol_rule(graph, object, import->name) : lookup->rule;
	if (lookup->elsewhere && lookup->elsewhere->owner == object->owner)
		return;
	if (rule) {
		object->lacks_symbols |= !found;
		if (!use_provider(graph, object, rule))
			return;
		object->uses_cxx |= symbol_mangling(import->name) != MANGLING_NONE;
		if (found || lookup->elsewhere)
			return;
		const struct bundle *provider = graph_provider(graph, rule);
		miss_symbol(graph, object, import, provider,
			    object->fault ?
				    NULL :
				    family_home(provider->objects, NULL, symbol_family(import->name)));
		return;
	}
	const struct object *home = found ? NULL : blame(graph, object, import);
	if (home && !exporter(home->owner->objects, import->hash) &&
	    !exporter(object->owner->objects, import->hash))
		miss_symbol(graph, object, import, home->owner, home);
}

static void check_imports(struct graph *graph, struct object *object)
{
	struct lookup lookups[KEYS_BATCH];
	struct objects loaded = { object->closure.items + 1, object->closure.count - 1 }; /* less itself */
	for (struct reader in = reader_of(object->library->imports); reader_left(&in);) {
		size_t count = 0;
		for (struct import import;
		     count < KEYS_BATCH && library_next_import(&import, object->library, &in);) {
			const struct object *library =
				import.library.size ? named(object, import.library) : NULL;
			/* A version ties a symbol to its library, which is otherwise the host's. */
			if (library || !import.version.size || symbol_rule(graph, object, import.name))
				lookups[count++] = (struct lookup){ import, library };
		}
		for (size_t i = 0; i < count; i++)
			if (lookups[i].named && !lookups[i].found)
				look_in(lookups + i, count - i, lookups[i].named, true);
		look_among(lookups, count, loaded);
		look_elsewhere(graph, object, lookups, count);
		for (size_t i = 0; i < count; i++)
			check_import(graph, object, &lookups[i]);
	}
}

/* Another version of the library, in a package that exists to supply it or that was asked for. */
static const struct object *wrong_sibling(struct graph *graph, struct object *object, struct str name)
{
	if (strs_contain(graph->rules->system.shared, library_stem(name)))
		return NULL;
	struct objects siblings = graph_siblings(graph, name);
	vec_each (each, siblings) {
		struct bundle *owner = (*each)->owner;
		if (owner == object->owner)
			return NULL;
		if (owner == object->provider ||
		    bundle_declares(graph, object->owner, owner->subject->party.name).is_required ||
		    (object->provider && !owner->subject->facts->has_python &&
		     graph_reaches(graph, object->provider, owner)))
			return *each;
	}
	return NULL;
}

static void check_need(struct graph *graph, struct object *object, const struct need *need)
{
	if (need->object || need->is_system ||
	    (need->rule && (!object->provider || !object->provider->objects.count)))
		return;
	const struct object *sibling = wrong_sibling(graph, object, need->name);
	/* A different CUDA runtime is the provider's doing, and is reported as that. */
	if ((!sibling && !need->rule) ||
	    (object->provider && strs_contain(graph->rules->cuda.runtime, library_stem(need->name))))
		return;
	struct fault *fault =
		object_fail(graph, object, FAULT_LIBRARY, sibling ? sibling->owner : object->provider);
	fault->wanted = path_name(need->name);
	fault->found =
		sibling ? str_format(graph->arena, "`%.*s`", STR_ARG(sibling->name)) : STR("no such library");
	if (!sibling && str_contains(need->name, STR("_cuda")) &&
	    !subject_cuda(object->provider->subject, graph->rules).major)
		fault->found = STR("no such library, since it is not a CUDA build");
}

static void check_versions(struct graph *graph, struct object *object)
{
	vec_each (need, object->library->version_needs) {
		const struct object *library = named(object, need->library);
		if (!library || library->owner == object->owner || !library->library->versions.count ||
		    strs_contain(library->library->versions, need->version))
			continue;
		struct fault *fault = object_fail(graph, object, FAULT_SYMBOL_VERSION, library->owner);
		fault->wanted = need->version;
		fault->found = need->library;
		fault->other_library = library->library->path;
	}
}

void note_providers(struct graph *graph, struct object *object)
{
	object_closure(graph, object);
	vec_each (need, object->needs)
		if (need->rule)
			use_provider(graph, object, need->rule);
}

void check_links(struct graph *graph, struct object *object)
{
	bool lacks_provider_library = false;
	vec_each (need, object->needs) {
		const struct bundle *provider = need->rule ? graph_provider(graph, need->rule) : NULL;
		lacks_provider_library |= provider && provider->objects.count && !need->object;
	}
	/* The fault that explains most comes first: a whole backend, then symbols, then the rest. */
	vec_each (need, object->needs)
		if (lacks_provider_library && need->rule)
			check_need(graph, object, need);
	if (!object->is_skipped)
		check_imports(graph, object);
	vec_each (need, object->needs)
		check_need(graph, object, need);
	check_versions(graph, object);
}
