#include "abi/parts.h"
#include "base/path.h"
#include "base/table.h"
#include "binary/symbol.h"
#include "model/keys.h"

enum { LEAST_CODE = 8, MOST_LINK_STEPS = 16 };

/* A library, with the imports that its own package satisfies still among its imports. */
struct found {
	struct library library;
	size_t order;
	const struct found *seen_from;
};

struct reading {
	struct arena *arena;
	VEC(struct found) found;
};

struct links {
	struct extraction *job;
	struct members members;
	struct reading *readings;
	VEC(struct found) found;
};

static bool is_interpreter_symbol(struct str name)
{
	str_eat(&name, STR("_"));
	return str_starts_with(name, STR("Py"));
}

static bool starts_with_any(struct str text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (str_equal_nocase(str_slice(text, 0, strlen(*prefixes)), str_of(*prefixes)))
			return true;
	return false;
}

static bool is_runtime_import(const struct import *import)
{
	static const char *const versions[] = { "GLIBC_", "GLIBCXX_", "CXXABI_", "GCC_", NULL };
	static const char *const libraries[] = { "kernel32.", "api-ms-win-", "msvcp",     "msvcr",
						 "vcruntime", "ucrtbase.",   "libstdc++", "libgcc_s",
						 "/usr/lib/", "/System/",    NULL };
	return starts_with_any(import->version, versions) || starts_with_any(import->library, libraries);
}

static struct strs copy_all(struct arena *arena, struct strs list)
{
	struct strs copy = { 0 };
	vec_each (text, list)
		vec_push(arena, &copy, str_copy(arena, *text));
	return copy;
}

static bool imports(const struct binary *binary, struct str name)
{
	vec_each (import, binary->imports)
		if (str_equal(import->name, name))
			return true;
	return false;
}

static enum capsule_use capsule_use_of(const struct binary *binary)
{
	if (!imports(binary, STR("PyCapsule_GetPointer")) && !imports(binary, STR("PyCapsule_Import")))
		return CAPSULES_UNUSED;
	if (!imports(binary, STR("PyCapsule_Type")) || !imports(binary, STR("PyImport_ImportModule")))
		return CAPSULES_TAKEN;
	return imports(binary, STR("PyErr_Print")) ? CAPSULES_IMPORT_ARRAY : CAPSULES_CHECKED;
}

static void keep_imports(struct found *found, struct arena *arena, const struct binary *binary)
{
	struct library *library = &found->library;
	struct buf packed = { .arena = arena };
	vec_each (import, binary->imports) {
		if (is_interpreter_symbol(import->name))
			library->uses_python = true;
		else if (!is_runtime_import(import) && !symbol_is_private(import->name))
			library_pack_import(&packed, library, import);
	}
	library->capsules = capsule_use_of(binary);
	library->imports = buf_str(&packed);
}

static void keep_binary(struct found *found, struct arena *arena, struct binary *binary)
{
	struct library *library = &found->library;
	library->soname = str_copy(arena, binary->soname);
	library->string_abi = binary->string_abi;
	library->is_program = binary->is_program;
	library->is_module = binary->is_module;
	library->is_inferred = binary->is_inferred;
	library->executable_stack = binary->executable_stack;
	library->needed = copy_all(arena, binary->needed);
	library->reexports = copy_all(arena, binary->reexports);
	library->run_paths = copy_all(arena, binary->run_paths);
	library->versions = copy_all(arena, binary->versions);
	vec_each (need, binary->version_needs)
		vec_push(arena, &library->version_needs,
			 (struct version_need){ str_copy(arena, need->library),
						str_copy(arena, need->version) });
	library->exports = keys_pack_hashes(arena, &binary->exports);
	library->families = keys_pack_hashes(arena, &binary->families);
	keep_imports(found, arena, binary);
}

