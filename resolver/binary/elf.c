/* An ELF file's symbols. The string table can be huge, so it is read once, in order, and not kept. */
#include <elf.h>

#include "binary/elf.h"

/* The dynamic section is read, not inferred, if that costs this much or a hundredth of the file. */
enum { CHEAP_DETOUR = 512 << 10, SMALL_FILE = 16 << 20, MOST_SPARE = 1024, LONGEST_SPARE = 8192 };

/* A name's tag holds what it is for, and above that an index. */
enum use { USE_EXPORT, USE_IMPORT, USE_TEXT, USE_NONE, USES };

/* Its texts are indexes into `texts`. */
struct need {
	size_t library, version;
	bool is_weak;
};

struct undefined {
	uint32_t symbol;
	uint16_t version;
};

struct reading {
	struct parse *parse;
	struct elf elf;
	struct numbers places;
	struct strs texts; /* names of libraries, paths and versions, empty until the strings are read */
	VEC(struct undefined) undefined;
	VEC(struct need) needs;
	uint16_t *need_of_version; /* counting from 1 */
	struct numbers definitions;
	size_t first_entry_text;
	struct numbers import_order; /* each import's index in `undefined` */
	struct strs spare;
};

static void want(struct reading *r, uint64_t offset, enum use use, size_t index)
{
	vec_push(r->parse->scratch, &r->places,
		 name_place((uint32_t)MIN(offset, (uint64_t)UINT32_MAX), (uint32_t)(index * USES + use)));
}

static size_t want_text(struct reading *r, uint64_t offset)
{
	want(r, offset, USE_TEXT, r->texts.count);
	vec_push(r->parse->scratch, &r->texts, STR(""));
	return r->texts.count - 1;
}

static void want_symbol(struct reading *r, uint32_t name, struct reader *in, uint32_t index)
{
	uint64_t value = r->elf.word == 4 ? reader_u64(in) : 0;
	unsigned binding = ELF64_ST_BIND(reader_u8(in)), visibility = ELF64_ST_VISIBILITY(reader_u8(in));
	uint16_t section = reader_u16(in);
	value |= r->elf.word == 8 ? reader_u64(in) : 0;
	/* Each version that the file defines has a symbol of the same name. */
	if (!name || (section == SHN_ABS && !value))
		return;
	if (section == SHN_UNDEF && binding == STB_GLOBAL) {
		want(r, name, USE_IMPORT, r->undefined.count);
		vec_push(r->parse->scratch, &r->undefined, (struct undefined){ .symbol = index });
	} else {
		bool is_visible = visibility == STV_DEFAULT || visibility == STV_PROTECTED;
		want(r, name,
		     section != SHN_UNDEF && binding != STB_LOCAL && is_visible ? USE_EXPORT : USE_NONE, 0);
	}
}

static bool read_symbols(struct reading *r)
{
	const struct elf *elf = &r->elf;
	uint64_t size = elf_symbol_size(elf), count = elf->symbols.size / size;
	struct reader in;
	if (!parse_count_symbols(r->parse, count))
		return false;
	vec_reserve(r->parse->scratch, &r->places, count + 256);
	for (uint32_t i = 1; i < count; i++) {
		if (!elf_bytes(&in, elf, elf->symbols.offset + i * size, size))
			return false;
		uint32_t name = reader_u32(&in);
		if (elf->symbols_may_end_early && name >= elf->strings.size)
			break;
		want_symbol(r, name, &in, i);
	}
	vec_each (undefined, r->undefined) {
		uint64_t at = 2 * (uint64_t)undefined->symbol;
		if (at + 2 > elf->symbol_versions.size)
			break;
		if (!elf_bytes(&in, elf, elf->symbol_versions.offset + at, 2))
			return false;
		undefined->version = reader_u16(&in) & INT16_MAX;
	}
	return true;
}

static bool read_definitions(struct reading *r)
{
	const struct elf *elf = &r->elf;
	uint64_t at = elf->definitions.offset, next = 1;
	for (uint64_t i = 0; elf->definitions.size && next; i++, at += next) {
		struct reader in;
		if (!parse_count_links(r->parse, i) || !elf_bytes(&in, elf, at, sizeof(Elf64_Verdef)))
			return false;
		reader_seek(&in, offsetof(Elf64_Verdef, vd_aux));
		uint64_t first = reader_u32(&in);
		next = reader_u32(&in);
		if (!elf_bytes(&in, elf, at + first, 4))
			return false;
		vec_push(r->parse->scratch, &r->definitions, want_text(r, reader_u32(&in)));
	}
	return true;
}

