#include "io/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "base/limit.h"
#include "io/library.h"

/* clang-format off */
#define FUNCTIONS(X) \
	X(archive_read_new) X(archive_read_free) X(archive_read_open) X(archive_error_string) \
	X(archive_read_support_format_tar) X(archive_read_support_format_zip_streamable) \
	X(archive_read_support_filter_gzip) X(archive_read_support_filter_bzip2) \
	X(archive_read_support_filter_xz) X(archive_read_support_filter_zstd) \
	X(archive_read_append_filter) X(archive_read_header_position) X(archive_filter_bytes) \
	X(archive_read_support_format_raw) X(archive_read_next_header) X(archive_read_data) \
	X(archive_entry_pathname) X(archive_entry_symlink) X(archive_entry_hardlink) \
	X(archive_entry_mode) X(archive_entry_size) X(archive_format)
/* clang-format on */
LAZY_LIBRARY(libarchive, "libarchive.so.13", FUNCTIONS)

/* Pieces grow, so that an early entry is cheap and a long archive takes few requests. */
#define FIRST_PIECE (256 << 10)
#define LAST_LOCAL_PIECE MIB(1)
#define LAST_REMOTE_PIECE MIB(8)

struct unpack {
	struct archive *reader;
	struct source *source;
	uint64_t at, end, piece_size, entry_size;
	struct arena piece;
	struct str unread; /* the piece, until libarchive takes it */
	struct str path;
	bool source_failed;
	struct error source_error;
};

static bool fetch(struct unpack *archive)
{
	uint64_t size = MIN(archive->piece_size, archive->end - archive->at);
	bool is_local = source_has(archive->source, archive->at, size);
	arena_release(&archive->piece);
	if (!source_read(&archive->unread, &archive->piece, archive->source, archive->at, size,
			 &archive->source_error)) {
		archive->source_failed = true;
		return false;
	}
	archive->at += size;
	archive->piece_size = MIN(archive->piece_size * 4, is_local ? LAST_LOCAL_PIECE : LAST_REMOTE_PIECE);
	return true;
}

static la_ssize_t supply(struct archive *reader, void *self, const void **data)
{
	struct unpack *archive = self;
	if (!archive->unread.size && !fetch(archive))
		return -1;
	struct str bytes = archive->unread;
	archive->unread = STR("");
	*data = bytes.data;
	return (la_ssize_t)bytes.size;
}

static bool fail(const struct unpack *archive, struct error *err)
{
	if (archive->source_failed)
		return error_copy(err, &archive->source_error);
	struct str cause = str_trim(str_of(libarchive.archive_error_string(archive->reader)));
	return error_invalid(err, "the archive is damaged%s%.*s", cause.size ? ": " : "", STR_ARG(cause));
}

static void release(void *self)
{
	struct unpack *archive = self;
	libarchive.archive_read_free(archive->reader);
	arena_release(&archive->piece);
}

/*
 * Left to choose, libarchive stacks decompressors, and three of them can work for hours without
 * giving a byte. For one that it was built without, it warns and runs a program from the PATH.
 */
static bool set_decompressor(struct unpack *archive, struct error *err)
{
	const struct {
		size_t at;
		struct str signature;
		const char *name;
		int code, (*support)(struct archive *);
	} known[] = {
		{ 0, STR("\x1f\x8b\x08"), "gzip", ARCHIVE_FILTER_GZIP,
		  libarchive.archive_read_support_filter_gzip },
		{ 4, STR("1AY&SY"), "bzip2", ARCHIVE_FILTER_BZIP2,
		  libarchive.archive_read_support_filter_bzip2 },
		{ 0, STR("\3757zXZ"), "xz", ARCHIVE_FILTER_XZ, libarchive.archive_read_support_filter_xz },
		{ 0, STR("(\xb5/\xfd"), "zstd", ARCHIVE_FILTER_ZSTD,
		  libarchive.archive_read_support_filter_zstd },
		/* A skippable frame, which pzstd writes first. */
		{ 1, STR("*M\x18"), "zstd", ARCHIVE_FILTER_ZSTD,
		  libarchive.archive_read_support_filter_zstd },
	};
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (!str_starts_with(str_skip(archive->unread, known[i].at), known[i].signature))
			continue;
		return (known[i].support(archive->reader) == ARCHIVE_OK &&
			libarchive.archive_read_append_filter(archive->reader, known[i].code) ==
				ARCHIVE_OK) ||
		       error_set(err, "this machine's libarchive was built without %s", known[i].name);
	}
	return true;
}

