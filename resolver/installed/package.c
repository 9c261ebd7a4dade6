/* One package: its identity, and its facts on demand. */
#include "abi/extract.h"
#include "base/path.h"
#include "installed/internal.h"
#include "io/file.h"

#define KIND FACTS_KIND("installed")

struct str text_at(struct arena *arena, struct str folder, const char *name)
{
	struct str text;
	return file_map(&text, arena, path_join(arena, folder, str_of(name)), NULL) ? text : STR("");
}

struct installed *installed_new(struct arena *arena, enum installed_kind kind, struct str record)
{
	struct installed *package = arena_new(arena, struct installed);
	*package = (struct installed){ .kind = kind, .record = record, .arena = arena_child(arena) };
	package->subject.party.owner = package;
	package->subject.metadata = &package->metadata;
	package->subject.facts = &package->facts;
	return package;
}

void installed_name(struct installed *package, struct str name, struct str version)
{
	struct party *party = &package->subject.party;
	party->name = name_normalize(package->arena, name);
	if (!version_parse(&party->version, package->arena, version, NULL))
		party->version = (struct version){ version };
}

struct installed *installed_from_binary(struct arena *arena, struct str path)
{
	path = path_absolute(arena, path);
	struct installed *package = installed_new(arena, INSTALLED_LOOSE, path);
	package->subject.party.name.text = path_name(path);
	package->root = path_folder(path);
	package->is_built_here = true;
	vec_push(package->arena, &package->files, path_name(path));
	return package;
}

static struct str source_of(const struct installed *package)
{
	return package->source.size ? package->source : package->root;
}

void installed_detach(struct installed *package)
{
	if (package->kind == INSTALLED_CONDA)
		return;
	package->source = source_of(package);
	package->root = STR("");
}

bool installed_open(struct installed *package, struct error *err)
{
	struct source *zip;
	if (package->contents.backend)
		return true;
	if (!package->source.size || file_is_folder(package->source)) {
		package->contents = contents_of_folder(package->arena, source_of(package), package->files);
		return true;
	}
	return source_open(&zip, package->arena, NULL, package->source, STR(""), CONTENTS_TAIL, err) &&
	       contents_open_zip(&package->contents, package->arena, zip, err);
}

/* The place of an entry, which a later state of the same package overwrites. */
static struct str entry_key(struct arena *arena, const struct installed *package, enum facts_part part)
{
	return str_format(arena, "%u %.*s %.*s", part, STR_ARG(package->record), STR_ARG(source_of(package)));
}

static struct str state_of(struct installed *package)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct buf state = { .arena = &scratch };
	file_pack_state(&state, package->record);
	vec_each (file, package->files) {
		pack_str(&state, *file);
		if (package->is_volatile || extract_is_native_name(*file))
			file_pack_state(&state, path_join(&scratch, source_of(package), *file));
	}
	return str_format(package->arena, "%016llx", (unsigned long long)str_hash(buf_str(&state)));
}

static void place(const struct installed *package, struct str *path)
{
	/* A noarch conda package keeps its modules under this name until it is linked. */
	if (package->kind == INSTALLED_CONDA)
		str_eat(path, STR("site-packages/"));
	*path = path_normalize(package->arena, path_join(package->arena, package->root, *path));
}

static void place_part(struct installed *package, enum facts_part part)
{
	struct facts *facts = &package->facts;
	if (part == FACTS_NUMPY && facts->numpy)
		place(package, &facts->numpy_member);
	if (part != FACTS_LINKS)
		return;
	vec_each (library, facts->libraries) {
		place(package, &library->path);
		vec_each (alias, library->aliases)
			place(package, alias);
	}
}

static bool read_part(struct str *out, struct installed *package, const struct cache *cache,
		      enum facts_part part, struct error *err)
{
	AUTO(arena_release) struct arena scratch = { 0 };
	struct str key = entry_key(&scratch, package, part), links;
	struct cache_entry entry;
	if (cache_get(&entry, package->arena, cache, KIND, key) && str_equal(entry.body, package->key)) {
		*out = entry.head;
		return true;
	}
	/* The extractor knows members by their own paths, so it gets the links as they were read. */
	struct facts known = { 0 };
	if (part != FACTS_LINKS && (!read_part(&links, package, cache, FACTS_LINKS, err) ||
				    !facts_add(&known, &scratch, FACTS_LINKS, links)))
		return false;
	struct extract_request request = { part, &known, .exact = true,
					   .any_name = package->kind == INSTALLED_LOOSE &&
						       !package->source.size };
	if (!installed_open(package, err) ||
	    !extract_facts(out, package->arena, &package->contents, &request, err))
		return false;
	cache_put(cache, KIND, key, (struct cache_entry){ *out, package->key });
	return true;
}

bool installed_read_facts(struct installed *package, const struct cache *cache, unsigned parts,
			  struct error *err)
{
	struct str packed, name = package->subject.party.name.text;
	package->subject.root = package->root;
	if (!package->key.size)
		package->key = state_of(package);
	for (enum facts_part part = 0; part < FACTS_PARTS; part++) {
		if (facts_have(&package->facts, part) || (part != FACTS_LINKS && !(parts >> part & 1)))
			continue;
		if (!read_part(&packed, package, cache, part, err))
			return error_wrap(err, "cannot read the files of `%.*s`", STR_ARG(name));
		if (!facts_add(&package->facts, package->arena, part, packed))
			return error_set(err, "the facts of `%.*s` are malformed", STR_ARG(name));
		place_part(package, part);
	}
	return true;
}
