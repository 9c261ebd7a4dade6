/* Mach-O files, after Apple's <mach-o/loader.h>, <mach-o/nlist.h> and <mach-o/fat.h>. */
#include "binary/parse.h"

#define MAGIC_32 0xfeedface
#define MAGIC_64 0xfeedfacf
#define FAT_64 0xcafebabf
#define REQUIRED 0x80000000 /* a flag in a load command's number */

enum { MOST_SLICES = 16, TYPE_PROGRAM = 2, TYPE_DEBUG = 10, TWO_LEVEL = 0x80 };

enum command {
	COMMAND_SYMBOLS = 0x2,
	COMMAND_SYMBOL_GROUPS = 0xb,
	COMMAND_LOAD = 0xc,
	COMMAND_ID = 0xd,
	COMMAND_LOAD_WEAK = 0x18,
	COMMAND_RUN_PATH = 0x1c,
	COMMAND_REEXPORT = 0x1f,
	COMMAND_LOAD_LAZY = 0x20,
	COMMAND_DYLD_INFO = 0x22,
	COMMAND_LOAD_UPWARD = 0x23,
	COMMAND_EXPORTS = 0x33,
};

enum { N_STAB = 0xe0, N_PEXT = 0x10, N_TYPE = 0x0e, N_EXT = 0x01, N_WEAK_REF = 0x40 };

/* A name's tag is a library's ordinal, or this. */
enum { EXPORTED = 0x100 };

struct dependency {
	struct str name;
	bool is_weak;
};

struct slice {
	struct parse *parse;
	uint64_t base;
	size_t symbol_size;
	bool two_level;
	struct span trie, strings;
	uint64_t symbols, symbol_count, first_external;
	VEC(struct dependency) dependencies; /* in the order of their ordinals */
};

static struct str without_underscore(struct str name)
{
	str_eat(&name, STR("_"));
	return name;
}

static struct span read_span(const struct slice *slice, struct reader *in)
{
	uint64_t offset = slice->base + reader_u32(in);
	return (struct span){ offset, reader_u32(in) };
}

static bool read_path(struct slice *slice, enum command command, struct reader *in)
{
	struct parse *parse = slice->parse;
	struct binary *binary = parse->binary;
	struct str path;
	str_cut(&path, NULL, str_skip(in->data, reader_u32(in)), 0);
	if (!parse_keep(&path, parse, path))
		return false;
	if (command == COMMAND_ID) {
		binary->soname = path;
	} else if (command == COMMAND_RUN_PATH) {
		vec_push(parse->arena, &binary->run_paths, path);
	} else {
		bool is_weak = command == COMMAND_LOAD_WEAK || command == COMMAND_LOAD_LAZY;
		vec_push(parse->scratch, &slice->dependencies, (struct dependency){ path, is_weak });
		if (!is_weak)
			strs_add_unique(parse->arena, &binary->needed, path);
		if (command == COMMAND_REEXPORT)
			strs_add_unique(parse->arena, &binary->reexports, path);
	}
	return parse_count_links(parse, slice->dependencies.count + binary->run_paths.count);
}

static bool read_command(struct slice *slice, enum command command, struct reader *in)
{
	switch (command) {
	case COMMAND_SYMBOLS:
		slice->symbols = slice->base + reader_u32(in);
		slice->symbol_count = reader_u32(in);
		slice->strings = read_span(slice, in);
		return true;
	case COMMAND_SYMBOL_GROUPS: { /* local symbols, of which there can be millions, come first */
		uint64_t first_local = reader_u32(in);
		slice->first_external = first_local ? 0 : reader_u32(in);
		return true;
	}
	case COMMAND_DYLD_INFO:
		reader_bytes(in, 32);
		/* fall through */
	case COMMAND_EXPORTS:
		slice->trie = read_span(slice, in);
		return true;
	case COMMAND_ID:
	case COMMAND_RUN_PATH:
	case COMMAND_LOAD:
	case COMMAND_LOAD_WEAK:
	case COMMAND_LOAD_LAZY:
	case COMMAND_LOAD_UPWARD:
	case COMMAND_REEXPORT:
		return read_path(slice, command, in);
	default:
		return true;
	}
}

static bool read_commands(struct slice *slice, struct reader in, uint32_t count)
{
	while (count--) {
		size_t start = in.at;
		uint32_t command = reader_u32(&in) & ~REQUIRED, size = reader_u32(&in);
		reader_seek(&in, start + size);
		if (size < 8 || in.overrun)
			return error_invalid(slice->parse->err, "a load command is cut short");
		struct reader body = { .data = str_slice(in.data, start, in.at), .at = 8 };
		if (!read_command(slice, (enum command)command, &body))
			return false;
	}
	return true;
}

struct edge {
	uint64_t node;
	size_t depth; /* the length of the name before `label` */
	struct str label;
};