static bool start(struct unpack **out, struct arena *arena, struct source *source, uint64_t offset,
		  uint64_t size, bool is_raw, struct error *err)
{
	if (!libarchive_load(err))
		return false;
	struct archive *reader = libarchive.archive_read_new();
	if (!reader)
		return error_set(err, "cannot start libarchive");
	struct unpack *archive = *out = arena_new(arena, struct unpack);
	*archive = (struct unpack){
		.reader = reader,
		.source = source,
		.at = offset,
		.end = offset + size,
		.piece_size = FIRST_PIECE,
	};
	arena_defer(arena, release, archive);
	if (is_raw)
		libarchive.archive_read_support_format_raw(reader);
	libarchive.archive_read_support_format_tar(reader);
	libarchive.archive_read_support_format_zip_streamable(reader);
	if (!fetch(archive))
		return fail(archive, err);
	if (!set_decompressor(archive, err))
		return false;
	return libarchive.archive_read_open(reader, archive, NULL, supply, NULL) == ARCHIVE_OK ||
	       fail(archive, err);
}

bool unpack_open(struct unpack **out, struct arena *arena, struct source *source, uint64_t offset,
		 uint64_t size, struct error *err)
{
	return start(out, arena, source, offset, size, false, err);
}

bool unpack_open_raw(struct unpack **out, struct arena *arena, struct source *source, struct error *err)
{
	struct unpack_entry entry;
	return start(out, arena, source, 0, source_size(source), true, err) && unpack_next(&entry, *out, err);
}

static locale_t utf8_locale;

static void make_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static enum unpack_kind kind_of(mode_t mode)
{
	switch (mode & AE_IFMT) {
	case AE_IFREG:
		return UNPACK_FILE;
	case AE_IFDIR:
		return UNPACK_FOLDER;
	case AE_IFLNK:
		return UNPACK_SYMLINK;
	default:
		return UNPACK_OTHER;
	}
}

static struct unpack_entry describe(struct archive_entry *entry)
{
	mode_t mode = libarchive.archive_entry_mode(entry);
	const char *twin = libarchive.archive_entry_hardlink(entry);
	return (struct unpack_entry){
		.kind = twin ? UNPACK_HARDLINK : kind_of(mode),
		.path = str_of(libarchive.archive_entry_pathname(entry)),
		.target = str_of(twin ? twin : libarchive.archive_entry_symlink(entry)),
		.size = (uint64_t)MAX(libarchive.archive_entry_size(entry), 0),
		.executable = mode & 0100,
	};
}

bool unpack_next(struct unpack_entry *out, struct unpack *archive, struct error *err)
{
	/* libarchive converts names to the locale's encoding, and drops those that it cannot. */
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, make_locale);
	locale_t previous = uselocale(utf8_locale);
	struct archive_entry *entry;
	int status = libarchive.archive_read_next_header(archive->reader, &entry);
	bool found = status == ARCHIVE_OK || status == ARCHIVE_WARN;
	*out = found ? describe(entry) : (struct unpack_entry){ .kind = UNPACK_END };
	uselocale(previous);
	/* A zip's modes stand at its end, so any file may be one to run. */
	out->executable |=
		(libarchive.archive_format(archive->reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
	if (found)
		out->header_size = (uint64_t)(libarchive.archive_filter_bytes(archive->reader, 0) -
					      libarchive.archive_read_header_position(archive->reader));
	archive->path = out->path;
	archive->entry_size = out->size;
	return found || (status == ARCHIVE_EOF && !archive->source_failed) || fail(archive, err);
}

bool unpack_some(struct str *out, struct unpack *archive, char *buffer, size_t size, struct error *err)
{
	*out = str_from(buffer, 0);
	while (out->size < size) {
		la_ssize_t got =
			libarchive.archive_read_data(archive->reader, buffer + out->size, size - out->size);
		if (got < 0)
			return fail(archive, err);
		if (!got)
			break;
		out->size += (size_t)got;
	}
	return true;
}

bool unpack_read(struct str *out, struct arena *arena, struct unpack *archive, uint64_t limit,
		 struct error *err)
{
	struct buf bytes = { .arena = arena };
	/* Asking for one byte more than there is makes libarchive reach the end and check it. */
	for (uint64_t room = archive->entry_size + 1; archive->entry_size <= limit && bytes.count <= limit;
	     room = MIN(bytes.count + 4096, limit + 1 - bytes.count)) {
		struct str piece;
		vec_reserve(arena, &bytes, bytes.count + room);
		if (!unpack_some(&piece, archive, bytes.items + bytes.count, room, err))
			return false;
		bytes.count += piece.size;
		if (piece.size < room) {
			*out = buf_str(&bytes);
			return true;
		}
	}
	return error_set(err, "`%.*s` is larger than the limit of %llu MiB", STR_ARG(archive->path),
			 (unsigned long long)(limit >> 20));
}
