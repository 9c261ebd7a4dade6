#include "catalog/write.h"

#include "base/table.h"
#include "base/tasks.h"
#include "catalog/classes.h"
#include "catalog/format.h"
#include "io/zstd_frame.h"
#include "python/filename.h"
#include "python/version.h"

/* Larger frames compress better, and each look-up unpacks one. */
enum { FRAME_SIZE = 768 << 10 };

struct shared_set {
	struct str keys;
	size_t number; /* from 1, in the order of first use */
};

struct wheel {
	struct catalog_entry entry;
	struct str digest, order;
	struct facts facts;
	VEC(struct shared_set *) sets; /* two for each library, and then the signatures */
	size_t arrival;
};

struct known_name {
	struct str text;
	struct bits wheels; /* by arrival */
};

struct catalog_writer {
	pthread_mutex_t mutex;
	struct arena *arena;
	size_t wheel_count;
	VEC(struct wheel) wheels;
	struct table sets, names_by_text;
	VEC(struct known_name *) names;
};

struct catalog_writer *catalog_writer_new(struct arena *arena, size_t wheel_count)
{
	struct catalog_writer *writer = arena_new(arena, struct catalog_writer);
	*writer = (struct catalog_writer){ .arena = arena_child(arena), .wheel_count = wheel_count };
	return writer;
}

static void share_set(struct catalog_writer *writer, struct wheel *wheel, struct str *keys)
{
	struct shared_set *set = table_get(&writer->sets, *keys);
	if (!set) {
		set = arena_new(writer->arena, struct shared_set);
		set->keys = str_copy(writer->arena, *keys);
		*table_slot(writer->arena, &writer->sets, set->keys) = set;
	}
	vec_push(writer->arena, &wheel->sets, set);
	*keys = STR("");
}

static void add_name(struct catalog_writer *writer, struct str text)
{
	struct known_name *name = table_get(&writer->names_by_text, text);
	if (!name) {
		name = arena_new(writer->arena, struct known_name);
		*name = (struct known_name){ str_copy(writer->arena, text),
					     bits_new(writer->arena, writer->wheel_count) };
		*table_slot(writer->arena, &writer->names_by_text, name->text) = name;
		vec_push(writer->arena, &writer->names, name);
	}
	bits_add(name->wheels, writer->wheels.count);
}

/* Neighbouring releases are the most alike. */
static struct str order_of(struct arena *arena, const struct catalog_wheel *wheel)
{
	struct filename filename = { 0 };
	struct version version = { 0 };
	struct buf order = { .arena = arena };
	filename_parse(&filename, wheel->filename, (struct name){ 0 });
	version_parse(&version, arena, filename.version, NULL);
	const struct str fields[] = { name_normalize(arena, filename.name).text, version.key, wheel->filename,
				      wheel->sha256 };
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		buf_add(&order, fields[i]);
		buf_add_char(&order, 0);
	}
	return buf_str(&order);
}

bool catalog_writer_add(struct catalog_writer *writer, const struct catalog_wheel *given, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	HOLD(&writer->mutex);
	struct arena *arena = writer->arena;
	struct wheel wheel = {
		.entry.filename = str_copy(arena, given->filename),
		.digest = catalog_digest(arena, given->sha256),
		.order = order_of(arena, given),
		.arrival = writer->wheels.count,
	};
	struct facts facts = { 0 };
	if (!wheel.digest.size || wheel.arrival == writer->wheel_count ||
	    !facts_add(&facts, &scratch, FACTS_LINKS, given->parts[FACTS_LINKS]))
		return error_set(err, "the facts of `%.*s` are malformed", STR_ARG(given->filename));
	vec_each (library, facts.libraries) {
		share_set(writer, &wheel, &library->exports);
		share_set(writer, &wheel, &library->families);
	}
	share_set(writer, &wheel, (struct str[]){ given->signatures });
	facts_add(&wheel.facts, arena, FACTS_LINKS, facts_pack(arena, &facts, FACTS_LINKS));
	for (size_t part = FACTS_LINKS + 1; part < FACTS_CATALOGUED; part++)
		wheel.entry.parts[part] = str_copy(arena, given->parts[part]);
	vec_each (name, given->names)
		add_name(writer, *name);
	vec_push(arena, &writer->wheels, wheel);
	return true;
}

static int compare_wheels(const void *a, const void *b)
{
	return str_compare(((const struct wheel *)a)->order, ((const struct wheel *)b)->order);
}

static int compare_names(const void *a, const void *b)
{
	return str_compare((*(struct known_name *const *)a)->text, (*(struct known_name *const *)b)->text);
}

static void sort_wheels(struct catalog_writer *writer)
{
	size_t kept = 0;
	vec_sort(&writer->wheels, compare_wheels);
	vec_each (wheel, writer->wheels)
		if (!kept || compare_wheels(wheel, &writer->wheels.items[kept - 1]))
			writer->wheels.items[kept++] = *wheel;
	writer->wheels.count = kept;
}

