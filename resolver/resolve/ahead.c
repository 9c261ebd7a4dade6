#include "resolve/ahead.h"

#include <stdatomic.h>

/* Many servers allow 100 streams on a connection, and a second one costs two round trips. */
enum { WIDTH = 96, SMALL_WHEEL = 8 << 20 };

struct ahead {
	struct tasks *tasks;
	struct http *http;
	atomic_bool is_started;
	pthread_mutex_t mutex;
	struct arena *arena;
	struct table seen;
};

struct errand {
	struct pypi *pypi;
	struct requirement requirement;
};

static void follow(struct pypi *pypi, const struct distribution *distribution, struct name extra);

static struct distribution *best_release(struct arena *arena, struct pypi *pypi, struct project *project,
					 struct specifier specifier)
{
	struct package order = { 0 };
	pypi_order(&order, arena, pypi, project);
	struct bits left = project_match(project, arena, specifier);
	bits_intersect(left, project_match(project, arena, pypi_intent(pypi, project->name)->limits));
	for (size_t best; (best = package_best(&order, left)) != NO_CANDIDATE; bits_remove(left, best)) {
		struct distribution *distribution;
		if (!index_choose(&distribution, pypi->options.index, project, best, NULL))
			return NULL;
		if (!distribution->refusal.size)
			return distribution;
	}
	return NULL;
}

static void run_errand(void *data)
{
	const struct errand *errand = data;
	struct pypi *pypi = errand->pypi;
	struct index *index = pypi->options.index;
	struct project *project = pypi_project(pypi, errand->requirement.name);
	AUTO(arena_release) struct arena scratch = { 0 };
	if (!index_list(index, project, NULL))
		return;
	struct distribution *distribution =
		best_release(&scratch, pypi, project, errand->requirement.specifier);
	if (!distribution)
		return;
	index_describe_ahead(index, distribution);
	if (!index_recall(index, distribution) || pypi->options.no_deps)
		return;
	follow(pypi, distribution, (struct name){ 0 });
	vec_each (extra, errand->requirement.extras)
		follow(pypi, distribution, *extra);
}

/* `text` is a requirement without a marker. */
static void send_held(struct pypi *pypi, struct str text)
{
	struct ahead *ahead = pypi->ahead;
	if (table_get(&ahead->seen, text))
		return;
	struct errand *errand = arena_new(ahead->arena, struct errand);
	errand->pypi = pypi;
	text = str_copy(ahead->arena, text);
	*table_slot(ahead->arena, &ahead->seen, text) = errand;
	if (!requirement_parse(&errand->requirement, ahead->arena, text, PARSE_PUBLISHED, NULL) ||
	    table_get(&pypi->options.routed, errand->requirement.name.text))
		return;
	const struct intent *intent = pypi_intent(pypi, errand->requirement.name);
	if (intent->is_overridden)
		errand->requirement.specifier.count = 0;
	if (intent->project || (intent->is_overridden && !intent->overrides.count))
		return;
	tasks_add(ahead->tasks, run_errand, errand);
	/* Guesses are for the newest release, and an earlier lock is the better one. */
	if (pypi->options.no_deps || pypi->options.preferred.count ||
	    specifier_is_capped(errand->requirement.specifier) || specifier_is_capped(intent->limits))
		return;
	for (struct str rest = rules_usual_needs(ahead->arena, errand->requirement.name), name;
	     str_next_word(&name, &rest);)
		send_held(pypi, name);
}

static void send(struct pypi *pypi, struct str text)
{
	HOLD(&pypi->ahead->mutex);
	send_held(pypi, text);
}

static void follow(struct pypi *pypi, const struct distribution *distribution, struct name extra)
{
	vec_each (line, distribution->record.metadata.requires_dist) {
		AUTO(arena_release) struct arena scratch = { 0 };
		struct requirement requirement;
		if (requirement_parse(&requirement, &scratch, *line, PARSE_PUBLISHED, NULL) &&
		    pypi_applies(pypi, requirement.marker, extra) &&
		    (!requirement.url.size || pypi_intent(pypi, requirement.name)->address))
			send(pypi, requirement_format(&scratch, &requirement));
	}
}

static bool is_running(const struct pypi *pypi)
{
	return pypi->ahead && pypi->ahead->is_started;
}

void ahead_follow(struct pypi *pypi, const struct distribution *distribution, struct name extra)
{
	if (is_running(pypi) && !pypi->options.no_deps)
		follow(pypi, distribution, extra);
}

struct visit {
	struct index *index;
	struct distribution *distribution;
};

static void send_visit(struct pypi *pypi, void (*run)(void *), struct distribution *distribution)
{
	struct ahead *ahead = pypi->ahead;
	HOLD(&ahead->mutex);
	struct visit *visit = arena_new(ahead->arena, struct visit);
	*visit = (struct visit){ pypi->options.index, distribution };
	tasks_add(ahead->tasks, run, visit);
}

static void describe(void *data)
{
	const struct visit *visit = data;
	index_describe_ahead(visit->index, visit->distribution);
}

static void read_links(void *data)
{
	const struct visit *visit = data;
	index_read_facts(visit->index, visit->distribution, FACTS_LINKS, NULL);
}

void ahead_describe(struct pypi *pypi, struct distribution *distribution)
{
	if (is_running(pypi) && distribution->kind == KIND_WHEEL && distribution->link.has_metadata)
		send_visit(pypi, describe, distribution);
}

void ahead_read(struct pypi *pypi, struct distribution *distribution)
{
	const struct link *link = &distribution->link;
	if (is_running(pypi) && pypi->options.rules && distribution->kind == KIND_WHEEL &&
	    link->sha256.size &&
	    (str_ends_with(link->filename, STR("-any.whl")) || (link->size && link->size <= SMALL_WHEEL)))
		send_visit(pypi, read_links, distribution);
}

void ahead_start(struct pypi *pypi)
{
	if (!pypi->ahead || atomic_exchange(&pypi->ahead->is_started, true))
		return;
	vec_each (root, pypi->roots)
		if (!(*root)->only_constrains && package_is_pypi((*root)->package))
			send(pypi, (*root)->text);
	vec_each (pin, pypi->options.preferred)
		if (!pin->url.size && pin->kind != KIND_INSTALLED)
			send(pypi, pin->name.text);
}

static void stop(void *data)
{
	struct ahead *ahead = data;
	if (ahead->is_started)
		http_cancel(ahead->http);
	tasks_stop(ahead->tasks);
}

void ahead_prepare(struct pypi *pypi, struct http *http)
{
	struct ahead *ahead = arena_new(pypi->arena, struct ahead);
	ahead->arena = arena_child(pypi->arena);
	ahead->tasks = tasks_new(pypi->arena, WIDTH);
	ahead->http = http;
	arena_defer(pypi->arena, stop, ahead);
	pypi->ahead = ahead;
}
