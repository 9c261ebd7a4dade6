/* Shared by the files of the ELF parser. The format is in the System V ABI and the LSB. */
#pragma once

#include "binary/parse.h"

struct elf_segment {
	uint64_t address;
	struct span file;
};

struct elf_entry {
	uint64_t tag, value;
};

/* Where the loader's tables lie. A table that is absent has size 0. */
struct elf {
	struct image *image;
	struct error *err;
	bool big_endian, has_interpreter, has_stack_flags, executable_stack;
	size_t word; /* 4 or 8 */
	uint16_t type, machine, names_section;
	struct span segment_table, section_table;
	VEC(struct elf_segment) segments;
	struct span dynamic, symbols, strings, symbol_versions, definitions, needs;

	bool is_by_sections;        /* so say the section headers, which may be guessed or broken */
	bool symbols_may_end_early; /* at the first whose name is outside the strings */
	bool has_entries;           /* `dynamic` has been read */
	VEC(struct elf_entry) entries;
};

static inline size_t elf_symbol_size(const struct elf *elf)
{
	return elf->word == 8 ? 24 : 16;
}

/* About how many bytes must be fetched to go that far forward. */
static inline uint64_t elf_cost(const struct elf *elf, uint64_t distance)
{
	return (uint64_t)((double)distance * (double)elf->image->packed_size / (double)elf->image->size);
}

/* A reader in the file's byte order. */
static inline bool elf_bytes(struct reader *out, const struct elf *elf, uint64_t offset, uint64_t size)
{
	if (!image_read(out, elf->image, offset, size, elf->err))
		return false;
	out->big_endian = elf->big_endian;
	return true;
}

bool elf_read_layout(struct elf *out, struct arena *arena, struct image *image, bool uses_sections,
		     struct error *err);
bool elf_read_entries(struct elf *elf, struct arena *arena);

/*
 * Fills in the soname, the needed libraries and the run paths from `spare`, the texts in the string
 * table that no symbol uses, in their order there. False, with nothing changed, if in doubt.
 */
bool elf_infer_links(struct parse *parse, struct strs spare);
bool elf_add_run_paths(struct parse *parse, struct str list);
