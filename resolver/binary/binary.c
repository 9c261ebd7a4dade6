#include "binary/parse.h"
#include "binary/symbol.h"

enum { MAGIC_SIZE = 20, ENOUGH_VOTES = 2000 };

void parse_begin(struct parse *parse, enum binary_format format, enum binary_machine machine)
{
	vec_push(parse->arena, parse->found, (struct binary){ .format = format, .machine = machine });
	parse->binary = &vec_last(*parse->found);
	memset(parse->string_votes, 0, sizeof(parse->string_votes));
}

bool parse_count_symbols(struct parse *parse, uint64_t count)
{
	return count <= LIMIT_SYMBOLS ||
	       error_set(parse->err, "it has more symbols than the limit of %d", LIMIT_SYMBOLS);
}

bool parse_count_links(struct parse *parse, uint64_t count)
{
	return count <= LIMIT_LINKS ||
	       error_invalid(parse->err, "it names more libraries, paths or versions than the limit of %d",
			     LIMIT_LINKS);
}

/* The C++ runtime's own templates are left out: one that is linked in statically has both forms. */
static void vote_on_strings(struct parse *parse, struct str name, struct str family)
{
	size_t *votes = parse->string_votes;
	if (votes[STRING_ABI_OLD] + votes[STRING_ABI_CXX11] >= ENOUGH_VOTES ||
	    str_equal(family, STR("std")) || str_starts_with(family, STR("__gnu_")))
		return;
	enum string_abi abi = symbol_string_abi(name);
	if (abi == STRING_ABI_NONE)
		return;
	votes[abi]++;
	parse->binary->string_abi =
		votes[STRING_ABI_OLD] > votes[STRING_ABI_CXX11] ? STRING_ABI_OLD : STRING_ABI_CXX11;
}

bool parse_export(struct parse *parse, struct str name)
{
	struct binary *binary = parse->binary;
	parse->exported_bytes += name.size;
	if (parse->exported_bytes > LIMIT_SYMBOL_NAMES)
		return error_set(parse->err, "its exported names are larger than the limit of %llu MiB",
				 (unsigned long long)(LIMIT_SYMBOL_NAMES >> 20));
	if (symbol_is_private(name))
		return true;
	struct str family = symbol_family(name);
	uint64_t family_hash = str_hash(family);
	vec_push(parse->arena, &binary->exports, str_hash(name));
	if (family.size && (!binary->families.count || vec_last(binary->families) != family_hash))
		vec_push(parse->arena, &binary->families, family_hash);
	binary->is_module |= str_starts_with(name, STR("PyInit_")) ||
			     str_starts_with(name, STR("PyInitU_")) ||
			     str_starts_with(name, STR("PyModExport_"));
	vote_on_strings(parse, name, family);
	if (parse->options->on_export)
		parse->options->on_export(parse->options->self, name);
	return parse_count_symbols(parse, binary->exports.count);
}

bool parse_keep(struct str *out, struct parse *parse, struct str text)
{
	parse->kept_bytes += text.size + sizeof(struct import);
	if (parse->kept_bytes > LIMIT_KEPT_NAMES)
		return error_set(parse->err, "its imported names are larger than the limit of %llu MiB",
				 (unsigned long long)(LIMIT_KEPT_NAMES >> 20));
	*out = str_copy(parse->arena, text);
	return true;
}

bool parse_import(struct parse *parse, struct str name, struct str library)
{
	struct import import = { .library = library, .hash = str_hash(name) };
	if (!parse_keep(&import.name, parse, name))
		return false;
	vote_on_strings(parse, name, symbol_family(name));
	vec_push(parse->arena, &parse->binary->imports, import);
	return true;
}

typedef bool format_reader(struct parse *);

static format_reader *recognise(struct str start)
{
	struct reader in = reader_of(start);
	uint32_t magic = reader_u32(&in);
	if (start.size < MAGIC_SIZE)
		return NULL;
	if (str_starts_with(start, STR("\177ELF")))
		return elf_read;
	if (str_starts_with(start, STR("MZ")))
		return pe_read;
	if (magic == 0xfeedface || magic == 0xfeedfacf || magic == 0xbebafeca || magic == 0xbfbafeca)
		return macho_read;
	/* An object file starts with its machine, and has no optional header. */
	reader_seek(&in, 16);
	return ((magic & 0xffff) == 0x8664 || (magic & 0xffff) == 0xaa64) && !reader_u16(&in) ? coff_read :
												NULL;
}

static bool read_format(format_reader **out, struct image *image, struct error *err)
{
	struct str start;
	if (!image_peek(&start, image, 0, MIN(image->size, (uint64_t)MAGIC_SIZE), err))
		return false;
	*out = recognise(start);
	return true;
}

bool binary_read(struct binaries *out, struct arena *arena, struct image *image,
		 const struct binary_options *options, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct parse parse = {
		.image = image,
		.options = options,
		.arena = arena,
		.scratch = &scratch,
		.found = out,
		.err = err,
	};
	format_reader *read;
	*out = (struct binaries){ 0 };
	return read_format(&read, image, err) && (!read || read(&parse));
}

bool binary_find_fatbins(struct span *out, struct image *image, struct error *err)
{
	format_reader *read;
	*out = (struct span){ 0 };
	if (!read_format(&read, image, err))
		return false;
	if (read == elf_read)
		return elf_find_section(out, image, STR(".nv_fatbin"), err);
	return read != pe_read || pe_find_section(out, image, STR(".nv_fatb"), err);
}
