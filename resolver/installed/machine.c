#include "installed/machine.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/path.h"
#include "base/table.h"
#include "io/file.h"

struct this_machine {
	struct machine machine;
	struct arena *arena;
	Elf64_Ehdr header; /* of the interpreter */
	struct table present, binaries, listed;
};

static struct this_machine *own(const struct machine *machine)
{
	return (struct this_machine *)machine;
}

static bool read_header(Elf64_Ehdr *out, struct arena *arena, struct str path)
{
	AUTO(descriptor_close) int file = open(str_terminate(arena, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return file >= 0 && read(file, out, sizeof(*out)) == sizeof(*out) &&
	       !memcmp(out->e_ident, ELFMAG, SELFMAG);
}

/* The loader passes over a library for another processor. */
static bool has(const struct machine *machine, struct str path)
{
	static char yes, no;
	struct this_machine *self = own(machine);
	const char *known = table_get(&self->present, path);
	if (known)
		return known == &yes;
	Elf64_Ehdr header;
	bool fits = read_header(&header, self->arena, path) &&
		    (!self->header.e_machine || header.e_machine == self->header.e_machine);
	*table_slot(self->arena, &self->present, str_copy(self->arena, path)) = fits ? &yes : &no;
	return fits;
}

static const struct binary *read_binary(const struct machine *machine, struct str path)
{
	struct this_machine *self = own(machine);
	struct binaries *binaries = table_get(&self->binaries, path);
	struct str bytes;
	if (binaries)
		return binaries->count ? binaries->items : NULL;
	path = str_copy(self->arena, path);
	*table_slot(self->arena, &self->binaries, path) = binaries = arena_new(self->arena, struct binaries);
	if (!file_map(&bytes, self->arena, path, NULL))
		return NULL;
	struct image image = image_of(bytes);
	struct error ignored;
	if (!binary_read(binaries, self->arena, &image, &(struct binary_options){ path_name(path), true },
			 &ignored))
		binaries->count = 0;
	if (binaries->count)
		numbers_sort_unique(&binaries->items[0].exports);
	return binaries->count ? binaries->items : NULL;
}

/* In both formats of `ld.so.cache` each library's path is a text, whose last part is its name. */
static void list_known(struct this_machine *self)
{
	struct str bytes = { 0 }, path;
	file_map(&bytes, self->arena, STR("/etc/ld.so.cache"), NULL);
	while (str_split(&path, &bytes, '\0')) {
		if (!str_starts_with(path, STR("/")))
			continue;
		struct strs **paths = (struct strs **)table_slot(self->arena, &self->listed, path_name(path));
		*paths = *paths ? *paths : arena_new(self->arena, struct strs);
		vec_push(self->arena, *paths, path);
	}
}

static struct str locate(const struct machine *machine, struct str name)
{
	struct this_machine *self = own(machine);
	const struct strs *listed = table_get(&self->listed, name),
			  *libc = table_get(&self->listed, STR("libc.so.6"));
	for (size_t i = 0; listed && i < listed->count; i++)
		if (has(machine, listed->items[i]))
			return listed->items[i];
	struct strs folders = { 0 };
	for (size_t i = 0; libc && i < libc->count; i++)
		vec_push(self->arena, &folders, path_folder(libc->items[i]));
	for (struct str folder, rest = STR("/lib64:/usr/lib64:/lib:/usr/local/lib:/usr/lib");
	     str_split(&folder, &rest, ':');)
		vec_push(self->arena, &folders, folder);
	vec_each (folder, folders)
		if (has(machine, path_join(self->arena, *folder, name)))
			return path_join(self->arena, *folder, name);
	return STR("");
}

const struct machine *machine_new(struct arena *arena, struct str interpreter)
{
	struct this_machine *self = arena_new(arena, struct this_machine);
	*self = (struct this_machine){ { .has = has, .read = read_binary, .locate = locate }, arena };
	list_known(self);
	for (struct str folder, rest = str_of(getenv("LD_LIBRARY_PATH")); str_split(&folder, &rest, ':');)
		vec_push(arena, &self->machine.library_path, path_absolute(arena, folder));
	char real[PATH_MAX];
	struct str program = self->machine.program =
		str_copy(arena, str_of(realpath(str_terminate(arena, interpreter), real)));
	if (!read_header(&self->header, arena, program))
		self->header.e_machine = 0;
	const struct binary *binary = read_binary(&self->machine, program);
	for (size_t i = 0; binary && !binary->has_runpath && i < binary->run_paths.count; i++)
		vec_push(arena, &self->machine.program_paths,
			 run_path_folder(arena, binary->run_paths.items[i], program));
	return &self->machine;
}

unsigned machine_libstdcxx(const struct machine *machine)
{
	struct str name = STR("libstdc++.so.6"), path = { 0 };
	const struct strs lists[] = { machine->program_paths, machine->library_path };
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		vec_each (folder, lists[i])
			if (!path.size && has(machine, path_join(own(machine)->arena, *folder, name)))
				path = path_join(own(machine)->arena, *folder, name);
	const struct binary *binary = read_binary(machine, path.size ? path : locate(machine, name));
	uint64_t newest = 0, number;
	for (size_t i = 0; binary && i < binary->versions.count; i++) {
		struct str version = binary->versions.items[i];
		if (str_eat(&version, STR("GLIBCXX_3.4.")) && str_to_u64(&number, version))
			newest = MAX(newest, number);
	}
	return (unsigned)newest;
}
