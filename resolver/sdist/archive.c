/* The two passes over a source archive: reading the few files that describe it, and extracting it. */
#include "sdist/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "archive/contents.h"
#include "base/path.h"
#include "base/table.h"
#include "io/file.h"
#include "io/unpack.h"

#define LIMIT_UNPACKED MIB(8192)
enum { LIMIT_DEPTH = 100, PIECE = 32 << 10 };

struct pass {
	struct arena *arena;
	struct unpack *archive;
	struct unpack_entry entry;
	uint64_t entries, bytes, path_bytes;
	bool is_unmeasured; /* the entry gave no size, and has not been read */
	struct error *err;
};

static bool pass_open(struct pass *out, struct arena *arena, struct source *source, struct error *err)
{
	*out = (struct pass){ .arena = arena, .err = err };
	return unpack_open(&out->archive, arena, source, 0, source_size(source), err);
}

static bool count_bytes(struct pass *pass, uint64_t size)
{
	pass->bytes += MIN(size, LIMIT_UNPACKED + 1);
	return pass->bytes <= LIMIT_UNPACKED ||
	       error_set(pass->err, "the archive unpacks to more than the limit of 8 GiB");
}

/* A zip may tell an entry's size only after its data, or falsely. */
static bool pass_some(struct str *out, struct pass *pass, char *buffer, size_t size)
{
	if (!unpack_some(out, pass->archive, buffer, size, pass->err))
		return false;
	pass->is_unmeasured &= out->size == size;
	uint64_t expected = MIN(out->size, pass->entry.size);
	pass->entry.size -= expected;
	return count_bytes(pass, out->size - expected);
}

/* libarchive would skip an entry of unknown size by inflating it, uncounted. */
static bool pass_skip(struct pass *pass)
{
	char buffer[PIECE];
	for (struct str piece; pass->is_unmeasured;)
		if (!pass_some(&piece, pass, buffer, sizeof(buffer)))
			return false;
	return true;
}

static size_t depth_of(struct str path)
{
	size_t depth = 0;
	for (struct str part; str_split(&part, &path, '/');)
		depth++;
	return depth;
}

static bool count_entry(struct pass *pass)
{
	const struct unpack_entry *entry = &pass->entry;
	pass->path_bytes += entry->path.size + entry->target.size;
	if (++pass->entries > LIMIT_MEMBERS)
		return error_set(pass->err, "the archive has more members than the limit of %d",
				 LIMIT_MEMBERS);
	if (pass->path_bytes > LIMIT_LISTING)
		return error_set(pass->err, "the archive's paths are larger than the limit of 64 MiB");
	if (depth_of(entry->path) > LIMIT_DEPTH)
		return error_set(pass->err, "the archive's folders are nested deeper than the limit of %d",
				 LIMIT_DEPTH);
	return count_bytes(pass, entry->header_size) && count_bytes(pass, entry->size);
}

/* Leaves the entry's path normalized, and in the arena. */
static bool pass_next(struct pass *pass)
{
	if (!pass_skip(pass) || !unpack_next(&pass->entry, pass->archive, pass->err) ||
	    (pass->entry.kind != UNPACK_END && !count_entry(pass)))
		return false;
	pass->is_unmeasured = pass->entry.kind == UNPACK_FILE && !pass->entry.size;
	pass->entry.path = path_normalize(pass->arena, pass->entry.path);
	if (!path_is_outside(pass->entry.path))
		return true;
	struct buf path = { .arena = pass->arena };
	buf_add_printable(&path, pass->entry.path);
	return error_invalid(pass->err, "the archive's entry `%s` would lie outside its folder",
			     buf_str(&path).data);
}

static bool is_in_egg_info(struct str path)
{
	return str_ends_with(path_folder(path), STR(".egg-info"));
}

/* The top folder is known only at the end, so this keeps whatever is near enough to the top. */
static bool may_describe(struct str path, size_t depth)
{
	if (is_in_egg_info(path))
		return depth_of(path) <= depth + 4 && str_equal(path_name(path), STR("requires.txt"));
	for (size_t i = 0; i < SURVEY_FILES; i++)
		if (str_equal(path_name(path), survey_names[i]))
			return depth_of(path) <= depth + 2;
	return false;
}

static struct str kept_file(const struct table *kept, struct arena *arena, struct str folder, struct str name)
{
	const struct str *bytes = table_get(kept, path_join(arena, folder, name));
	return bytes ? *bytes : (struct str){ 0 };
}

/* Anything in a folder, and any program at the top but the setup script and a module that it imports. */
static bool is_payload(struct str path, struct str script)
{
	static const char *const notes[] = { "*.txt",  "*.md", "*.rst", "*.cfg",
					     "*.toml", "*.in", ".*",    "setup.py" };
	if (depth_of(path) > 1)
		return !is_in_egg_info(path);
	for (size_t i = 0; i < COUNT_OF(notes); i++)
		if (str_glob(path, str_of(notes[i])))
			return false;
	if (str_eat_suffix(&path, STR(".py")))
		return !str_contains(script, path) || str_contains(script, STR("py_modules"));
	return str_contains(path, STR("."));
}

