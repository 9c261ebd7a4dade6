#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/reader.h"

/* Below this size, copying is cheaper than mapping. */
enum { MAP_FROM = 24 << 10 };
/* Linux caches a write as one piece, and a mapping that touches a byte of it takes all of it. */
enum { LONGEST_WRITE = 64 << 10 };

struct system_path {
	char text[PATH_MAX];
};

/* A path that the system cannot hold becomes the empty one, which names no file. */
static const char *terminate(struct system_path *out, struct str path)
{
	bool fits = path.size && path.size < sizeof(out->text) && !memchr(path.data, 0, path.size);
	if (fits)
		memcpy(out->text, path.data, path.size);
	out->text[fits ? path.size : 0] = 0;
	return out->text;
}

static bool fail(struct error *err, const char *action, struct str path)
{
	return error_set_kind(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_OTHER, "cannot %s `%.*s`: %s",
			      action, STR_ARG(path), strerror(errno));
}

void descriptor_close(const int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
}

bool file_stat(struct file_info *out, struct str path)
{
	struct system_path name;
	struct stat status;
	if (stat(terminate(&name, path), &status))
		return false;
	if (out)
		*out = (struct file_info){
			.is_folder = S_ISDIR(status.st_mode),
			.size = (uint64_t)status.st_size,
			.changed = status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec,
		};
	return true;
}

bool file_is_folder(struct str path)
{
	struct file_info info;
	return file_stat(&info, path) && info.is_folder;
}

void file_pack_state(struct buf *out, struct str path)
{
	struct file_info info = { 0 };
	file_stat(&info, path);
	pack_uint(out, info.size, 8);
	pack_uint(out, (uint64_t)info.changed, 8);
}