static bool read_needs_of(struct reading *r, size_t library, uint64_t at, size_t count)
{
	for (uint64_t next = 1; next && count; count--, at += next) {
		struct reader in;
		if (!parse_count_links(r->parse, r->needs.count) ||
		    !elf_bytes(&in, &r->elf, at, sizeof(Elf64_Vernaux)))
			return false;
		reader_seek(&in, offsetof(Elf64_Vernaux, vna_flags));
		struct need need = { .library = library, .is_weak = reader_u16(&in) & VER_FLG_WEAK };
		uint16_t number = reader_u16(&in) & INT16_MAX;
		need.version = want_text(r, reader_u32(&in));
		next = reader_u32(&in);
		vec_push(r->parse->scratch, &r->needs, need);
		if (number > VER_NDX_GLOBAL)
			r->need_of_version[number] = (uint16_t)r->needs.count;
	}
	return true;
}

static bool read_needs(struct reading *r)
{
	const struct elf *elf = &r->elf;
	uint64_t at = elf->needs.offset, next = 1;
	r->need_of_version = arena_array(r->parse->scratch, uint16_t, INT16_MAX + 1);
	for (uint64_t i = 0; elf->needs.size && next; i++, at += next) {
		struct reader in;
		if (!parse_count_links(r->parse, i) || !elf_bytes(&in, elf, at, sizeof(Elf64_Verneed)))
			return false;
		reader_seek(&in, offsetof(Elf64_Verneed, vn_cnt));
		size_t count = reader_u16(&in), library = want_text(r, reader_u32(&in));
		uint64_t first = reader_u32(&in);
		next = reader_u32(&in);
		if (!read_needs_of(r, library, at + first, count))
			return false;
	}
	return true;
}

static bool is_text_entry(const struct elf_entry *entry)
{
	return entry->tag == DT_NEEDED || entry->tag == DT_SONAME || entry->tag == DT_RPATH ||
	       entry->tag == DT_RUNPATH;
}

static bool want_entries(struct reading *r)
{
	if (!elf_read_entries(&r->elf, r->parse->scratch))
		return false;
	r->first_entry_text = r->texts.count;
	vec_each (entry, r->elf.entries)
		if (is_text_entry(entry))
			want_text(r, entry->value);
	return parse_count_links(r->parse, r->texts.count - r->first_entry_text);
}

static bool take_name(struct reading *r, uint32_t tag, struct str name)
{
	switch ((enum use)(tag % USES)) {
	case USE_EXPORT:
		return parse_export(r->parse, name);
	case USE_IMPORT:
		vec_push(r->parse->scratch, &r->import_order, tag / USES);
		return parse_import(r->parse, name, STR(""));
	case USE_TEXT:
		return parse_keep(&r->texts.items[tag / USES], r->parse, name);
	default:
		return true;
	}
}

/* A linker lets a name share the end of a longer one. */
static bool read_strings(struct reading *r)
{
	numbers_sort_unique(&r->places);
	bool wants_spare = !r->elf.has_entries;
	size_t next = 0;
	for (uint64_t at = 0; next < r->places.count || (wants_spare && at < r->elf.strings.size);) {
		struct str text;
		at = wants_spare ? MAX(at, 1) : r->places.items[next] >> 32;
		if (!image_text(&text, r->elf.image, r->elf.strings, at, r->elf.err))
			return false;
		if (r->elf.is_by_sections && at + text.size == r->elf.strings.size)
			return error_invalid(r->elf.err, "a name runs past the end of its table");
		bool is_spare = wants_spare && text.size;
		for (; next < r->places.count && r->places.items[next] >> 32 <= at + text.size; next++) {
			uint64_t place = r->places.items[next], skip = (place >> 32) - at;
			is_spare &= skip || place % USES == USE_TEXT;
			if (!take_name(r, (uint32_t)place, str_skip(text, skip)))
				return false;
		}
		wants_spare &= r->spare.count < MOST_SPARE;
		if (is_spare)
			vec_push(r->parse->scratch, &r->spare,
				 str_copy(r->parse->scratch, str_slice(text, 0, LONGEST_SPARE)));
		at += text.size + 1;
	}
	r->places.count = 0;
	return true;
}

static void store_versions(struct reading *r)
{
	struct binary *binary = r->parse->binary;
	const struct str *texts = r->texts.items;
	vec_each (text, r->definitions)
		strs_add_unique(r->parse->arena, &binary->versions, texts[*text]);
	vec_each (need, r->needs)
		if (!need->is_weak)
			vec_push(r->parse->arena, &binary->version_needs,
				 (struct version_need){ texts[need->library], texts[need->version] });
	for (size_t i = 0; i < r->import_order.count; i++) {
		size_t need = r->need_of_version[r->undefined.items[r->import_order.items[i]].version];
		if (need && r->needs.items) {
			binary->imports.items[i].library = texts[r->needs.items[need - 1].library];
			binary->imports.items[i].version = texts[r->needs.items[need - 1].version];
		}
	}
}

