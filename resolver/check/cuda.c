/* CUDA versions, between an extension and its provider and against the driver; and GPU code. */
#include "base/path.h"
#include "binary/fatbin.h"
#include "check/graph.h"
#include "check/notes.h"

/* From this major on, builds for any of its minors work together. */
enum { FIRST_MINOR_COMPATIBLE = 11 };

struct cuda_version cuda_parse(struct str text)
{
	uint64_t major, minor;
	if (!str_to_u64(&major, str_eat_while(&text, char_is_digit)) || major > 99999)
		return (struct cuda_version){ 0 };
	if (str_eat(&text, STR(".")) && str_to_u64(&minor, str_eat_while(&text, char_is_digit)))
		return (struct cuda_version){ (unsigned)major, (unsigned)minor, true };
	unsigned number = (unsigned)major;
	if (number >= 7000)
		return (struct cuda_version){ number / 1000, number % 1000 / 10, true };
	if (number >= 700)
		return (struct cuda_version){ number / 100, number % 100, true };
	return number >= 70 ? (struct cuda_version){ number / 10, number % 10, true } :
			      (struct cuda_version){ number };
}

/* A runtime's name tells the minor only while minors mattered: 11.x all ship `libcudart.so.11.0`. */
static struct cuda_version runtime_version(const struct rules *rules, struct str name)
{
	if (!strs_contain(rules->cuda.runtime, library_stem(name)))
		return (struct cuda_version){ 0 };
	struct str number = label_number(name, STR("64"));
	size_t at = str_find(name, STR(".so."));
	struct cuda_version cuda = cuda_parse(at != SIZE_MAX ? str_skip(name, at + strlen(".so.")) : number);
	cuda.has_minor &= cuda.major < FIRST_MINOR_COMPATIBLE;
	return cuda;
}

static struct cuda_version library_cuda(const struct rules *rules, const struct library *library)
{
	vec_each (name, library->needed) {
		struct cuda_version cuda = runtime_version(rules, path_name(*name));
		if (cuda.major)
			return cuda;
	}
	return (struct cuda_version){ 0 };
}

static struct cuda_version labelled_cuda(const struct subject *subject)
{
	struct cuda_version cuda = cuda_parse(notes_value(subject->facts, STR("cuda"), NULL));
	if (!cuda.major)
		cuda = cuda_parse(
			label_number(notes_value(subject->facts, STR("__version__"), NULL), STR("+cu")));
	return cuda.major ? cuda : cuda_parse(label_number(version_local(subject->party.version), STR("cu")));
}

struct cuda_version subject_cuda(const struct subject *subject, const struct rules *rules)
{
	struct cuda_version linked = { 0 }, labelled = labelled_cuda(subject);
	for (size_t i = 0; !linked.major && i < subject->facts->libraries.count; i++)
		linked = library_cuda(rules, &subject->facts->libraries.items[i]);
	return !linked.major || (labelled.major == linked.major && labelled.has_minor) ? labelled : linked;
}

bool cuda_agree(struct cuda_version a, struct cuda_version b, bool needs_minor)
{
	needs_minor |= a.major < FIRST_MINOR_COMPATIBLE;
	return a.major == b.major && (!needs_minor || !a.has_minor || !b.has_minor || a.minor == b.minor);
}

bool cuda_runs_on(struct cuda_version build, struct cuda_version driver)
{
	return !driver.major || cuda_agree(build, driver, false) || build.major < driver.major ||
	       (build.major == driver.major && build.minor < driver.minor);
}

static bool needs_same_minor(const struct graph *graph, const struct subject *subject)
{
	package_rules_each (rule, graph->rules, subject->party.name, subject->party.version)
		if (rule->same_cuda_minor)
			return true;
	return false;
}

static void check_against_provider(struct graph *graph, struct bundle *bundle)
{
	struct bundle *provider = bundle->provider;
	bool needs_minor = needs_same_minor(graph, bundle->subject);
	if (needs_minor) {
		bundle_has_facts(graph, bundle, FACTS_NOTES);
		bundle_has_facts(graph, provider, FACTS_NOTES);
	}
	struct cuda_version theirs = subject_cuda(provider->subject, graph->rules);
	vec_each (each, bundle->objects) {
		struct object *object = *each;
		if (object->provider != provider || !theirs.major)
			continue;
		struct cuda_version ours = library_cuda(graph->rules, object->library);
		if (ours.major && needs_minor)
			ours = subject_cuda(bundle->subject, graph->rules);
		if (!ours.major || cuda_agree(ours, theirs, needs_minor))
			continue;
		/* Symbols may be missing too, and then tell more. */
		struct fault *fault = object_fail(graph, object, FAULT_CUDA, provider);
		fault->wanted = cuda_format(graph->arena, ours);
		fault->found = cuda_format(graph->arena,
					   (struct cuda_version){ theirs.major, theirs.minor,
								  theirs.has_minor && ours.has_minor });
	}
}

