/*
 * Which release of another package a build is for, where linking does not tell: an extension on a
 * provider's C++ interface can link with a neighbouring minor release and then crash.
 */
#include "base/url.h"
#include "check/graph.h"
#include "check/notes.h"

struct claim {
	struct specifier versions;
	struct str evidence;
	bool is_from_rule;
};

/* `2.8.0+cu128` or `2.8`; or without dots `28` and `210`, whose first digit is the major. */
static struct specifier release_specifier(struct arena *arena, struct str text, bool keep_patch)
{
	struct specifier specifier = { 0 };
	struct str major = str_eat_while(&text, char_is_digit), minor = str_skip(major, 1), patch = { 0 };
	if (str_eat(&text, STR(".")))
		minor = str_eat_while(&text, char_is_digit);
	else
		major = str_slice(major, 0, 1);
	if (keep_patch && str_eat(&text, STR(".")))
		patch = str_eat_while(&text, char_is_digit);
	struct str clause = str_format(arena, "==%.*s.%.*s%s%.*s.*", STR_ARG(major), STR_ARG(minor),
				       patch.size ? "." : "", STR_ARG(patch));
	return minor.size && specifier_parse(&specifier, arena, clause, PARSE_STRICT, NULL) ?
		       specifier :
		       (struct specifier){ 0 };
}

/* The release that `==2.3.1`, `==2.3.*` or `~=2.3.0` stays within; else nothing. */
static struct str pinned_minor(struct specifier specifier)
{
	vec_each (clause, specifier) {
		struct str rest;
		bool has_minor = str_cut(NULL, &rest, clause->version.text, '.');
		if ((clause->comparison == COMPARE_EQUAL && has_minor) ||
		    (clause->comparison == COMPARE_COMPATIBLE && str_contains(rest, STR("."))))
			return clause->version.text;
	}
	return STR("");
}

struct declaration bundle_declares(struct graph *graph, const struct bundle *bundle, struct name other)
{
	struct declaration declaration = { 0 };
	const struct metadata *metadata = bundle->subject->metadata;
	bool extras_differ = false;
	for (size_t i = 0; metadata && i < metadata->requires_dist.count; i++) {
		struct str line = metadata->requires_dist.items[i], rest = line,
			   name = str_eat_while(&rest, name_is_char);
		struct requirement requirement;
		if (name.size != other.text.size || !name_equal(name_normalize(graph->arena, name), other) ||
		    !requirement_parse(&requirement, graph->arena, line, PARSE_PUBLISHED, NULL))
			continue;
		if (marker_holds(requirement.marker, &graph->target->markers, (struct name){ 0 })) {
			declaration.is_required = true;
			declaration.is_pinned |= specifier_pin(requirement.specifier) != NULL;
			vec_each (clause, requirement.specifier)
				vec_push(graph->arena, &declaration.plain, *clause);
			continue;
		}
		struct names extras = { 0 };
		marker_extras(&extras, graph->arena, requirement.marker);
		struct specifier minor =
			release_specifier(graph->arena, pinned_minor(requirement.specifier), false);
		if (!minor.count || !extras.count ||
		    !marker_holds(requirement.marker, &graph->target->markers, extras.items[0]))
			continue;
		extras_differ |= declaration.extra.count &&
				 !str_equal(declaration.extra.items[0].low, minor.items[0].low);
		declaration.extra = minor;
	}
	if (extras_differ)
		declaration.extra = (struct specifier){ 0 };
	return declaration;
}

static struct claim claim_of_notes(struct graph *graph, const struct bundle *bundle, struct str module)
{
	static const char *const keys[][2] = {
		{ "", "" },
		{ "", "_version" },
		{ "py", "_version" },
		{ "__", "_version__" },
		{ "__py", "_version__" },
	};
	struct claim claim = { 0 };
	for (size_t i = 0; i < COUNT_OF(keys) && !claim.versions.count; i++) {
		struct str key =
			str_format(graph->arena, "%s%.*s%s", keys[i][0], STR_ARG(module), keys[i][1]);
		struct str value = notes_value(bundle->subject->facts, key, &claim.evidence);
		if (str_contains(value, STR(".")))
			claim.versions = release_specifier(graph->arena, value, false);
	}
	return claim;
}

