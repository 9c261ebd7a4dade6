#include "abi/parts.h"

enum { LARGEST_NOTE = 16 << 10, MOST_NOTES = 16 };

struct notes {
	struct members members;
	struct note *items;
};

static bool is_note(const struct member *member)
{
	static const char *const patterns[] = {
		"version.py",      "_version.py",      "__version__.py",    "version.txt",
		"VERSION",         "*_lib.json",       "*build_info.py",    "*build_info.json",
		"*build_meta*.py", "*build_config.py", "*version_info*.py",
	};
	struct str name;
	if (member->size > LARGEST_NOTE || !str_cut(NULL, &name, importable_path(member->path), '/') ||
	    str_contains(name, STR("/")))
		return false;
	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (str_glob(name, str_of(patterns[i])))
			return true;
	return false;
}

static bool read_note(void *self, size_t index, struct image *image, struct error *err)
{
	struct note *note = &((struct notes *)self)->items[index];
	struct reader in;
	note->text.size = MIN(note->text.size, image->size);
	if (!image_read(&in, image, 0, note->text.size, err))
		return false;
	if (note->text.size)
		memcpy((char *)note->text.data, in.data.data, note->text.size);
	return true;
}

static int compare_paths(const void *a, const void *b)
{
	return str_compare((*(const struct member *const *)a)->path,
			   (*(const struct member *const *)b)->path);
}

bool extract_notes(struct extraction *job, struct error *err)
{
	struct notes notes = { 0 };
	vec_each (member, job->contents->members)
		if (is_note(member))
			vec_push(job->arena, &notes.members, member);
	vec_sort(&notes.members, compare_paths);
	notes.members.count = MIN(notes.members.count, (size_t)MOST_NOTES);
	vec_each (each, notes.members) {
		struct str room = str_from(arena_alloc_raw(job->arena, (*each)->size), (*each)->size);
		vec_push(job->arena, &job->facts.notes,
			 (struct note){ installed_path(job->arena, (*each)->path), room });
	}
	notes.items = job->facts.notes.items;
	return contents_visit(job->contents,
			      &(struct visit){ notes.members, ACCESS_FORWARD, read_note, &notes }, err);
}
