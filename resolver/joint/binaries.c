/*
 * conda packages as subjects. A channel keeps its own packages consistent by their metadata, so they
 * are trusted, and one is read only when an extension from pip links to it.
 */
#include "base/tasks.h"
#include "channel/package.h"
#include "joint/conda.h"

/* A build together with its parts, which is what one wheel would hold. */
struct binaries_of_build {
	VEC(const struct conda_record *) records;
	struct arena *arena;
	pthread_mutex_t mutex;
	struct facts facts;
};

static bool admits(struct conda *conda, const struct conda_record *part, const struct conda_record *whole)
{
	conda_needs_each (text, part->constrains)
		if (str_equal(match_spec_name(*text), whole->name) &&
		    !match_spec_takes(&conda_need_of(conda, *text, true)->spec, whole))
			return false;
	return true;
}

static void add_with_parts(struct binaries_of_build *out, struct conda *conda,
			   const struct conda_record *record)
{
	vec_each (known, out->records)
		if (str_equal((*known)->name, record->name))
			return;
	vec_push(conda->arena, &out->records, record);
	conda_needs_each (text, record->depends) {
		struct dependency *need = &conda_need_of(conda, *text, false)->dependency;
		if (!need->package || !strs_contain(conda->rules->conda.parts, need->package->name) ||
		    !conda_package_list(conda_of(need->package), NULL))
			continue;
		struct bits fitting = bits_copy(conda->arena, dependency_allowed(need));
		bits_each (candidate, fitting)
			if (!admits(conda, choice_record((struct choice){ need->package, candidate }),
				    record) ||
			    need->package->provider->refusal(need->package, candidate).size)
				bits_remove(fitting, candidate);
		struct choice part = { need->package, package_best(need->package, fitting) };
		if (part.candidate != NO_CANDIDATE)
			add_with_parts(out, conda, choice_record(part));
	}
}

static struct binaries_of_build *binaries_of(struct choice choice)
{
	struct conda *conda = conda_of(choice.package)->conda;
	struct build *build = &conda_of(choice.package)->builds[choice.candidate];
	if (!build->binaries) {
		build->binaries = arena_new(conda->arena, struct binaries_of_build);
		build->binaries->arena = arena_child(conda->arena);
		add_with_parts(build->binaries, conda, choice_record(choice));
	}
	return build->binaries;
}

struct version conda_release(struct choice choice)
{
	struct version version;
	struct str text = choice_record(choice)->version;
	return version_parse(&version, conda_of(choice.package)->conda->arena, text, NULL) ?
		       version :
		       (struct version){ text };
}

void conda_present(struct subject *out, struct choice choice)
{
	static const struct facts unread = { .parts = ~0U };
	const struct conda_package *package = conda_of(choice.package);
	struct arena *arena = package->conda->arena;
	/* The same name can mean another thing to pip, and the checker finds packages by name. */
	struct name name = package->project;
	if (!name.text.size)
		name.text = str_format(arena, "conda:%.*s", STR_ARG(choice.package->name));
	out->party = (struct party){ name, conda_release(choice),
				     conda_record_filename(arena, choice_record(choice)) };
	out->facts = package->is_read ? &binaries_of(choice)->facts : &unread;
	out->is_trusted = true;
}

static bool gather(struct choice choice, bool may_read, struct error *err)
{
	const struct conda_package *package = conda_of(choice.package);
	if (!package->is_read)
		return true;
	struct binaries_of_build *binaries = binaries_of(choice);
	struct facts facts = { .parts = ~0U };
	HOLD(&binaries->mutex);
	vec_each (record, binaries->records)
		if (!binaries->facts.parts &&
		    !conda_package_facts(&facts, binaries->arena, package->conda->channels, *record, may_read,
					 err))
			return false;
	if (!binaries->facts.parts)
		binaries->facts = facts;
	return true;
}

/* This comes before any reading, and on the solver's thread, so it is what finds the parts. */
bool conda_recall_facts(struct choice choice, enum facts_part part)
{
	return gather(choice, false, NULL);
}

bool conda_read_facts(struct choice choice, enum facts_part part, struct error *err)
{
	return gather(choice, true, err);
}

/* The start of a build string names the kind of build, as in `cpu_mkl_py311` and `cuda126_mkl_py311`. */
bool conda_links_alike(struct choice a, struct choice b)
{
	const struct conda_record *one = choice_record(a), *other = choice_record(b);
	struct str ours, theirs;
	str_cut(&ours, NULL, one->build, '_');
	str_cut(&theirs, NULL, other->build, '_');
	return one->place->rank == other->place->rank && str_equal(one->version, other->version) &&
	       str_equal(ours, theirs) && !str_starts_with(ours, STR("py"));
}
