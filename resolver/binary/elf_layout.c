/* Finds an ELF file's tables: by its section headers, which are cheap to reach, or as the loader does. */
#include <elf.h>

#include "binary/elf.h"

struct section {
	uint32_t name, type, link;
	uint64_t address;
	struct span file;
};

struct sections {
	VEC_FIELDS(struct section);
};

static size_t section_size(const struct elf *elf)
{
	return elf->word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

static size_t segment_size(const struct elf *elf)
{
	return elf->word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

static bool read_header(struct elf *elf, struct image *image, struct error *err)
{
	struct reader in;
	*elf = (struct elf){ .image = image, .err = err };
	if (!elf_bytes(&in, elf, 0, EI_NIDENT))
		return false;
	char class = in.data.data[EI_CLASS];
	if (class != ELFCLASS32 && class != ELFCLASS64)
		return error_invalid(err, "its ELF class is unknown");
	elf->word = class == ELFCLASS64 ? 8 : 4;
	elf->big_endian = in.data.data[EI_DATA] == ELFDATA2MSB;
	if (!elf_bytes(&in, elf, EI_NIDENT, 24 + 3 * elf->word))
		return false;
	elf->type = reader_u16(&in);
	elf->machine = reader_u16(&in);
	reader_bytes(&in, 4 + elf->word);
	elf->segment_table.offset = reader_uint(&in, elf->word);
	elf->section_table.offset = reader_uint(&in, elf->word);
	reader_bytes(&in, 8);
	elf->segment_table.size = reader_u16(&in) * segment_size(elf);
	bool has_sections = reader_u16(&in) == section_size(elf);
	elf->section_table.size = reader_u16(&in) * section_size(elf);
	elf->names_section = reader_u16(&in);
	/* The loader ignores section headers, so a file whose headers are broken still works. */
	if (!has_sections || !elf->section_table.offset || !image_holds(image, elf->section_table))
		elf->section_table = (struct span){ 0 };
	return true;
}

static bool read_segments(struct elf *elf, struct arena *arena)
{
	struct reader in;
	if (!elf_bytes(&in, elf, elf->segment_table.offset, elf->segment_table.size))
		return false;
	while (reader_left(&in)) {
		size_t next = in.at + segment_size(elf);
		uint32_t type = reader_u32(&in), flags = elf->word == 8 ? reader_u32(&in) : 0;
		struct elf_segment segment = { .file.offset = reader_uint(&in, elf->word) };
		segment.address = reader_uint(&in, elf->word);
		reader_bytes(&in, elf->word);
		segment.file.size = reader_uint(&in, elf->word);
		reader_bytes(&in, elf->word);
		flags = elf->word == 8 ? flags : reader_u32(&in);
		reader_seek(&in, next);
		if ((type == PT_LOAD || type == PT_DYNAMIC) && segment.file.size &&
		    !image_holds(elf->image, segment.file))
			return error_invalid(elf->err, "the file ends before a part that must be loaded");
		if (type == PT_LOAD)
			vec_push(arena, &elf->segments, segment);
		if (type == PT_DYNAMIC)
			elf->dynamic = segment.file;
		elf->has_interpreter |= type == PT_INTERP;
		elf->has_stack_flags |= type == PT_GNU_STACK;
		elf->executable_stack |= type == PT_GNU_STACK && (flags & PF_X);
	}
	return true;
}

static struct sections read_sections(struct arena *arena, const struct elf *elf, struct str table)
{
	struct reader in = { .data = table, .big_endian = elf->big_endian };
	struct sections sections = { 0 };
	while (reader_left(&in)) {
		struct section section = { .name = reader_u32(&in) };
		section.type = reader_u32(&in);
		reader_bytes(&in, elf->word);
		section.address = reader_uint(&in, elf->word);
		section.file.offset = reader_uint(&in, elf->word);
		section.file.size = reader_uint(&in, elf->word);
		section.link = reader_u32(&in);
		reader_bytes(&in, 4 + 2 * elf->word);
		if (section.type == SHT_NOBITS || !image_holds(elf->image, section.file))
			section.file = (struct span){ 0 };
		vec_push(arena, &sections, section);
	}
	return sections;
}

static struct section section_at(struct sections sections, size_t index)
{
	return index < sections.count ? sections.items[index] : (struct section){ 0 };
}

static struct section section_of_type(struct sections sections, uint32_t type)
{
	vec_each (section, sections)
		if (section->type == type)
			return *section;
	return (struct section){ 0 };
}

static void take_sections(struct elf *elf, struct sections sections)
{
	struct section symbols = section_of_type(sections, elf->type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM);
	struct section strings = section_at(sections, symbols.link);
	elf->symbols = symbols.file;
	elf->strings = strings.type == SHT_STRTAB ? strings.file : (struct span){ 0 };
	elf->symbol_versions = section_of_type(sections, SHT_GNU_versym).file;
	elf->definitions = section_of_type(sections, SHT_GNU_verdef).file;
	elf->needs = section_of_type(sections, SHT_GNU_verneed).file;
}

/* From the address to the end of its segment. */
static struct span span_at(const struct elf *elf, uint64_t address)
{
	vec_each (segment, elf->segments) {
		uint64_t skip = address - segment->address;
		if (address && address >= segment->address && skip < segment->file.size)
			return (struct span){ segment->file.offset + skip, segment->file.size - skip };
	}
	return (struct span){ 0 };
}

/*
 * How much padding may lie between two tables. An unknown byte of a sketch reads as zero, so a number
 * that ends in a zero byte may be a little too small, and would pass for one with padding after it.
 */
static uint64_t most_padding(struct span table)
{
	return !(table.size & 0xff) ? 0 : !(table.offset & 0xff) ? 7 : 63;
}

static bool has_successor(const struct elf *elf, struct sections sections, const struct section *table)
{
	uint64_t end = table->file.offset + table->file.size;
	vec_each (section, sections)
		if (section->file.offset - end <= most_padding(table->file))
			return true;
	return span_at(elf, table->address).size == table->file.size;
}

static bool has_predecessor(struct sections sections, const struct section *table)
{
	vec_each (section, sections)
		if (section->file.size && table->file.offset - section->file.offset - section->file.size < 8)
			return true;
	return false;
}

/* An address and an offset can be wrong alike, so a table must also touch a neighbour. */
static bool is_in_place(const struct elf *elf, struct sections sections, const struct section *table)
{
	struct span loaded = span_at(elf, table->address);
	if (loaded.offset != table->file.offset || loaded.size < table->file.size || !table->file.size)
		return false;
	/* Only its successor confirms the size of the strings. */
	return has_successor(elf, sections, table) ||
	       (table->type != SHT_STRTAB && has_predecessor(sections, table));
}

/* Whether the sections that were taken agree with each other and with the segments, in every field used. */
static bool is_consistent(const struct elf *elf, struct sections sections)
{
	vec_each (section, sections) {
		bool is_strings = section->file.offset == elf->strings.offset && section->file.size;
		bool is_gnu = section->type >> 8 == SHT_GNU_versym >> 8;
		bool is_used = is_strings || section->type == SHT_DYNSYM ||
			       (is_gnu && section->type >= SHT_GNU_verdef);
		if (is_used && !is_in_place(elf, sections, section))
			return false;
		if (is_gnu ? section->type < SHT_GNU_ATTRIBUTES :
			     section->type >= SHT_NUM && section->type < SHT_LOPROC)
			return false;
	}
	return elf->strings.size && elf->needs.size && elf->symbols.size &&
	       elf->symbols.size * 2 == elf->symbol_versions.size * elf_symbol_size(elf);
}

/* Finds nothing if better sketches would cost more than going to the dynamic section does. */
static bool locate_by_sections(struct elf *elf)
{
	enum { FIRST_SKETCH = 256 << 10 };
	uint64_t detour =
		elf->dynamic.size ? MAX(elf_cost(elf, elf->dynamic.offset), FIRST_SKETCH) : UINT64_MAX / 2;
	image_expect(elf->image, elf->section_table);
	for (uint64_t cost = FIRST_SKETCH; cost <= detour; cost *= 2) {
		AUTO(arena_release) struct arena scratch = { 0 };
		struct reader in;
		if (!image_sketch(&in.data, elf->image, elf->section_table, elf->err))
			return false;
		bool is_exact = !in.data.size;
		if (is_exact && !elf_bytes(&in, elf, elf->section_table.offset, elf->section_table.size))
			return false;
		struct sections sections = read_sections(&scratch, elf, in.data);
		take_sections(elf, sections);
		if (is_exact || is_consistent(elf, sections))
			return true;
	}
	elf->symbols.size = 0;
	return true;
}

bool elf_read_entries(struct elf *elf, struct arena *arena)
{
	enum { MOST_ENTRIES = 2 * LIMIT_LINKS };
	uint64_t size = 2 * elf->word, count = elf->dynamic.size / size;
	if (elf->has_entries)
		return true;
	elf->has_entries = true;
	image_expect(elf->image,
		     (struct span){ elf->dynamic.offset, MIN(elf->dynamic.size, size * MOST_ENTRIES) });
	for (uint64_t i = 0; i < count; i++) {
		struct reader in;
		if (!elf_bytes(&in, elf, elf->dynamic.offset + i * size, size))
			return false;
		struct elf_entry entry = { .tag = reader_uint(&in, elf->word) };
		entry.value = reader_uint(&in, elf->word);
		if (entry.tag == DT_NULL)
			break;
		if (i == MOST_ENTRIES)
			return error_invalid(elf->err, "it has more dynamic entries than the limit of %d",
					     MOST_ENTRIES);
		vec_push(arena, &elf->entries, entry);
	}
	return true;
}

static uint64_t entry_value(const struct elf *elf, uint64_t tag)
{
	vec_each (entry, elf->entries)
		if (entry->tag == tag)
			return entry->value;
	return 0;
}

static struct span entry_span(const struct elf *elf, uint64_t tag)
{
	return span_at(elf, entry_value(elf, tag));
}

/* The highest symbol in any bucket starts the last chain. 0 if the file exports nothing. */
static bool count_by_gnu_hash(uint64_t *out, const struct elf *elf, struct span table)
{
	struct reader in;
	if (!elf_bytes(&in, elf, table.offset, 16))
		return false;
	uint64_t buckets = reader_u32(&in), first = reader_u32(&in), last = 0;
	uint64_t at = table.offset + 16 + reader_u32(&in) * elf->word;
	if (!elf_bytes(&in, elf, at, buckets * 4))
		return false;
	while (reader_left(&in)) {
		uint64_t start = reader_u32(&in);
		last = MAX(last, start);
	}
	*out = 0;
	for (bool ended = !last || last < first; !ended && last <= LIMIT_SYMBOLS; *out = ++last) {
		if (!elf_bytes(&in, elf, at + (buckets + last - first) * 4, 4))
			return false;
		ended = reader_u32(&in) & 1;
	}
	return true;
}

/* With no hash table to tell, the symbols reach to the next table. */
static uint64_t count_by_neighbours(const struct elf *elf)
{
	static const uint64_t tags[] = { DT_STRTAB,   DT_VERSYM, DT_VERDEF, DT_VERNEED,
					 DT_GNU_HASH, DT_RELA,   DT_REL,    DT_JMPREL };
	uint64_t size = elf->symbols.size;
	for (size_t i = 0; i < COUNT_OF(tags); i++) {
		uint64_t offset = entry_span(elf, tags[i]).offset;
		if (offset > elf->symbols.offset)
			size = MIN(size, offset - elf->symbols.offset);
	}
	return size / elf_symbol_size(elf);
}

static bool locate_by_entries(struct elf *elf)
{
	struct span hash = entry_span(elf, DT_HASH), gnu_hash = entry_span(elf, DT_GNU_HASH);
	uint64_t count = 0;
	struct reader in;
	elf->symbols = entry_span(elf, DT_SYMTAB);
	elf->strings = entry_span(elf, DT_STRTAB);
	elf->strings.size = MIN(elf->strings.size, entry_value(elf, DT_STRSZ));
	elf->symbol_versions = entry_span(elf, DT_VERSYM);
	elf->definitions = entry_span(elf, DT_VERDEF);
	elf->needs = entry_span(elf, DT_VERNEED);
	if (!elf->symbols.size || !elf->strings.size)
		return error_invalid(elf->err, "it has no dynamic symbol table");
	/* patchelf may have moved a hash table to the far end. */
	if (elf->image->packed_size && elf->symbols.offset < elf->dynamic.offset) {
		hash.size *= hash.offset < elf->dynamic.offset;
		gnu_hash.size *= gnu_hash.offset < elf->dynamic.offset;
	}
	if (hash.size) {
		if (!elf_bytes(&in, elf, hash.offset + 4, 4))
			return false;
		count = reader_u32(&in);
	} else if (gnu_hash.size && !count_by_gnu_hash(&count, elf, gnu_hash)) {
		return false;
	}
	elf->symbols_may_end_early = !count;
	count = count ? count : count_by_neighbours(elf);
	elf->symbols.size = MIN(elf->symbols.size, count * elf_symbol_size(elf));
	elf->symbol_versions.size = MIN(elf->symbol_versions.size, count * 2);
	return true;
}

bool elf_read_layout(struct elf *out, struct arena *arena, struct image *image, bool uses_sections,
		     struct error *err)
{
	if (!read_header(out, image, err) || !read_segments(out, arena))
		return false;
	if (!out->dynamic.size && out->type != ET_REL)
		return out->type == ET_EXEC || error_invalid(err, "it has no dynamic section");
	/* A stream passes the dynamic section on its way to the section headers. */
	if ((!image->packed_size && !elf_read_entries(out, arena)) ||
	    (uses_sections && !locate_by_sections(out)))
		return false;
	out->is_by_sections = out->symbols.size && out->strings.size;
	return out->is_by_sections || (elf_read_entries(out, arena) && locate_by_entries(out));
}

bool elf_find_section(struct span *out, struct image *image, struct str name, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct reader in;
	struct elf elf;
	if (!read_header(&elf, image, err) ||
	    !elf_bytes(&in, &elf, elf.section_table.offset, elf.section_table.size))
		return false;
	struct sections sections = read_sections(&scratch, &elf, in.data);
	struct span names = section_at(sections, elf.names_section).file;
	if (!image_read(&in, image, names.offset, names.size, err))
		return false;
	vec_each (each, sections) {
		struct str text = str_skip(in.data, each->name);
		if (str_eat(&text, name) && text.size && !*text.data)
			*out = each->file;
	}
	return true;
}