static struct claim claim_of_label(struct graph *graph, const struct subject *subject, struct str module)
{
	struct str local = version_local(subject->party.version), folders;
	str_cut_last(&folders, NULL, url_decode(graph->arena, url_split(subject->address).path), '/');
	struct str number = label_number(local, module);
	if (!number.size)
		number = label_number(local, STR("pt"));
	if (number.size)
		return (struct claim){ release_specifier(graph->arena, number, false),
				       STR("its version's label") };
	/* A local folder's name is the user's doing, and says nothing. */
	number = url_is_local(subject->address) ?
			 STR("") :
			 label_number(folders, str_format(graph->arena, "/%.*s", STR_ARG(module)));
	if (!str_contains(number, STR(".")))
		return (struct claim){ 0 };
	return (struct claim){ release_specifier(graph->arena, number, false), STR("its address") };
}

static struct claim claim_of_rules(struct graph *graph, struct bundle *bundle)
{
	const struct party *party = &bundle->subject->party;
	package_rules_each (rule, graph->rules, party->name, party->version) {
		vec_each (built_for, rule->built_for) {
			if (!strs_contain(bundle->provider->rule->packages, built_for->name.text))
				continue;
			struct claim claim = { built_for->specifier, rule->source };
			for (size_t i = 0; i < rule->releases.count; i += 2)
				if (specifier_contains(
					    release_specifier(graph->arena, rule->releases.items[i], true),
					    party->version))
					claim.versions = release_specifier(graph->arena,
									   rule->releases.items[i + 1], true);
			claim.is_from_rule = true;
			if (claim.versions.count)
				return claim;
		}
	}
	return (struct claim){ 0 };
}

static struct str requirement_text(struct arena *arena, struct name name, struct specifier specifier)
{
	return requirement_format(arena, &(struct requirement){ .name = name, .specifier = specifier });
}

/* The release in a path such as `libext_pytorch_2.2.1.so` or `torch-2.5/libext.so`, if it names one. */
static struct specifier release_in_path(struct graph *graph, const struct object *object, bool keep_patch)
{
	if (!object->provider)
		return (struct specifier){ 0 };
	struct str number = label_number(object->path, object->provider->rule->module);
	struct specifier release = release_specifier(graph->arena, number, keep_patch);
	/* Numbers in a package's own name are not releases. */
	bool is_plausible = release.count && version_release(release.items[0].version, 1) < 50 &&
			    !str_contains(object->owner->subject->party.name.text, number);
	return is_plausible ? release : (struct specifier){ 0 };
}

/* The strongest evidence first. False until the notes have been read. */
static bool find_claim(struct claim *claim, struct graph *graph, struct bundle *bundle)
{
	const struct bundle *provider = bundle->provider;
	struct declaration declaration = bundle_declares(graph, bundle, provider->subject->party.name);
	*claim = (struct claim){ release_specifier(graph->arena, pinned_minor(declaration.plain), false),
				 STR("its metadata") };
	if (!claim->versions.count)
		*claim = (struct claim){ declaration.extra, STR("a pin under an extra") };
	if (claim->versions.count)
		return true;
	if (!bundle_has_facts(graph, bundle, FACTS_NOTES))
		return false;
	*claim = claim_of_notes(graph, bundle, provider->rule->module);
	vec_each (object, bundle->objects)
		if (!claim->versions.count)
			*claim = (struct claim){ release_in_path(graph, *object, false),
						 (*object)->library->path };
	if (!claim->versions.count)
		*claim = claim_of_label(graph, bundle->subject, provider->rule->module);
	if (!claim->versions.count)
		*claim = claim_of_rules(graph, bundle);
	return true;
}

static bool misses_symbols(const struct object *object)
{
	const struct fault *fault = object->fault;
	return fault && fault->kind <= FAULT_STRING_ABI &&
	       name_equal(fault->other.name, object->owner->provider->subject->party.name);
}

/* A nightly or a vendor's build such as `2.4.0a0+git` counts as its release, as `==2.4.*` has it. */
static void check_claim(struct graph *graph, struct bundle *bundle, bool links)
{
	const struct party *theirs = &bundle->provider->subject->party;
	struct claim claim;
	if (bundle->subject->has_false_label || !find_claim(&claim, graph, bundle))
		return;
	bundle->subject->is_unlabelled = links && !claim.versions.count;
	bundle->subject->is_inferred |= links && claim.is_from_rule;
	if (specifier_contains(claim.versions, theirs->version))
		return;
	vec_each (object, bundle->objects) {
		if (!(*object)->uses_cxx)
			continue;
		struct fault *fault = fault_new(graph, FAULT_BUILT_FOR, bundle, bundle->provider);
		fault->library = (*object)->library->path;
		fault->wanted = requirement_text(graph->arena, theirs->name, claim.versions);
		fault->evidence = claim.evidence;
		fault->accepted = claim.versions;
		if (misses_symbols(*object))
			(*object)->fault->label = fault;
		else if (links && !(*object)->fault)
			(*object)->fault = fault;
	}
}