static bool read_member(void *self, size_t index, struct image *image, struct error *err)
{
	const struct links *links = self;
	const struct member *member = links->members.items[index];
	struct reading *reading = &links->readings[index];
	AUTO(arena_release) struct arena scratch = { 0 };
	const struct extract_request *request = links->job->request;
	struct binary_options options = { path_name(member->path), request->exact, request->on_export,
					  request->self };
	struct binaries binaries;
	bool is_sound = binary_read(&binaries, &scratch, image, &options, err);
	if (!is_sound && !is_damage(image, err))
		return false;
	vec_each (binary, binaries) {
		struct found found = { .library = {
					       .path = installed_path(reading->arena, member->path),
					       .format = binary->format,
					       .machine = binary->machine,
					       .size = member->size,
					       .crc = member->crc,
				       } };
		if (is_sound || binary != &vec_last(binaries))
			keep_binary(&found, reading->arena, binary);
		else
			found.library.damage = str_copy(reading->arena, str_of(err->text));
		vec_push(reading->arena, &reading->found, found);
	}
	return true;
}

static struct str follow(const struct table *targets, struct str path)
{
	for (size_t i = 0; i < MOST_LINK_STEPS; i++) {
		const struct member_link *link = table_get(targets, path);
		if (!link)
			break;
		path = link->target;
	}
	return path;
}

/* Gives the aliases of each member by its path, and records the links that lead elsewhere. */
static struct table sort_links(struct extraction *job)
{
	struct table targets = { 0 }, aliases = { 0 };
	vec_each (link, job->contents->links)
		*table_slot(job->arena, &targets, link->path) = link;
	if (targets.count)
		vec_each (member, job->contents->members)
			*table_slot(job->arena, &aliases, member->path) = arena_new(job->arena, struct strs);
	vec_each (link, job->contents->links) {
		if (!extract_is_native_name(link->path))
			continue;
		struct str target = follow(&targets, link->target);
		struct strs *list = table_get(&aliases, target);
		if (list)
			vec_push(job->arena, list, link->path);
		else
			vec_push(job->arena, &job->facts.links, (struct outward_link){ link->path, target });
	}
	return aliases;
}

static int compare_found(const void *a, const void *b)
{
	const struct found *left = a, *right = b;
	int order = str_compare(left->library.path, right->library.path);
	return order ? order : (left->order > right->order) - (left->order < right->order);
}

static bool find_libraries(struct links *links, struct error *err)
{
	struct extraction *job = links->job;
	struct table aliases = sort_links(job), latest = { 0 };
	/* Of two members with one path, an installer leaves the later. */
	vec_each (member, job->contents->members) {
		const struct strs *list = table_get(&aliases, member->path);
		if (job->request->any_name || extract_is_native_name(member->path) || (list && list->count))
			*table_slot(job->arena, &latest, member->path) = member;
	}
	vec_each (member, job->contents->members)
		if (member->size && table_get(&latest, member->path) == member)
			vec_push(job->arena, &links->members, member);
	links->readings = arena_array(job->arena, struct reading, links->members.count);
	for (size_t i = 0; i < links->members.count; i++)
		links->readings[i].arena = arena_child(job->arena);
	if (!contents_visit(job->contents, &(struct visit){ links->members, ACCESS_ENDS, read_member, links },
			    err))
		return false;
	for (size_t i = 0; i < links->members.count; i++) {
		struct strs *list = table_get(&aliases, links->members.items[i]->path);
		if (list)
			strs_sort(list);
		vec_each (found, links->readings[i].found) {
			found->library.aliases = list ? *list : (struct strs){ 0 };
			found->order = links->found.count;
			vec_push(job->arena, &links->found, *found);
		}
	}
	vec_sort(&links->found, compare_found);
	return true;
}

struct answers {
	VEC_FIELDS(struct found *);
};

static struct str name_key(struct arena *arena, const struct library *library, struct str name)
{
	return library->format == BINARY_PE ? str_lower(arena, path_name(name)) : path_name(name);
}

static void add_answer(struct table *names, struct arena *arena, struct found *found, struct str name)
{
	struct answers **slot =
		(struct answers **)table_slot(arena, names, name_key(arena, &found->library, name));
	if (!*slot)
		*slot = arena_new(arena, struct answers);
	vec_push(arena, *slot, found);
}

