/* Reads on to the dynamic entries of each library whose needs were inferred. */
#include "abi/parts.h"
#include "base/path.h"

struct finding {
	struct arena *arena;
	const struct member *member;
	struct strs needed;
};

static bool is_inferred(const struct library *library)
{
	return library->is_inferred;
}

static bool read_member(void *self, size_t index, struct image *image, struct error *err)
{
	struct finding *finding = (struct finding *)self + index;
	AUTO(arena_release) struct arena scratch = { 0 };
	struct binary_options options = { path_name(finding->member->path), .exact = true };
	struct binaries binaries;
	if (!binary_read(&binaries, &scratch, image, &options, err))
		return false;
	vec_each (binary, binaries)
		vec_each (name, binary->needed)
			vec_push(finding->arena, &finding->needed, str_copy(finding->arena, *name));
	return true;
}

static void compare(struct library *library, struct arena *arena, struct strs needed)
{
	library->removed = (struct strs){ 0 };
	vec_each (name, library->needed)
		if (!strs_contain(needed, *name))
			vec_push(arena, &library->removed, *name);
}

bool extract_entries(struct extraction *job, struct error *err)
{
	struct members members = members_of_libraries(job, is_inferred);
	struct finding *findings = arena_array(job->arena, struct finding, members.count);
	for (size_t i = 0; i < members.count; i++)
		findings[i] = (struct finding){ arena_child(job->arena), members.items[i] };
	if (!contents_visit(job->contents, &(struct visit){ members, ACCESS_ENDS, read_member, findings },
			    err))
		return false;
	for (size_t i = 0; i < members.count; i++) {
		struct str path = installed_path(job->arena, members.items[i]->path);
		vec_each (library, job->facts.libraries)
			if (library->is_inferred && library->crc == members.items[i]->crc &&
			    str_equal(library->path, path))
				compare(library, job->arena, findings[i].needed);
	}
	return true;
}
