#include "index/internal.h"

bool index_files(struct links *out, struct arena *arena, const struct project *project, size_t release,
		 struct error *err)
{
	const struct slot *slots;
	struct slot single;
	size_t start = out->count;
	for (size_t i = project_slots(&slots, &single, project, release); i--;)
		if (!page_files(out, arena, &project->offers.items[slots[i].offer].page, slots[i].release,
				err))
			return false;
	for (size_t i = start; i < out->count; i++)
		link_complete(&out->items[i], arena);
	return true;
}