static bool read_trie(struct slice *slice)
{
	struct parse *parse = slice->parse;
	struct buf name = { .arena = parse->scratch };
	VEC(struct edge) pending = { 0 };
	struct reader in;
	if (!image_read(&in, parse->image, slice->trie.offset, slice->trie.size, parse->err))
		return false;
	vec_push(parse->scratch, &pending, (struct edge){ 0 });
	/* A tree's edges use each byte once at most, and a loop would use them for ever. */
	for (size_t used = 0; pending.count;) {
		struct edge edge = pending.items[--pending.count];
		name.count = edge.depth;
		buf_add(&name, edge.label);
		reader_seek(&in, edge.node);
		if (reader_str(&in).size && !parse_export(parse, without_underscore(buf_str(&name))))
			return false;
		for (unsigned children = reader_u8(&in); children && used <= in.data.size; children--) {
			struct edge child = { .depth = name.count, .label = reader_cstring(&in) };
			child.node = reader_varint(&in);
			used += child.label.size + 2;
			vec_push(parse->scratch, &pending, child);
		}
		if (in.overrun || used > in.data.size || name.count > LIMIT_SYMBOL_NAME ||
		    pending.count > LIMIT_SYMBOL_NAME)
			return error_invalid(parse->err, "its tree of exports is malformed");
	}
	return true;
}

static const struct dependency *dependency_of(const struct slice *slice, uint32_t ordinal)
{
	return slice->two_level && ordinal && ordinal < 0xfe && ordinal <= slice->dependencies.count ?
		       &slice->dependencies.items[ordinal - 1] :
		       NULL;
}

static void want_symbol(struct numbers *places, const struct slice *slice, struct reader *in)
{
	uint32_t name = reader_u32(in);
	uint8_t type = reader_u8(in);
	reader_bytes(in, 1);
	uint16_t flags = reader_u16(in);
	const struct dependency *dependency = dependency_of(slice, flags >> 8);
	bool is_defined = (type & N_TYPE) || (slice->symbol_size == 16 ? reader_u64(in) : reader_u32(in));
	if (!name || (type & (N_STAB | N_PEXT | N_EXT)) != N_EXT)
		return;
	if (is_defined ? !slice->trie.size : !(flags & N_WEAK_REF) && !(dependency && dependency->is_weak))
		vec_push(slice->parse->scratch, places, name_place(name, is_defined ? EXPORTED : flags >> 8));
}

static bool read_symbols(struct slice *slice)
{
	struct parse *parse = slice->parse;
	struct numbers places = { 0 };
	for (uint64_t i = slice->first_external; i < slice->symbol_count; i++) {
		struct reader in;
		if (!image_read(&in, parse->image, slice->symbols + i * slice->symbol_size,
				slice->symbol_size, parse->err) ||
		    !parse_count_symbols(parse, places.count))
			return false;
		want_symbol(&places, slice, &in);
	}
	numbers_sort_unique(&places);
	vec_each (place, places) {
		const struct dependency *dependency = dependency_of(slice, (uint32_t)*place);
		struct str name;
		if (!image_text(&name, parse->image, slice->strings, *place >> 32, parse->err))
			return false;
		name = without_underscore(name);
		if ((uint32_t)*place == EXPORTED ?
			    !parse_export(parse, name) :
			    !parse_import(parse, name, dependency ? dependency->name : STR("")))
			return false;
	}
	return true;
}

static bool read_slice(struct parse *parse, uint64_t base)
{
	struct slice slice = { .parse = parse, .base = base };
	struct reader in;
	if (!image_read(&in, parse->image, base, 28, parse->err))
		return false;
	uint32_t magic = reader_u32(&in), cpu = reader_u32(&in);
	reader_bytes(&in, 4);
	uint32_t type = reader_u32(&in), count = reader_u32(&in), size = reader_u32(&in);
	uint32_t flags = reader_u32(&in);
	if ((magic != MAGIC_32 && magic != MAGIC_64) || type == TYPE_DEBUG)
		return true;
	parse_begin(parse, BINARY_MACHO,
		    cpu == 0x01000007 ? MACHINE_X86_64 :
		    cpu == 0x0100000c ? MACHINE_ARM64 :
		    cpu == 7          ? MACHINE_X86 :
					MACHINE_OTHER);
	parse->binary->is_program = type == TYPE_PROGRAM;
	slice.two_level = flags & TWO_LEVEL;
	slice.symbol_size = magic == MAGIC_64 ? 16 : 12;
	if (!image_read(&in, parse->image, base + (magic == MAGIC_64 ? 32 : 28), size, parse->err) ||
	    !read_commands(&slice, in, count))
		return false;
	image_expect(parse->image, slice.trie);
	image_expect(parse->image, (struct span){ slice.symbols, slice.symbol_count * slice.symbol_size });
	return (!slice.trie.size || read_trie(&slice)) && read_symbols(&slice);
}

bool macho_read(struct parse *parse)
{
	struct numbers bases = { 0 };
	struct reader in;
	if (!image_read(&in, parse->image, 0, 8, parse->err))
		return false;
	if ((reader_u32(&in) | 1) == MAGIC_64)
		return read_slice(parse, 0);
	in = (struct reader){ .data = in.data, .big_endian = true };
	uint64_t word = reader_u32(&in) == FAT_64 ? 8 : 4, count = reader_u32(&in);
	/* A Java class has the same magic, and its version where the count would be. */
	for (uint64_t i = 0; count <= MOST_SLICES && i < count; i++) {
		if (!image_read(&in, parse->image, 16 + i * (word == 8 ? 32 : 20), word, parse->err))
			return false;
		in.big_endian = true;
		vec_push(parse->scratch, &bases, reader_uint(&in, word));
	}
	numbers_sort_unique(&bases);
	vec_each (base, bases)
		if (!read_slice(parse, *base))
			return false;
	return true;
}