bool elf_add_run_paths(struct parse *parse, struct str list)
{
	struct strs *paths = &parse->binary->run_paths;
	for (struct str path; paths->count <= LIMIT_LINKS && str_split(&path, &list, ':');)
		if (path.size)
			vec_push(parse->arena, paths, str_copy(parse->arena, path));
	return parse_count_links(parse, paths->count);
}

static bool store_entries(struct reading *r)
{
	struct binary *binary = r->parse->binary;
	struct str rpath = { 0 }, runpath = { 0 };
	size_t index = r->first_entry_text;
	vec_each (entry, r->elf.entries) {
		if (!is_text_entry(entry))
			continue;
		struct str text = r->texts.items[index++];
		if (entry->tag == DT_NEEDED)
			strs_add_unique(r->parse->arena, &binary->needed, text);
		else
			*(entry->tag == DT_SONAME ? &binary->soname :
			  entry->tag == DT_RPATH  ? &rpath :
						    &runpath) = text;
	}
	binary->has_runpath = runpath.data != NULL;
	return elf_add_run_paths(r->parse, runpath.data ? runpath : rpath);
}

static uint64_t distance_to(struct span table, uint64_t at)
{
	return at < table.offset ? table.offset - at : at - MIN(at, table.offset + table.size);
}

/*
 * Judged by the layout alone, so that the facts do not depend on how the file is fetched. Among data
 * near the end, the section's many zeros may need the whole file to become certain.
 */
static bool is_dynamic_near(const struct elf *elf)
{
	uint64_t at = elf->dynamic.offset, packed = elf->image->packed_size;
	uint64_t distance = MIN(at, MIN(distance_to(elf->symbols, at), distance_to(elf->strings, at)));
	if (packed <= SMALL_FILE || at > elf->section_table.offset)
		distance = MIN(distance, distance_to(elf->section_table, at));
	return elf_cost(elf, distance) <= CHEAP_DETOUR + packed / 100;
}

static bool read_tables(struct reading *r)
{
	struct elf *elf = &r->elf;
	bool reads_entries = elf->has_entries || r->parse->options->exact || is_dynamic_near(elf);
	image_expect(elf->image, elf->symbols);
	image_expect(elf->image, elf->strings);
	image_expect(elf->image, elf->symbol_versions);
	if ((reads_entries && !want_entries(r)) || !read_symbols(r) || !read_definitions(r) ||
	    !read_needs(r) || !read_strings(r))
		return false;
	store_versions(r);
	if (!reads_entries && r->spare.count < MOST_SPARE && elf_infer_links(r->parse, r->spare))
		return true;
	if (!reads_entries && (!want_entries(r) || !read_strings(r)))
		return false;
	return store_entries(r);
}

static bool read_file(struct reading *r, bool uses_sections)
{
	struct parse *parse = r->parse;
	const struct elf *elf = &r->elf;
	parse_begin(parse, BINARY_ELF, MACHINE_OTHER);
	bool has_layout = elf_read_layout(&r->elf, parse->scratch, parse->image, uses_sections, parse->err);
	struct binary *binary = parse->binary;
	binary->machine = elf->machine == EM_X86_64  ? MACHINE_X86_64 :
			  elf->machine == EM_AARCH64 ? MACHINE_ARM64 :
			  elf->machine == EM_386     ? MACHINE_X86 :
						       MACHINE_OTHER;
	if (!has_layout || (elf->symbols.size && !read_tables(r)))
		return false;
	binary->is_program =
		elf->type == ET_EXEC || (elf->has_interpreter && !binary->soname.size && !binary->is_module);
	/* On x86, glibc takes a file that does not say as wanting an executable stack. */
	bool is_x86 = binary->machine == MACHINE_X86_64 || binary->machine == MACHINE_X86;
	binary->executable_stack =
		elf->has_stack_flags ? elf->executable_stack : is_x86 && elf->type != ET_REL;
	return true;
}

/* Only what the loader reads can show that a file is damaged. */
bool elf_read(struct parse *parse)
{
	struct parse before = *parse;
	struct reading r = { .parse = parse };
	if (read_file(&r, true))
		return true;
	if (!r.elf.is_by_sections || !r.elf.dynamic.size || parse->image->failed)
		return false;
	*parse = before;
	parse->found->count--;
	return read_file(&(struct reading){ .parse = parse }, false);
}
