/*
 * NVIDIA publishes only the container's header, in fatbinary.h. A container holds one entry for
 * each target of one source file, and a section holds the containers, padded to eight bytes.
 */
#include "binary/fatbin.h"

#define MAGIC 0xba55ed50

enum { HEADER_SIZE = 16, ENTRY_SIZE = 48, ALIGNMENT = 8, KIND_PTX = 1, KIND_CUBIN = 2, HIGHEST_TARGET = 999 };
enum { FLAG_ARCHITECTURE = 1 << 20, FLAG_FAMILY = 1 << 21 };

/* No suffix, `f` and `a`. */
enum reach { REACH_LATER, REACH_FAMILY, REACH_ARCHITECTURE, REACH_COUNT };

struct str gpu_target_name(struct arena *arena, unsigned target, bool is_ptx)
{
	static const char *const suffixes[REACH_COUNT] = { "", "f", "a" };
	return str_format(arena, "%s_%u%s", is_ptx ? "compute" : "sm", target / REACH_COUNT,
			  suffixes[target % REACH_COUNT]);
}

bool gpu_target_runs_on(unsigned target, bool is_ptx, unsigned gpu)
{
	unsigned capability = target / REACH_COUNT, reach = target % REACH_COUNT;
	if (reach == REACH_ARCHITECTURE)
		return capability == gpu;
	return capability <= gpu && (capability / 10 == gpu / 10 || (is_ptx && reach == REACH_LATER));
}

static void add_target(struct numbers *list, struct arena *arena, uint64_t capability, enum reach reach)
{
	uint64_t target = capability * REACH_COUNT + reach;
	vec_each (known, *list)
		if (*known == target)
			return;
	if (capability && capability <= HIGHEST_TARGET)
		vec_push(arena, list, target);
}

static bool read_entries(struct gpu_targets *targets, struct arena *arena, struct image *image, uint64_t at,
			 uint64_t end, struct error *err)
{
	while (end - at >= ENTRY_SIZE) {
		struct reader in;
		if (!image_read(&in, image, at, ENTRY_SIZE, err))
			return false;
		uint16_t kind = reader_u16(&in);
		reader_bytes(&in, 2);
		uint64_t header_size = reader_u32(&in), size = reader_u64(&in);
		if (header_size < ENTRY_SIZE || header_size > end - at || size > end - at - header_size)
			break;
		reader_seek(&in, 28);
		uint32_t capability = reader_u32(&in);
		reader_seek(&in, 40);
		uint64_t flags = reader_u64(&in);
		enum reach reach = flags & FLAG_FAMILY ? REACH_FAMILY : REACH_LATER;
		if (kind == KIND_PTX || kind == KIND_CUBIN)
			add_target(kind == KIND_PTX ? &targets->ptx : &targets->cubins, arena, capability,
				   flags & FLAG_ARCHITECTURE ? REACH_ARCHITECTURE : reach);
		at += header_size + size;
	}
	return true;
}

bool fatbin_read(struct gpu_targets *targets, struct arena *arena, struct image *image, struct span section,
		 uint64_t sample, struct error *err)
{
	if (!image_holds(image, section))
		return error_invalid(err, "its CUDA section lies outside the file");
	image_expect(image, (struct span){ section.offset, MIN(section.size, sample) });
	for (uint64_t at = 0; at < sample && at + HEADER_SIZE <= section.size;) {
		struct reader in;
		if (!image_read(&in, image, section.offset + at, HEADER_SIZE, err))
			return false;
		bool is_container = reader_u32(&in) == MAGIC;
		reader_bytes(&in, 2);
		uint64_t start = at + reader_u16(&in), size = reader_u64(&in);
		if (!is_container || start < at + HEADER_SIZE || start > section.size ||
		    size > section.size - start) {
			at += ALIGNMENT;
			continue;
		}
		if (!read_entries(targets, arena, image, section.offset + start,
				  section.offset + start + size, err))
			return false;
		at = (start + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	}
	return true;
}

static bool is_list_mark(char c)
{
	return c == '[' || c == ',' || c == '"' || c == '\\';
}

void fatbin_read_options(struct gpu_targets *targets, struct arena *arena, struct str text)
{
	for (size_t at; (at = str_find(text, STR("code="))) != SIZE_MAX;) {
		text = str_skip(text, at + strlen("code="));
		for (uint64_t capability;;) {
			str_eat_while(&text, is_list_mark);
			bool is_cubin = str_eat(&text, STR("sm_"));
			if ((!is_cubin && !str_eat(&text, STR("compute_"))) ||
			    !str_to_u64(&capability, str_eat_while(&text, char_is_digit)))
				break;
			enum reach reach = str_eat(&text, STR("f")) ? REACH_FAMILY : REACH_LATER;
			add_target(is_cubin ? &targets->cubins : &targets->ptx, arena, capability,
				   str_eat(&text, STR("a")) ? REACH_ARCHITECTURE : reach);
		}
	}
}
