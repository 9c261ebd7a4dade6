/* What the parsers of the three formats share. */
#pragma once

#include "binary/binary.h"
#include "binary/limits.h"

struct parse {
	struct image *image;
	const struct binary_options *options;
	struct arena *arena, *scratch;
	struct binaries *found;
	struct binary *binary; /* the last of `found` */
	uint64_t exported_bytes, kept_bytes;
	size_t string_votes[STRING_ABI_CXX11 + 1];
	struct error *err;
};

void parse_begin(struct parse *parse, enum binary_format format, enum binary_machine machine);
/* These fail only at a limit. */
bool parse_count_symbols(struct parse *parse, uint64_t count);
bool parse_count_links(struct parse *parse, uint64_t count);
bool parse_export(struct parse *parse, struct str name);
/* Copies the name, and borrows the library. */
bool parse_import(struct parse *parse, struct str name, struct str library);
bool parse_keep(struct str *out, struct parse *parse, struct str text);

/* A name's offset in its table with a number of the caller's, to be sorted into reading order. */
static inline uint64_t name_place(uint32_t offset, uint32_t tag)
{
	return (uint64_t)offset << 32 | tag;
}

bool elf_read(struct parse *parse);
bool pe_read(struct parse *parse);
bool coff_read(struct parse *parse);
bool macho_read(struct parse *parse);

bool elf_find_section(struct span *out, struct image *image, struct str name, struct error *err);
bool pe_find_section(struct span *out, struct image *image, struct str name, struct error *err);
