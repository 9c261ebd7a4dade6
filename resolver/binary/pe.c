/* Windows images and object files, after Microsoft's "PE Format". */
#include "binary/parse.h"

enum {
	HEADER_SIZE = 20,
	SECTION_SIZE = 40,
	IMPORT_SIZE = 20,
	EXPORT_SIZE = 40,
	SYMBOL_SIZE = 18,
	IS_DLL = 0x2000,
	MAGIC_64 = 0x20b,
	CLASS_EXTERNAL = 2,
	MOST_IMAGE_SECTIONS = 256,
};

struct section {
	char name[8];
	uint64_t address;
	struct span file;
};

struct header {
	enum binary_machine machine;
	uint16_t section_count, optional_size, flags;
	uint32_t symbols, symbol_count;
};

struct pe {
	struct image *image;
	struct error *err;
	struct header header;
	size_t word;
	struct span exports, imports; /* by address */
	VEC(struct section) sections;
};

static bool read_header(struct header *out, struct image *image, uint64_t at, struct error *err)
{
	struct reader in;
	if (!image_read(&in, image, at, HEADER_SIZE, err))
		return false;
	uint16_t machine = reader_u16(&in);
	out->machine = machine == 0x8664 ? MACHINE_X86_64 :
		       machine == 0xaa64 ? MACHINE_ARM64 :
		       machine == 0x14c  ? MACHINE_X86 :
					   MACHINE_OTHER;
	out->section_count = reader_u16(&in);
	reader_bytes(&in, 4);
	out->symbols = reader_u32(&in);
	out->symbol_count = reader_u32(&in);
	out->optional_size = reader_u16(&in);
	out->flags = reader_u16(&in);
	return true;
}

static void read_directories(struct pe *pe, struct reader *in)
{
	struct span *directories[] = { &pe->exports, &pe->imports };
	pe->word = reader_u16(in) == MAGIC_64 ? 8 : 4;
	reader_seek(in, pe->word == 8 ? 108 : 92);
	uint32_t count = reader_u32(in);
	for (size_t i = 0; i < MIN(count, COUNT_OF(directories)); i++) {
		directories[i]->offset = reader_u32(in);
		directories[i]->size = reader_u32(in);
	}
}

static bool read_layout(struct pe *pe, struct arena *arena, struct image *image, struct error *err)
{
	struct reader in;
	*pe = (struct pe){ .image = image, .err = err };
	if (!image_read(&in, image, 0x3c, 4, err))
		return false;
	uint64_t at = reader_u32(&in);
	if (!image_read(&in, image, at, 4, err))
		return false;
	if (!str_equal(in.data, STR("PE\0\0")))
		return error_invalid(err, "it has no PE signature");
	if (!read_header(&pe->header, image, at + 4, err) ||
	    !image_read(&in, image, at + 4 + HEADER_SIZE, pe->header.optional_size, err))
		return false;
	read_directories(pe, &in);
	at += 4 + HEADER_SIZE + pe->header.optional_size;
	if (pe->header.section_count > MOST_IMAGE_SECTIONS)
		return error_invalid(err, "it has more sections than the limit of %d", MOST_IMAGE_SECTIONS);
	if (!image_read(&in, image, at, (uint64_t)pe->header.section_count * SECTION_SIZE, err))
		return false;
	while (reader_left(&in)) {
		struct section section;
		memcpy(section.name, reader_bytes(&in, 12).data, sizeof(section.name));
		section.address = reader_u32(&in);
		section.file.size = reader_u32(&in);
		section.file.offset = reader_u32(&in);
		reader_bytes(&in, 16);
		vec_push(arena, &pe->sections, section);
	}
	return true;
}

/* From the address to the end of its section. */
static bool locate(struct span *out, const struct pe *pe, uint64_t address)
{
	vec_each (section, pe->sections) {
		uint64_t skip = address - section->address, offset = section->file.offset + skip;
		if (address >= section->address && skip < section->file.size && offset < pe->image->size) {
			*out = (struct span){ offset,
					      MIN(section->file.size - skip, pe->image->size - offset) };
			return true;
		}
	}
	return error_invalid(pe->err, "a table lies outside every section");
}

static bool read_at(struct reader *out, const struct pe *pe, uint64_t address, uint64_t size)
{
	struct span span;
	return locate(&span, pe, address) && image_read(out, pe->image, span.offset, size, pe->err);
}

static bool text_at(struct str *out, const struct pe *pe, uint64_t address)
{
	struct span span;
	return locate(&span, pe, address) && image_text(out, pe->image, span, 0, pe->err);
}

static void expect(const struct pe *pe, struct span directory)
{
	struct span span;
	struct pe quiet = *pe;
	quiet.err = NULL;
	if (directory.offset && locate(&span, &quiet, directory.offset))
		image_expect(pe->image, (struct span){ span.offset, MIN(span.size, directory.size) });
}

/* A forwarder is an export like any other: the loader follows it. */
static bool read_exports(struct parse *parse, const struct pe *pe)
{
	struct numbers places = { 0 };
	struct reader in;
	if (!read_at(&in, pe, pe->exports.offset, EXPORT_SIZE))
		return false;
	reader_seek(&in, 24);
	uint64_t count = reader_u32(&in);
	reader_bytes(&in, 4);
	if (count && (!read_at(&in, pe, reader_u32(&in), count * 4) || !parse_count_symbols(parse, count)))
		return false;
	while (places.count < count)
		vec_push(parse->scratch, &places, reader_u32(&in));
	numbers_sort_unique(&places);
	vec_each (address, places) {
		struct str name;
		if (!text_at(&name, pe, *address) || !parse_export(parse, name))
			return false;
	}
	return true;
}