static struct str common_top(struct strs paths)
{
	struct str top = { 0 }, first;
	vec_each (path, paths) {
		if (!str_cut(&first, NULL, *path, '/') || (top.size && !str_equal(top, first)))
			return STR("");
		top = first;
	}
	return top;
}

static void conclude(struct survey *out, struct arena *arena, struct strs paths, const struct table *kept,
		     struct str subdirectory)
{
	*out = (struct survey){ .is_archive = true, .top = common_top(paths) };
	struct str root = path_normalize(arena, path_join(arena, out->top, subdirectory));
	for (size_t i = 0; i < SURVEY_FILES; i++)
		out->files[i] = kept_file(kept, arena, root, survey_names[i]);
	struct name name = name_normalize(arena, metadata_parse(arena, out->files[SURVEY_PKG_INFO]).name);
	vec_each (whole, paths) {
		struct str path = *whole, egg = path_name(path_folder(path));
		if (root.size && !(str_eat(&path, root) && str_eat(&path, STR("/"))))
			continue;
		out->has_payload |= is_payload(path, out->files[SURVEY_SETUP_PY]);
		if (!out->has_egg_info && depth_of(path) <= 3 && str_eat_suffix(&egg, STR(".egg-info")) &&
		    name_equal(name_normalize(arena, egg), name)) {
			out->has_egg_info = true;
			out->requires_txt = kept_file(kept, arena, path_folder(*whole), STR("requires.txt"));
		}
	}
}

bool survey_archive(struct survey *out, struct arena *arena, struct source *source, struct str subdirectory,
		    struct error *err)
{
	struct pass pass;
	struct strs paths = { 0 };
	struct table kept = { 0 };
	uint64_t kept_bytes = 0;
	if (!pass_open(&pass, arena, source, err))
		return false;
	while (pass_next(&pass)) {
		struct str path = pass.entry.path;
		if (pass.entry.kind == UNPACK_END) {
			conclude(out, arena, paths, &kept, subdirectory);
			return true;
		}
		/* macOS adds `._name` and `__MACOSX/` beside the real files. */
		if (pass.entry.kind == UNPACK_FOLDER || str_starts_with(path, STR("._")) ||
		    str_starts_with(path, STR("__MACOSX/")))
			continue;
		vec_push(arena, &paths, path);
		if (pass.entry.kind != UNPACK_FILE || !may_describe(path, depth_of(subdirectory)))
			continue;
		struct str *bytes = *table_slot(arena, &kept, path) = arena_new(arena, struct str);
		bool is_metadata = str_equal(path_name(path), survey_names[SURVEY_PKG_INFO]);
		if (!unpack_read(bytes, arena, pass.archive, is_metadata ? LIMIT_METADATA : LIMIT_TEXT_FILE,
				 err))
			return false;
		pass.is_unmeasured = false;
		kept_bytes += bytes->size;
		if (kept_bytes > LIMIT_TEXT_FILE)
			return error_set(err,
					 "the files that describe it are larger than the limit of 64 MiB");
		*bytes = bytes->size ? *bytes : STR("");
	}
	return false;
}

static bool write_entry(struct pass *pass, struct str path)
{
	unlink(path.data); /* an archive may hold a name twice, and the later one counts */
	AUTO(descriptor_close) int file = open(path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
					       pass->entry.executable ? 0777 : 0666);
	char buffer[PIECE];
	for (struct str piece; file >= 0;) {
		if (!pass_some(&piece, pass, buffer, sizeof(buffer)))
			return false;
		if (!file_write_all(file, piece))
			break;
		if (piece.size < sizeof(buffer))
			return true;
	}
	return error_set(pass->err, "cannot extract the archive: %s", strerror(errno));
}

bool survey_extract(struct source *source, struct str folder, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct strs links = { 0 }, targets = { 0 };
	struct pass pass;
	if (!pass_open(&pass, &scratch, source, err))
		return false;
	do {
		if (!pass_next(&pass))
			return false;
		struct unpack_entry entry = pass.entry;
		struct str path = path_join(&scratch, folder, entry.path);
		struct str base = entry.kind == UNPACK_SYMLINK ? path_folder(entry.path) : STR("");
		struct str target = path_normalize(&scratch, path_join(&scratch, base, entry.target));
		if (!folder_make(entry.kind == UNPACK_FOLDER ? path : path_folder(path), err) ||
		    (entry.kind == UNPACK_FILE && !write_entry(&pass, path)))
			return false;
		if (entry.kind == UNPACK_HARDLINK && !path_is_outside(target) &&
		    link(path_join(&scratch, folder, target).data, path.data) && errno != EEXIST)
			return error_set(err, "cannot extract the archive: %s", strerror(errno));
		if (entry.kind == UNPACK_SYMLINK && !path_is_outside(target)) {
			vec_push(&scratch, &links, path);
			vec_push(&scratch, &targets, path_join(&scratch, folder, target));
		}
	} while (pass.entry.kind != UNPACK_END);
	/* Links come last and their folders first, so that nothing is ever written through one. */
	for (size_t i = 0; i < links.count; i++)
		if (symlink(targets.items[i].data, links.items[i].data) && errno != EEXIST)
			return error_set(err, "cannot extract the archive: %s", strerror(errno));
	return true;
}
