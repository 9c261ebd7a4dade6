/* What a library needs of the target's system and Python, whatever its wheel's tags claim. */
#include "check/graph.h"

/* From this glibc 2.N on, `dlopen` no longer makes the stack executable. */
enum { GLIBC_WITHOUT_EXECUTABLE_STACK = 41 };

/* From this Python 3.N on, a module for the stable ABI may be named `abi3t`, or with its platform. */
enum { PYTHON_WITH_NEW_STABLE_SUFFIXES = 15 };

/* The `cpython-311` of `_C.cpython-311-x86_64-linux-gnu.so`, `cp311` on Windows, or a new stable suffix; else
 * nothing. */
static struct str module_tag(struct str name)
{
	struct str tag, rest;
	str_cut(NULL, &tag, name, '.');
	if (str_starts_with(tag, STR("abi3t")) || str_starts_with(tag, STR("abi3-"))) {
		str_cut(&tag, NULL, tag, '.');
		return tag;
	}
	size_t prefix = str_starts_with(tag, STR("cpython-")) ? strlen("cpython-") :
			str_starts_with(tag, STR("cp"))       ? 2 :
								0;
	rest = str_skip(tag, prefix);
	if (!prefix || !rest.size || !char_is_digit(rest.data[0]))
		return STR("");
	return str_slice(tag, 0, prefix + str_eat_while(&rest, char_is_alnum).size);
}

static bool imports_tag(const struct python *python, struct str tag)
{
	struct str abi = python->abi;
	if (!str_eat(&abi, STR("cp")))
		return false;
	if (str_starts_with(tag, STR("abi3")))
		return python->minor >= PYTHON_WITH_NEW_STABLE_SUFFIXES;
	if (!str_eat(&tag, STR("cpython-"))) {
		str_eat(&tag, STR("cp"));
		str_eat_suffix(&abi, STR("m"));
	}
	return str_equal(tag, abi);
}

static void check_system_version(struct graph *graph, struct object *object, struct str version)
{
	const struct host *host = graph->host;
	struct str rest = version;
	bool is_glibc = str_eat(&rest, STR("GLIBC_2."));
	uint64_t number;
	if ((!is_glibc && !str_eat(&rest, STR("GLIBCXX_3.4."))) ||
	    !str_to_u64(&number, str_eat_while(&rest, char_is_digit)))
		return;
	unsigned present = is_glibc ? host->glibc : host->libstdcxx;
	if (!present || number <= present)
		return;
	struct fault *fault = object_fail(graph, object, is_glibc ? FAULT_GLIBC : FAULT_LIBSTDCXX, NULL);
	fault->wanted = version;
	fault->found = str_format(graph->arena, "%s.%u", is_glibc ? "2" : "3.4", present);
}

static bool is_from_host(const struct object *object, struct str library)
{
	vec_each (need, object->needs)
		if (str_equal(need->name, library))
			return !need->object;
	return true;
}

void check_platform(struct graph *graph, struct object *object)
{
	const struct target *target = graph->target;
	struct str tag = object->library->is_module ? module_tag(object->name) : STR("");
	if (object->library->damage.size) {
		object_fail(graph, object, FAULT_DAMAGED, NULL)->found = object->library->damage;
		return;
	}
	if (object->is_foreign) {
		object->is_skipped = !object->library->is_module;
		object_fail(graph, object, FAULT_MACHINE, NULL)->found = target->label;
		return;
	}
	if (tag.size && !imports_tag(&target->python, tag)) {
		struct fault *fault = object_fail(graph, object, FAULT_PYTHON_TAG, NULL);
		fault->wanted = tag;
		fault->found =
			str_format(graph->arena, "Python %u.%u", target->python.major, target->python.minor);
	}
	object_resolve(graph, object);
	vec_each (need, object->library->version_needs)
		if (is_from_host(object, need->library))
			check_system_version(graph, object, need->version);
	if (object->library->executable_stack && graph->host->glibc >= GLIBC_WITHOUT_EXECUTABLE_STACK)
		object_fail(graph, object, FAULT_EXECUTABLE_STACK, NULL)->found =
			str_format(graph->arena, "2.%u", graph->host->glibc);
}
