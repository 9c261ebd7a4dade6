/*
 * The GPUs that a package has code for. A configuration header that records nvcc's options answers
 * for a few kilobytes. Otherwise the first fat binaries of each library do, which are the project's
 * own, since static libraries are linked after them. Some libraries serve one GPU only, so the
 * package's targets are those of all together.
 */
#include "abi/parts.h"
#include "base/path.h"
#include "binary/fatbin.h"

enum { LARGEST_HEADER = 16 << 10, MOST_HEADERS = 8, MOST_LIBRARIES = 12 };

#define SAMPLE MIB(12)

struct finding {
	struct arena *arena;
	struct gpu_targets targets;
};

static bool read_header(void *self, size_t index, struct image *image, struct error *err)
{
	struct finding *finding = (struct finding *)self + index;
	struct reader in;
	if (!image_read(&in, image, 0, image->size, err))
		return false;
	fatbin_read_options(&finding->targets, finding->arena, in.data);
	return true;
}

static bool read_library(void *self, size_t index, struct image *image, struct error *err)
{
	struct finding *finding = (struct finding *)self + index;
	struct span section;
	return (binary_find_fatbins(&section, image, err) &&
		fatbin_read(&finding->targets, finding->arena, image, section, SAMPLE, err)) ||
	       is_damage(image, err);
}

static bool gather(struct gpu_targets *all, struct extraction *job, struct visit visit, struct error *err)
{
	struct finding *findings = visit.self = arena_array(job->arena, struct finding, visit.members.count);
	for (size_t i = 0; i < visit.members.count; i++)
		findings[i].arena = arena_child(job->arena);
	if (!contents_visit(job->contents, &visit, err))
		return false;
	for (size_t i = 0; i < visit.members.count; i++) {
		vec_each (target, findings[i].targets.cubins)
			vec_push(job->arena, &all->cubins, *target);
		vec_each (target, findings[i].targets.ptx)
			vec_push(job->arena, &all->ptx, *target);
	}
	return true;
}

static struct members find_headers(const struct extraction *job)
{
	struct members headers = { 0 };
	vec_each (member, job->contents->members)
		if (headers.count < MOST_HEADERS && member->size <= LARGEST_HEADER &&
		    str_ends_with(member->path, STR("onfig.h")) &&
		    str_contains(str_lower(job->arena, path_name(member->path)), STR("cuda")))
			vec_push(job->arena, &headers, member);
	return headers;
}

/* A copy that a wheel repair tool bundled, such as cuBLAS, says nothing of the package's kernels. */
static bool may_have_kernels(const struct library *library)
{
	return library->format != BINARY_MACHO && !str_ends_with(path_folder(library->path), STR(".libs"));
}

bool extract_gpu(struct extraction *job, struct error *err)
{
	struct gpu_targets all = { 0 };
	if (!gather(&all, job, (struct visit){ find_headers(job), ACCESS_FORWARD, read_header }, err))
		return false;
	if (!all.cubins.count && !all.ptx.count) {
		struct members largest = members_of_libraries(job, may_have_kernels);
		if (largest.count > MOST_LIBRARIES)
			largest = (struct members){ largest.items + largest.count - MOST_LIBRARIES,
						    MOST_LIBRARIES };
		if (!gather(&all, job, (struct visit){ largest, ACCESS_ENDS, read_library }, err))
			return false;
	}
	numbers_sort_unique(&all.cubins);
	numbers_sort_unique(&all.ptx);
	vec_each (target, all.cubins)
		vec_push(job->arena, &job->facts.cubins, (unsigned)*target);
	vec_each (target, all.ptx)
		vec_push(job->arena, &job->facts.ptx, (unsigned)*target);
	return true;
}