/* Completes the entries. */
static struct str pack_classes(struct catalog_writer *writer)
{
	struct strs sets = { 0 };
	vec_each (wheel, writer->wheels) {
		vec_each (set, wheel->sets) {
			if (!(*set)->number) {
				vec_push(writer->arena, &sets, (*set)->keys);
				(*set)->number = sets.count;
			}
		}
	}
	struct str classes = classes_pack(writer->arena, &sets);
	vec_each (wheel, writer->wheels) {
		struct shared_set **set = wheel->sets.items;
		if (!set || !sets.items)
			continue;
		vec_each (library, wheel->facts.libraries) {
			library->exports = sets.items[(*set++)->number - 1];
			library->families = sets.items[(*set++)->number - 1];
		}
		wheel->entry.signatures = sets.items[(*set)->number - 1];
		wheel->entry.parts[FACTS_LINKS] = facts_pack(writer->arena, &wheel->facts, FACTS_LINKS);
	}
	return classes;
}

static void pack_hashes(struct buf *out, const struct catalog_writer *writer)
{
	struct strs hashes = { 0 };
	for (size_t i = 0; i < writer->wheels.count; i++) {
		struct buf hash = { .arena = writer->arena };
		buf_add(&hash, writer->wheels.items[i].digest);
		pack_uint(&hash, i, CATALOG_HASH_SIZE - CATALOG_DIGEST_SIZE);
		vec_push(writer->arena, &hashes, buf_str(&hash));
	}
	strs_sort(&hashes);
	pack_str(out, strs_join(writer->arena, hashes, STR("")));
}

static bool pack_frames(struct buf *out, const struct catalog_writer *writer, struct error *err)
{
	struct buf frames = { .arena = writer->arena }, entries = { .arena = writer->arena };
	size_t frame_count = 0, wheel_count = 0;
	vec_each (wheel, writer->wheels) {
		struct str packed;
		pack_str(&entries, wheel->entry.filename);
		for (size_t part = 0; part < FACTS_CATALOGUED; part++)
			pack_str(&entries, wheel->entry.parts[part]);
		pack_str(&entries, wheel->entry.signatures);
		wheel_count++;
		if (entries.count < FRAME_SIZE && wheel != &vec_last(writer->wheels))
			continue;
		if (!zstd_pack(&packed, writer->arena, buf_str(&entries), err))
			return false;
		pack_varint(&frames, wheel_count);
		pack_str(&frames, packed);
		frame_count++;
		entries.count = wheel_count = 0;
	}
	pack_varint(out, frame_count);
	buf_add(out, buf_str(&frames));
	return true;
}

static struct str wheels_of(const struct catalog_writer *writer, const struct known_name *name)
{
	struct bits wheels = bits_new(writer->arena, writer->wheels.count);
	for (size_t i = 0; i < writer->wheels.count; i++)
		if (bits_has(name->wheels, writer->wheels.items[i].arrival))
			bits_add(wheels, i);
	return str_from(wheels.words, (wheels.size + 7) / 8);
}

static bool pack_names(struct buf *out, struct catalog_writer *writer, struct error *err)
{
	struct arena *arena = writer->arena;
	struct buf all = { .arena = arena }, numbers = all, shares = all, rests = all;
	struct table set_numbers = { 0 };
	struct strs sets = { 0 };
	struct str previous = { 0 }, packed;
	vec_sort(&writer->names, compare_names);
	vec_each (name, writer->names) {
		struct str text = (*name)->text, wheels = wheels_of(writer, *name);
		size_t **number = (size_t **)table_slot(arena, &set_numbers, wheels), shared = 0;
		if (!*number) {
			*(*number = arena_new(arena, size_t)) = sets.count;
			vec_push(arena, &sets, wheels);
		}
		while (shared < MIN(text.size, previous.size) && text.data[shared] == previous.data[shared])
			shared++;
		pack_varint(&numbers, **number);
		pack_varint(&shares, shared);
		buf_add(&rests, str_skip(text, shared));
		buf_add_char(&rests, 0);
		previous = text;
	}
	pack_strs(&all, sets);
	pack_str(&all, buf_str(&numbers));
	pack_str(&all, buf_str(&shares));
	buf_add(&all, buf_str(&rests));
	if (!zstd_pack(&packed, arena, buf_str(&all), err))
		return false;
	pack_str(out, packed);
	return true;
}

bool catalog_writer_finish(struct str *out, struct catalog_writer *writer, struct error *err)
{
	struct buf body = { .arena = writer->arena }, file = body;
	sort_wheels(writer);
	struct str classes = pack_classes(writer);
	pack_hashes(&body, writer);
	if (!pack_frames(&body, writer, err))
		return false;
	pack_str(&body, classes);
	if (!pack_names(&body, writer, err))
		return false;
	buf_add(&file, STR(CATALOG_MAGIC));
	pack_varint(&file, CATALOG_FORMAT);
	pack_varint(&file, FACTS_FORMAT);
	pack_sealed(&file, buf_str(&body));
	*out = buf_str(&file);
	return out->size <= LIMIT_CATALOG ||
	       error_set(err, "the catalog would be larger than the limit of %llu MiB",
			 (unsigned long long)(LIMIT_CATALOG >> 20));
}