/* Each place is tagged with the index of its library. */
struct import_tables {
	struct numbers libraries, lookups, names;
};

static bool read_descriptors(struct import_tables *out, struct parse *parse, const struct pe *pe)
{
	for (uint32_t i = 0; parse_count_links(parse, i); i++) {
		struct reader in;
		if (!read_at(&in, pe, pe->imports.offset + (uint64_t)i * IMPORT_SIZE, IMPORT_SIZE))
			return false;
		uint32_t lookup = reader_u32(&in);
		reader_bytes(&in, 8);
		uint32_t name = reader_u32(&in), addresses = reader_u32(&in);
		if (!name || !addresses)
			return true;
		vec_push(parse->scratch, &out->libraries, name_place(name, i));
		vec_push(parse->scratch, &out->lookups, name_place(lookup ? lookup : addresses, i));
	}
	return false;
}

static bool read_lookups(struct import_tables *tables, struct parse *parse, const struct pe *pe)
{
	enum { HINT_SIZE = 2 };
	uint64_t count = 0;
	numbers_sort_unique(&tables->lookups);
	vec_each (place, tables->lookups) {
		for (uint64_t address = *place >> 32, entry = 1; entry; address += pe->word) {
			struct reader in;
			if (!parse_count_symbols(parse, ++count) || !read_at(&in, pe, address, pe->word))
				return false;
			entry = pe->word == 8 ? reader_u64(&in) : reader_u32(&in);
			bool by_number = entry >> (pe->word == 8 ? 63 : 31);
			if (entry && !by_number)
				vec_push(parse->scratch, &tables->names,
					 name_place((uint32_t)entry + HINT_SIZE, (uint32_t)*place));
		}
	}
	return true;
}

static bool read_imports(struct parse *parse, const struct pe *pe)
{
	struct import_tables tables = { 0 };
	struct binary *binary = parse->binary;
	struct str text;
	if (!read_descriptors(&tables, parse, pe) || !read_lookups(&tables, parse, pe))
		return false;
	numbers_sort_unique(&tables.names);
	vec_each (place, tables.names)
		if (!text_at(&text, pe, *place >> 32) || !parse_import(parse, text, STR("")))
			return false;
	struct str *libraries = arena_array(parse->scratch, struct str, tables.libraries.count);
	numbers_sort_unique(&tables.libraries);
	vec_each (place, tables.libraries)
		if (!text_at(&text, pe, *place >> 32) ||
		    !parse_keep(&libraries[(uint32_t)*place], parse, text))
			return false;
	for (size_t i = 0; i < tables.libraries.count; i++)
		strs_add_unique(parse->arena, &binary->needed, libraries[i]);
	for (size_t i = 0; i < tables.names.count; i++)
		binary->imports.items[i].library = libraries[(uint32_t)tables.names.items[i]];
	return true;
}

bool pe_read(struct parse *parse)
{
	struct pe pe;
	bool has_layout = read_layout(&pe, parse->scratch, parse->image, parse->err);
	parse_begin(parse, BINARY_PE, pe.header.machine);
	if (!has_layout)
		return false;
	parse->binary->is_program = !(pe.header.flags & IS_DLL);
	expect(&pe, pe.exports);
	expect(&pe, pe.imports);
	return (!pe.exports.offset || read_exports(parse, &pe)) &&
	       (!pe.imports.offset || read_imports(parse, &pe));
}

bool pe_find_section(struct span *out, struct image *image, struct str name, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct pe pe;
	if (!read_layout(&pe, &scratch, image, err))
		return false;
	vec_each (section, pe.sections)
		if (str_equal(str_from(section->name, strnlen(section->name, sizeof(section->name))), name))
			*out = section->file;
	return true;
}

/* A name of up to eight bytes is in the record, and a longer one in the table after the records. */
static bool read_object_symbol(struct parse *parse, struct reader record, struct str strings)
{
	struct str name = reader_bytes(&record, 8);
	uint32_t value = reader_u32(&record);
	uint16_t section = reader_u16(&record);
	reader_bytes(&record, 2);
	if (reader_u8(&record) != CLASS_EXTERNAL)
		return true;
	reader_seek(&record, 0);
	if (!reader_u32(&record))
		name = str_slice(str_skip(strings, reader_u32(&record)), 0, LIMIT_SYMBOL_NAME);
	str_cut(&name, NULL, name, 0);
	if (section || value)
		return parse_export(parse, name);
	str_eat(&name, STR("__imp_"));
	return parse_import(parse, name, STR(""));
}

bool coff_read(struct parse *parse)
{
	struct header header = { 0 };
	struct reader in;
	if (!read_header(&header, parse->image, 0, parse->err))
		return false;
	parse_begin(parse, BINARY_PE, header.machine);
	uint64_t size = (uint64_t)header.symbol_count * SYMBOL_SIZE;
	if (!image_read(&in, parse->image, header.symbols + size, 4, parse->err) ||
	    !image_read(&in, parse->image, header.symbols, size + reader_u32(&in), parse->err))
		return false;
	for (struct str strings = str_skip(in.data, size); !in.overrun && in.at < size;) {
		if (!read_object_symbol(parse, reader_of(reader_bytes(&in, SYMBOL_SIZE - 1)), strings))
			return false;
		uint64_t extra_records = reader_u8(&in);
		reader_bytes(&in, extra_records * SYMBOL_SIZE);
	}
	return true;
}
