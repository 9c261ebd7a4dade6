#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/backend.h"
#include "base/path.h"
#include "base/table.h"
#include "base/tasks.h"
#include "io/file.h"

struct folder {
	struct contents_backend backend;
	struct str root;
};

static bool read_member(struct str *out, struct arena *arena, const struct contents_backend *self,
			const struct member *member, struct error *err)
{
	return file_map(out, arena, path_join(arena, ((const struct folder *)self)->root, member->path), err);
}

struct tour {
	const struct contents_backend *backend;
	const struct visit *visit;
};

static bool visit_member(void *self, size_t index, struct error *err)
{
	const struct tour *tour = self;
	const struct member *member = tour->visit->members.items[index];
	AUTO(arena_release) struct arena scratch = { 0 };
	struct str bytes;
	if (!read_member(&bytes, &scratch, tour->backend, member, err))
		return false;
	struct image image = image_of(bytes);
	return tour->visit->see(tour->visit->self, index, &image, err) || member_failed(member, err);
}

static bool visit_members(const struct contents_backend *self, const struct visit *visit, struct error *err)
{
	enum { WIDTH = 4 };
	struct tour tour = { self, visit };
	return tasks_each(visit->members.count, WIDTH, visit_member, &tour, err);
}

struct file_id {
	uint64_t device, inode;
};

struct found {
	struct member member;
	struct file_id id;
	bool is_link;
};

static bool find(struct found *out, struct arena *scratch, int root, struct str path)
{
	const char *name = str_terminate(scratch, path);
	struct stat status;
	if (root < 0 || fstatat(root, name, &status, AT_SYMLINK_NOFOLLOW))
		return false;
	out->is_link = S_ISLNK(status.st_mode);
	if ((out->is_link && fstatat(root, name, &status, 0)) || !S_ISREG(status.st_mode))
		return false;
	out->member = (struct member){ .path = path, .size = (uint64_t)status.st_size };
	out->id = (struct file_id){ status.st_dev, status.st_ino };
	return true;
}

/* A large library's package has them by the ten thousand, and no fact comes from one. */
static bool is_header(struct str path)
{
	return str_ends_with(path, STR(".h")) || str_ends_with(path, STR(".hpp")) ||
	       str_ends_with(path, STR(".cuh"));
}

struct contents contents_of_folder(struct arena *arena, struct str root, struct strs paths)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	AUTO(descriptor_close) int folder =
		open(root.size ? str_terminate(&scratch, root) : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct folder *backend = arena_new(arena, struct folder);
	*backend = (struct folder){ { read_member, visit_members }, root };
	struct contents contents = { .backend = &backend->backend };
	struct found *found = arena_array(&scratch, struct found, paths.count);
	struct table files = { 0 };
	size_t count = 0;
	vec_each (path, paths)
		count += !is_header(*path) && find(&found[count], &scratch, folder, *path);
	for (size_t i = 0; i < count; i++)
		if (!found[i].is_link)
			*table_slot(&scratch, &files, str_from(&found[i].id, sizeof(found[i].id))) =
				&found[i];
	for (size_t i = 0; i < count; i++) {
		const struct found *target =
			found[i].is_link ? table_get(&files, str_from(&found[i].id, sizeof(found[i].id))) :
					   NULL;
		if (target)
			vec_push(arena, &contents.links,
				 (struct member_link){ found[i].member.path, target->member.path });
		else
			vec_push(arena, &contents.members, found[i].member);
	}
	return contents;
}
