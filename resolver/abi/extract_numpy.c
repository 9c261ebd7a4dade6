/*
 * Which NumPy a package was built for, by the module that its code takes NumPy's C interface from.
 * NumPy's header names `numpy.core._multiarray_umath`, and from 2.0 `numpy._core._multiarray_umath`
 * as well. pybind11 and rust-numpy have code of their own, which names `numpy.core.multiarray`, and
 * `numpy._core` since they support NumPy 2. The header's mark decides where a module has both.
 * Under NumPy 2 an old pybind11 misreads every array's item size, while an old rust-numpy has its
 * sizes compiled in and goes on working, so that it counts as no mark. Cython before 3 may leave the
 * interface alone, and still checks the sizes of NumPy's types; a message from NumPy tells which.
 */
#include "abi/parts.h"

enum { FIRST_BATCH = 256 << 10, OVERLAP = 64 };

/* How far to look for the header's mark after a binding's for NumPy 2. One for NumPy 1 would convict. */
#define SECOND_OPINION MIB(8)

/* Up to this size, a module that takes no capsules is searched for Cython's mark. */
#define PLAIN_MODULE MIB(2)

enum sign {
	HEADER_2,
	HEADER_1,
	BINDING_2,
	BINDING_1,
	PYBIND11,
	CYTHON_1,
	CYTHON_TYPES,
	INTERFACE,
	VERSION_CHECK,
	SIGNS
};

struct mark {
	enum numpy_mark numpy;
	bool is_from_header;
};

static unsigned find_signs(struct str bytes)
{
	static const struct str texts[SIGNS] = {
		[HEADER_2] = STR_INIT("numpy._core._multiarray_umath"),
		[HEADER_1] = STR_INIT("numpy.core._multiarray_umath"),
		[BINDING_2] = STR_INIT("numpy._core"),
		[BINDING_1] = STR_INIT("numpy.core.multiarray"),
		[PYBIND11] = STR_INIT("pybind11 numpy support"),
		[CYTHON_1] = STR_INIT("numpy.core.multiarray failed to import"),
		[CYTHON_TYPES] = STR_INIT("flatiter"),
		[INTERFACE] = STR_INIT("_ARRAY_API"),
		[VERSION_CHECK] = STR_INIT("_ARRAY_API is NULL pointer"),
	};
	bool has_numpy = str_contains(bytes, STR("numpy"));
	bool has_interface = str_contains(bytes, texts[INTERFACE]);
	unsigned signs = 0;
	for (size_t i = 0; i < SIGNS; i++)
		if (i < INTERFACE ? has_numpy : has_interface)
			signs |= (unsigned)str_contains(bytes, texts[i]) << i;
	return signs;
}

/* A module may name NumPy's modules for other reasons, such as reading old pickles. */
static struct mark judge(unsigned signs)
{
	bool is_checked = signs >> VERSION_CHECK & 1;
	if (!(signs >> INTERFACE & 1))
		return (struct mark){ signs >> CYTHON_1 & signs >> CYTHON_TYPES & 1 ? NUMPY_1 :
										      NUMPY_UNUSED };
	if (signs >> HEADER_2 & 1)
		return (struct mark){ NUMPY_2, is_checked };
	if (is_checked && signs >> HEADER_1 & 1)
		return (struct mark){ NUMPY_1, true };
	if (signs >> BINDING_2 & 1)
		return (struct mark){ NUMPY_2 };
	bool breaks = signs >> BINDING_1 & 1 && (is_checked || signs >> PYBIND11 & 1);
	return (struct mark){ breaks ? NUMPY_1 : NUMPY_UNUSED, is_checked };
}

static bool scan_member(void *self, size_t index, struct image *image, struct error *err)
{
	struct mark *mark = (struct mark *)self + index;
	unsigned signs = 0;
	image_expect(image, (struct span){ 0, image->size });
	for (uint64_t at = 0;;) {
		struct str bytes;
		if (!image_peek(&bytes, image, at, MIN(image->size - at, (uint64_t)2 * OVERLAP), err))
			return false;
		bytes = str_slice(bytes, 0, MIB(1));
		signs |= find_signs(bytes);
		*mark = judge(signs);
		if (at + bytes.size == image->size || (mark->is_from_header && mark->numpy == NUMPY_2))
			return true;
		at += bytes.size - OVERLAP;
	}
}

static bool may_use_numpy(const struct library *library)
{
	return !library->is_program &&
	       (library->capsules || (library->is_module && library->size <= PLAIN_MODULE));
}

/* The smallest members come in batches that grow, so that a long search takes few round trips. */
bool extract_numpy(struct extraction *job, struct error *err)
{
	struct members all = members_of_libraries(job, may_use_numpy);
	struct mark *marks = arena_array(job->arena, struct mark, all.count);
	struct facts *facts = &job->facts;
	while (job->request->scan_limit && all.count && vec_last(all)->size > job->request->scan_limit)
		all.count--;
	uint64_t total = 0, stop_at = UINT64_MAX;
	for (size_t done = 0; done < all.count && total + all.items[done]->size <= stop_at;) {
		struct members batch = { .items = all.items + done };
		uint64_t end = MIN(MAX(3 * total, (uint64_t)FIRST_BATCH), stop_at);
		do
			total += batch.items[batch.count++]->size;
		while (done + batch.count < all.count && total + batch.items[batch.count]->size <= end);
		if (!contents_visit(job->contents,
				    &(struct visit){ batch, ACCESS_FORWARD, scan_member, marks + done }, err))
			return false;
		for (; batch.count; batch.count--, done++) {
			if (!marks[done].numpy || (facts->numpy && !marks[done].is_from_header))
				continue;
			facts->numpy = marks[done].numpy;
			facts->numpy_member = installed_path(job->arena, all.items[done]->path);
			facts->numpy_is_checked = marks[done].is_from_header;
			if (facts->numpy_is_checked)
				return true;
			if (facts->numpy == NUMPY_2)
				stop_at = total + SECOND_OPINION;
		}
	}
	return true;
}