bool file_is_same(struct str a, struct str b)
{
	struct system_path name;
	struct stat first, second;
	return !stat(terminate(&name, a), &first) && !stat(terminate(&name, b), &second) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_read(struct str *out, struct arena *arena, struct str path, uint64_t limit, struct error *err)
{
	struct system_path name;
	AUTO(descriptor_close) int file = str_equal(path, STR("-")) ?
						  dup(STDIN_FILENO) :
						  open(terminate(&name, path), O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return fail(err, "read", path);
	struct buf bytes = { .arena = arena };
	while (bytes.count <= limit) {
		vec_reserve(arena, &bytes, bytes.count + 2048);
		ssize_t size = read(file, bytes.items + bytes.count, bytes.capacity - bytes.count);
		if (size < 0 && errno != EINTR)
			return fail(err, "read", path);
		if (size == 0) {
			*out = buf_str(&bytes);
			return true;
		}
		bytes.count += (size_t)MAX(size, 0);
	}
	return error_set(err, "`%.*s` is larger than the limit of %llu MiB", STR_ARG(path),
			 (unsigned long long)(limit >> 20));
}

static void unmap(void *data)
{
	struct str *mapping = data;
	if (!arena_is_exiting())
		munmap((void *)mapping->data, mapping->size);
}

bool file_map(struct str *out, struct arena *arena, struct str path, struct error *err)
{
	struct system_path name;
	AUTO(descriptor_close) int file = open(terminate(&name, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	if (file < 0 || fstat(file, &status))
		return fail(err, "read", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, "`%.*s` is not a regular file", STR_ARG(path));
	size_t size = (size_t)status.st_size;
	if (size < MAP_FROM) {
		char *copy = arena_alloc_raw(arena, size);
		*out = str_from(copy, size);
		ssize_t got = read(file, copy, size);
		if (got < 0)
			return fail(err, "read", path);
		return (size_t)got == size ||
		       error_set(err, "`%.*s` shrank while it was read", STR_ARG(path));
	}
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
	if (data == MAP_FAILED)
		return fail(err, "read", path);
	struct str *mapping = arena_new(arena, struct str);
	*out = *mapping = str_from(data, size);
	arena_defer(arena, unmap, mapping);
	return true;
}

void file_page_out(struct str mapped)
{
	if (mapped.size >= MAP_FROM)
		madvise((void *)mapped.data, mapped.size, MADV_DONTNEED);
}

bool file_write_all(int descriptor, struct str bytes)
{
	while (bytes.size) {
		ssize_t size = write(descriptor, bytes.data, MIN(bytes.size, (size_t)LONGEST_WRITE));
		if (size < 0 && errno != EINTR)
			return false;
		bytes = str_skip(bytes, (size_t)MAX(size, 0));
	}
	return true;
}

static int open_beside(const char **name, struct arena *arena, const char *path)
{
	static atomic_uint serial;
	int file;
	do {
		*name = str_format(arena, "%s.%d-%u.tmp", path, getpid(), serial++).data;
		file = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	} while (file < 0 && errno == EEXIST);
	return file;
}

bool file_replace(struct str path, struct str bytes, enum durability durability, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct system_path name, real;
	const char *destination = terminate(&name, path), *temporary;
	struct stat old;
	bool exists = durability == FILE_DURABLE && !stat(destination, &old);
	if (exists && !S_ISREG(old.st_mode)) { /* a pipe or a device must stay one */
		AUTO(descriptor_close) int stream = open(destination, O_WRONLY | O_CLOEXEC);
		return (stream >= 0 && file_write_all(stream, bytes)) || fail(err, "write", path);
	}
	if (exists && realpath(destination, real.text))
		destination = real.text;

	AUTO(descriptor_close) int file = open_beside(&temporary, &scratch, destination);
	if (file < 0)
		return fail(err, "write", path);
	if ((!exists || !fchmod(file, old.st_mode & 0777)) && file_write_all(file, bytes) &&
	    (!exists || !fdatasync(file)) && !rename(temporary, destination))
		return true;
	fail(err, "write", path);
	unlink(temporary);
	return false;
}

bool folder_list(struct strs *out, struct arena *arena, struct str path, struct error *err)
{
	struct system_path name;
	DIR *folder = opendir(terminate(&name, path));
	if (!folder)
		return fail(err, "list", path);
	*out = (struct strs){ 0 };
	for (struct dirent *entry; (entry = readdir(folder));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			vec_push(arena, out, str_copy(arena, str_of(entry->d_name)));
	closedir(folder);
	strs_sort(out);
	return true;
}

bool folder_make(struct str path, struct error *err)
{
	struct system_path name;
	struct str parent = path_folder(path);
	if (!mkdir(terminate(&name, path), 0777) || errno == EEXIST)
		return true;
	if (errno != ENOENT || parent.size >= path.size)
		return fail(err, "create", path);
	return folder_make(parent, err) &&
	       (!mkdir(name.text, 0777) || errno == EEXIST || fail(err, "create", path));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path) && errno != ENOENT;
}

bool folder_remove(struct str path, struct error *err)
{
	struct system_path name;
	return !nftw(terminate(&name, path), remove_entry, 16, FTW_DEPTH | FTW_PHYS) || errno == ENOENT ||
	       fail(err, "remove", path);
}

static void remove_temporary(void *path)
{
	folder_remove(str_of(path), NULL);
}

static struct str temporary_template(struct arena *arena)
{
	const char *parent = getenv("TMPDIR");
	return str_format(arena, "%s/abilock-XXXXXX", parent && *parent ? parent : P_tmpdir);
}

int file_nameless(void)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	char *name = (char *)temporary_template(&scratch).data;
	int file = mkostemp(name, O_CLOEXEC);
	if (file >= 0)
		unlink(name);
	return file;
}

bool folder_temporary(struct str *out, struct arena *arena, struct error *err)
{
	*out = temporary_template(arena);
	if (mkdtemp((char *)out->data) != out->data)
		return fail(err, "create", *out);
	arena_defer(arena, remove_temporary, (char *)out->data);
	return true;
}