/* Of several with one name, as in a folder for each CUDA version, the nearest. */
static struct found *find_needed(const struct table *names, struct arena *arena,
				 const struct library *library, struct str name)
{
	const struct answers *answers = table_get(names, name_key(arena, library, name));
	struct found *best = NULL;
	size_t longest = 0;
	for (size_t i = 0; answers && i < answers->count; i++) {
		const struct library *other = &answers->items[i]->library;
		size_t shared = 0;
		while (shared < MIN(other->path.size, library->path.size) &&
		       other->path.data[shared] == library->path.data[shared])
			shared++;
		if (other->format == library->format && other->machine == library->machine &&
		    (!best || shared > longest)) {
			best = answers->items[i];
			longest = shared;
		}
	}
	return best;
}

static struct answers closure_of(struct found *start, struct arena *arena, const struct table *names)
{
	struct answers closure = { 0 };
	start->seen_from = start;
	vec_push(arena, &closure, start);
	for (size_t i = 0; i < closure.count; i++) {
		const struct library *library = &closure.items[i]->library;
		vec_each (name, library->needed) {
			struct found *next = find_needed(names, arena, library, *name);
			if (next && next->seen_from != start) {
				next->seen_from = start;
				vec_push(arena, &closure, next);
			}
		}
	}
	return closure;
}

static struct str outside_imports(struct found *found, struct arena *arena, const struct table *names)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct answers closure = closure_of(found, &scratch, names);
	struct reader in = reader_of(found->library.imports);
	struct buf kept = { .arena = arena };
	struct import import;
	for (size_t start = 0; library_next_import(&import, &found->library, &in); start = in.at) {
		size_t i = 1;
		while (i < closure.count && !library_exports(&closure.items[i]->library, import.hash))
			i++;
		if (i >= closure.count)
			buf_add(&kept, str_slice(in.data, start, in.at));
	}
	return buf_str(&kept);
}

static void store_libraries(struct links *links)
{
	struct extraction *job = links->job;
	struct table names = { 0 };
	vec_each (found, links->found) {
		add_answer(&names, job->arena, found, found->library.path);
		if (found->library.soname.size)
			add_answer(&names, job->arena, found, found->library.soname);
		vec_each (alias, found->library.aliases)
			add_answer(&names, job->arena, found, *alias);
	}
	vec_each (found, links->found) {
		found->library.imports = outside_imports(found, job->arena, &names);
		vec_push(job->arena, &job->facts.libraries, found->library);
	}
}

static bool is_identifier_part(char c)
{
	return char_is_alnum(c) || c == '_' || (c & 0x80);
}

static void list_modules(struct extraction *job)
{
	struct table seen = { 0 };
	bool is_prefix = false;
	vec_each (member, job->contents->members)
		is_prefix |= str_starts_with(member->path, STR("lib/python3")) ||
			     str_starts_with(member->path, STR("info/index.json"));
	vec_each (member, job->contents->members) {
		struct str path = importable_path(member->path), rest = path;
		struct str name = str_eat_while(&rest, is_identifier_part);
		bool is_source = str_ends_with(path, STR(".py"));
		job->facts.has_python |= is_source && member->size >= LEAST_CODE;
		bool is_module =
			str_starts_with(rest, STR(".")) && !str_contains(rest, STR("/")) &&
			(is_source || str_ends_with(rest, STR(".so")) || str_ends_with(rest, STR(".pyd")));
		if (!name.size || !(is_module || str_starts_with(rest, STR("/"))) ||
		    str_equal(name, STR("__pycache__")) || (is_prefix && path.size == member->path.size))
			continue;
		void **slot = table_slot(job->arena, &seen, name);
		if (!*slot)
			vec_push(job->arena, &job->facts.modules, name);
		*slot = job;
	}
	strs_sort(&job->facts.modules);
}

bool extract_links(struct extraction *job, struct error *err)
{
	struct links links = { .job = job };
	if (!find_libraries(&links, err))
		return false;
	store_libraries(&links);
	list_modules(job);
	return true;
}
