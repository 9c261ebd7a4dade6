#include "io/library.h"

#include <dlfcn.h>

bool lazy_library_load(struct lazy_library *library, struct error *err)
{
	HOLD(&library->mutex);
	if (library->loaded)
		return true;
	void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
	if (!handle)
		return error_set(err, "cannot load `%s`: %s", library->soname, dlerror());
	for (size_t i = 0; i < library->count; i++) {
		void *function = dlsym(handle, library->names[i]);
		if (!function)
			return error_set(err, "`%s` is too old: it lacks `%s`", library->soname,
					 library->names[i]);
		memcpy((char *)library->functions + i * sizeof(function), &function, sizeof(function));
	}
	library->loaded = true;
	return true;
}
