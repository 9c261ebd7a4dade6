#include "guard/reach.h"

#include "abi/extract.h"
#include "base/table.h"
#include "check/graph.h"

/* By stem, since another version of a library is evidence too. */
static void add_owner(struct table *owners, struct arena *arena, struct installed *package)
{
	vec_each (file, package->files) {
		if (!extract_is_native_name(*file))
			continue;
		struct installation **list =
			(struct installation **)table_slot(arena, owners, library_stem(*file));
		if (!*list)
			*list = arena_new(arena, struct installation);
		if (!(*list)->count || vec_last(**list) != package)
			vec_push(arena, *list, package);
	}
}

static bool is_unread(const struct installed *package)
{
	return package->kind == INSTALLED_CONDA && !facts_have(&package->facts, FACTS_LINKS);
}

static void add_needed(struct installation *reached, struct arena *arena, const struct table *owners,
		       const struct library *library)
{
	vec_each (name, library->needed) {
		struct installation *list = table_get(owners, library_stem(*name));
		for (; list && list->count; list->count--)
			vec_push(arena, reached, vec_last(*list));
	}
}

bool reach_read(struct installation installation, struct arena *arena, const struct cache *cache,
		const struct rules *rules, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct installation reached = { 0 };
	struct table owners = { 0 };
	vec_each (package, installation) {
		if (is_unread(*package) && !rules_provider(rules, (*package)->subject.party.name))
			add_owner(&owners, &scratch, *package);
		else
			vec_push(&scratch, &reached, *package);
	}
	for (size_t i = 0; i < reached.count; i++) {
		struct installed *package = reached.items[i];
		if (!installed_read_facts(package, cache, 0, err))
			return false;
		vec_each (library, package->facts.libraries)
			add_needed(&reached, &scratch, &owners, library);
	}
	vec_each (package, installation) {
		if (!is_unread(*package))
			continue;
		struct installed *empty = arena_new(arena, struct installed);
		*empty = **package;
		empty->facts.parts = ~0U;
		empty->subject.facts = &empty->facts;
		*package = empty;
	}
	return true;
}