static bool runs_on(const struct facts *facts, unsigned gpu)
{
	vec_each (cubin, facts->cubins)
		if (gpu_target_runs_on(*cubin, false, gpu))
			return true;
	vec_each (ptx, facts->ptx)
		if (gpu_target_runs_on(*ptx, true, gpu))
			return true;
	return !facts->cubins.count && !facts->ptx.count;
}

static struct fault *hardware_fault(struct graph *graph, struct bundle *bundle, struct cuda_version cuda)
{
	const struct facts *facts = bundle->subject->facts;
	struct cuda_version driver = graph->host->cuda;
	if (!cuda_runs_on(cuda, driver)) {
		struct fault *fault = fault_new(graph, FAULT_DRIVER, bundle, NULL);
		fault->wanted = cuda_format(
			graph->arena,
			(struct cuda_version){ cuda.major, cuda.minor,
					       cuda.has_minor && cuda.major < FIRST_MINOR_COMPATIBLE });
		fault->found = cuda_format(graph->arena, driver);
		return fault;
	}
	vec_each (gpu, graph->host->gpus) {
		if (!bundle_has_facts(graph, bundle, FACTS_GPU) || runs_on(facts, *gpu))
			continue;
		struct strs targets = { 0 };
		vec_each (cubin, facts->cubins)
			vec_push(graph->arena, &targets, gpu_target_name(graph->arena, *cubin, false));
		vec_each (ptx, facts->ptx)
			vec_push(graph->arena, &targets, gpu_target_name(graph->arena, *ptx, true));
		struct fault *fault = fault_new(graph, FAULT_GPU, bundle, NULL);
		fault->wanted = strs_join(graph->arena, targets, STR(" "));
		fault->found = str_format(graph->arena, "sm_%u", *gpu);
		return fault;
	}
	return NULL;
}

/* With the runtime linked in statically, it still needs the driver or a provider's CUDA library. */
static bool uses_cuda(const struct object *object)
{
	vec_each (name, object->library->needed)
		if (str_contains(path_name(*name), STR("cuda")))
			return true;
	return false;
}

/* NULL for an extension with a part for each architecture, which has no single list of targets. */
static struct object *only_cuda_part(const struct bundle *bundle)
{
	struct object *part = NULL;
	vec_each (object, bundle->objects) {
		if (!(*object)->provider || !uses_cuda(*object))
			continue;
		if (part)
			return NULL;
		part = *object;
	}
	return part;
}

/* Only providers and their extensions are held to the GPU: other packages choose at run time. */
static void check_against_gpu(struct graph *graph, struct bundle *bundle)
{
	if (!bundle->rule) {
		struct object *part = only_cuda_part(bundle);
		if (part && !part->fault)
			part->fault =
				hardware_fault(graph, bundle, subject_cuda(bundle->subject, graph->rules));
		return;
	}
	if (!bundle_has_facts(graph, bundle, FACTS_NOTES))
		return;
	struct cuda_version cuda = subject_cuda(bundle->subject, graph->rules);
	struct fault *fault = cuda.major ? hardware_fault(graph, bundle, cuda) : NULL;
	if (fault)
		vec_push(graph->arena, &graph->report->faults, fault);
}

/* Libraries opened by name are needed only on a GPU. */
static void check_opened(struct graph *graph, struct bundle *bundle, struct str name, bool has_gpu)
{
	if (table_get(&graph->by_name, name))
		return;
	struct objects siblings = graph_siblings(graph, name);
	if (!has_gpu || !siblings.count || siblings.items[0]->owner == bundle) {
		strs_add_unique(graph->arena, &bundle->subject->host_needs, name);
		return;
	}
	struct fault *fault = fault_new(graph, FAULT_LIBRARY, bundle, siblings.items[0]->owner);
	fault->wanted = name;
	fault->found = str_format(graph->arena, "`%.*s`", STR_ARG(siblings.items[0]->name));
	vec_push(graph->arena, &graph->report->faults, fault);
}

void check_cuda(struct graph *graph, struct bundle *bundle)
{
	bool has_gpu = graph->host->cuda.major || graph->host->gpus.count;
	const struct party *party = &bundle->subject->party;
	if (bundle->provider && bundle->provider->objects.count)
		check_against_provider(graph, bundle);
	if (has_gpu && (bundle->rule || bundle->provider))
		check_against_gpu(graph, bundle);
	package_rules_each (rule, graph->rules, party->name, party->version)
		vec_each (name, rule->opens)
			if (graph->target->platform.system == SYSTEM_LINUX)
				check_opened(graph, bundle, *name, has_gpu);
}