/* From the oldest minor release that those libraries are named for to the newest. */
static struct specifier span_of_names(struct graph *graph, struct objects named)
{
	struct version low = { 0 }, high = { 0 };
	vec_each (object, named) {
		struct specifier release = release_in_path(graph, *object, false);
		vec_each (minor, release) {
			low = low.key.size && version_compare(low, minor->version) < 0 ? low : minor->version;
			high = high.key.size && version_compare(high, minor->version) > 0 ? high :
											    minor->version;
		}
	}
	struct str text = str_format(graph->arena, ">=%.*s.dev0,<%llu.%llu", STR_ARG(low.text),
				     (unsigned long long)version_release(high, 0),
				     (unsigned long long)version_release(high, 1) + 1);
	struct specifier span;
	return specifier_parse(&span, graph->arena, text, PARSE_STRICT, NULL) ? span :
										(struct specifier){ 0 };
}

struct named {
	struct objects objects;
	struct strs releases;
};

/* A package with libraries for several releases opens the one for the release it finds. Empty for others. */
static struct named mark_named_libraries(struct graph *graph, struct bundle *bundle)
{
	struct named named = { 0 };
	vec_each (object, bundle->objects) {
		struct specifier release = release_in_path(graph, *object, true);
		if (release.count) {
			vec_push(graph->arena, &named.objects, *object);
			strs_add_unique(graph->arena, &named.releases, release.items[0].version.text);
		}
	}
	if (named.releases.count < 2)
		return (struct named){ 0 };
	vec_each (object, named.objects)
		(*object)->is_skipped = !specifier_contains(release_in_path(graph, *object, true),
							    bundle->provider->subject->party.version);
	return named;
}

void skip_other_releases(struct graph *graph, struct bundle *bundle)
{
	if (bundle->provider && bundle->provider->objects.count)
		mark_named_libraries(graph, bundle);
}

/* True if it has such libraries. Their symbols may have shown more of them than their needs did. */
static bool check_named_libraries(struct graph *graph, struct bundle *bundle)
{
	struct named named = mark_named_libraries(graph, bundle);
	if (!named.objects.count)
		return false;
	vec_each (object, named.objects)
		if (!(*object)->is_skipped)
			return true;
	struct specifier span = span_of_names(graph, named.objects);
	vec_each (object, named.objects) {
		(*object)->is_skipped = false;
		(*object)->fault = NULL;
		struct fault *fault = object_fail(graph, *object, FAULT_BY_NAME, bundle->provider);
		fault->wanted = strs_join(graph->arena, named.releases, STR(", "));
		fault->accepted = span;
	}
	return true;
}

void check_release(struct graph *graph, struct bundle *bundle)
{
	if (!bundle->provider || !bundle->provider->objects.count || check_named_libraries(graph, bundle))
		return;
	bool links = false, misses = false;
	vec_each (object, bundle->objects) {
		if (!(*object)->uses_cxx || (*object)->provider != bundle->provider)
			continue;
		links |= !(*object)->fault;
		misses |= misses_symbols(*object);
	}
	if ((links || misses) && bundle->provider->rule->holds_minor)
		check_claim(graph, bundle, links);
}

void check_guards(struct graph *graph, struct bundle *bundle)
{
	const struct party *party = &bundle->subject->party;
	package_rules_each (rule, graph->rules, party->name, party->version) {
		vec_each (guard, rule->constrains) {
			const struct bundle *other = graph_bundle(graph, guard->name.text);
			if (!other || specifier_contains(guard->specifier, other->subject->party.version))
				continue;
			struct fault *fault = fault_new(graph, FAULT_GUARD, bundle, other);
			fault->wanted = requirement_text(graph->arena, guard->name, guard->specifier);
			fault->evidence = rule->source;
			fault->accepted = guard->specifier;
			vec_push(graph->arena, &graph->report->faults, fault);
		}
	}
}
