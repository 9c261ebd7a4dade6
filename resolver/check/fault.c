#include "check/fault.h"

#include "binary/symbol.h"

/* {one} and {other} are a name with its version. */
static const struct {
	const char *name, *sentence;
} kinds[] = {
	[FAULT_SYMBOL] = { "missing-symbol", "{one} needs `{symbol}`, which {lacking}" },
	[FAULT_STRING_ABI] = { "cxx11-abi",
			       "{one} was built with the C++11 ABI flag {wanted} and needs `{symbol}`, which {lacking}, having it {found}" },
	[FAULT_COMPILER] = { "compiler",
			     "{one} was built with MinGW, which cannot link to the MSVC build of {other}" },
	[FAULT_SHARED_PATH] = { "shared-path",
				"{other} and {evidence} both install `{other_library}`, and {one} needs `{symbol}`, which the first lacks" },
	[FAULT_SYMBOL_VERSION] = { "symbol-version",
				   "{one} needs version `{wanted}` of `{found}`, which {other} lacks" },
	[FAULT_LIBRARY] = { "missing-library", "{one} needs `{wanted}`, and {other} has {found}" },
	[FAULT_CUDA] = { "cuda", "{one} was built for {wanted}, and {other} for {found}" },
	[FAULT_BY_NAME] = { "library-by-name",
			    "{one} opens one library per release, and has one for {wanted}, not for {other}" },
	[FAULT_BUILT_FOR] = { "built-for",
			      "{one} was built for `{wanted}` (by {evidence}), not for {other}" },
	[FAULT_GUARD] = { "version-guard",
			  "{one} refuses to start without `{wanted}` (by {evidence}), so not with {other}" },
	[FAULT_NUMPY] = { "numpy", "{one} was built against NumPy 1, which cannot run under {other}" },
	[FAULT_NO_PROVIDER] = { "missing-provider", "{one} links to {wanted}, which it does not declare" },
	[FAULT_GLIBC] = { "glibc", "{one} needs `{wanted}`, and the target has glibc {found}" },
	[FAULT_LIBSTDCXX] = { "libstdc++",
			      "{one} needs `{wanted}`, and the target's libstdc++ stops at {found}" },
	[FAULT_EXECUTABLE_STACK] = { "executable-stack",
				     "{one} asks for an executable stack, which glibc {found} refuses" },
	[FAULT_PYTHON_TAG] = { "python-tag",
			       "{one} holds a module for `{wanted}`, which {found} cannot import" },
	[FAULT_MACHINE] = { "machine", "{one} holds a module for another kind of machine than {found}" },
	[FAULT_DAMAGED] = { "damaged", "{one} holds a library that cannot be loaded: {found}" },
	[FAULT_DRIVER] = { "driver", "{one} was built for {wanted}, and the driver supports {found}" },
	[FAULT_GPU] = { "gpu", "{one} has GPU code for {wanted}, and none that runs on {found}" },
	[FAULT_HOST_LIBRARY] = { "host-library",
				 "{one} needs `{wanted}`, which is neither in the environment nor on this machine" },
	[FAULT_HOST_VERSION] = { "host-version",
				 "{one} needs version `{found}` of `{wanted}`, which `{other_library}` lacks" },
	[FAULT_UNDEFINED] = { "undefined-symbol", "{one} needs `{symbol}`, which no library here defines" },
	[FAULT_SHADOWED] = { "shadowed-library",
			     "`LD_LIBRARY_PATH` makes {one} load `{other_library}`, which does not fit, in place of `{evidence}`" },
};

const char *fault_name(enum fault_kind kind)
{
	return kinds[kind].name;
}

static struct str party_format(struct arena *arena, const struct party *party)
{
	return str_trim(
		str_format(arena, "%.*s %.*s", STR_ARG(party->name.text), STR_ARG(party->version.text)));
}

struct str fault_describe_symbol(struct arena *arena, const struct fault *fault, struct str symbol,
				 struct str lacking)
{
	struct str values[] = {
		STR("one"),           party_format(arena, &fault->one),
		STR("other"),         party_format(arena, &fault->other),
		STR("other_library"), fault->other_library,
		STR("symbol"),        symbol.size ? symbol_shorten(arena, symbol) : symbol,
		STR("lacking"),       lacking,
		STR("wanted"),        fault->wanted,
		STR("found"),         fault->found,
		STR("evidence"),      fault->evidence,
	};
	return rules_fill(arena, str_of(kinds[fault->kind].sentence),
			  (struct strs){ values, COUNT_OF(values) });
}

struct str fault_describe(struct arena *arena, const struct fault *fault)
{
	return fault_describe_symbol(
		arena, fault, fault->symbols.count ? fault->symbols.items[0] : STR(""),
		str_format(arena, "%.*s lacks", STR_ARG(party_format(arena, &fault->other))));
}

static void add_place(struct strs *lines, struct arena *arena, const char *label, struct str library,
		      struct str file)
{
	if (library.size && file.size)
		vec_push(arena, lines,
			 str_format(arena, "%s %.*s in %.*s", label, STR_ARG(library), STR_ARG(file)));
	else if (library.size || file.size)
		vec_push(arena, lines,
			 str_format(arena, "%s %.*s%.*s", label, STR_ARG(library), STR_ARG(file)));
}

static struct str other_symbols(struct arena *arena, const struct fault *fault)
{
	enum { MOST_SHOWN = 12 };
	struct strs names = { 0 };
	size_t shown = 1;
	for (; shown < fault->symbols.count && names.count < MOST_SHOWN; shown++) {
		struct str name = symbol_shorten(arena, fault->symbols.items[shown]), template;
		if (str_cut(&template, NULL, name, '<') && !str_contains(template, STR("operator")))
			name = str_format(arena, "%.*s<...>", STR_ARG(template));
		strs_add_unique(arena, &names, name);
	}
	if (shown < fault->symbols.count)
		vec_push(arena, &names, str_format(arena, "and %zu more", fault->symbols.count - shown));
	return str_format(arena, "also missing: %.*s", STR_ARG(strs_join(arena, names, STR(", "))));
}

struct strs fault_details(struct arena *arena, const struct fault *fault)
{
	struct strs lines = { 0 };
	if (fault->symbols.count) {
		struct str symbol = fault->symbols.items[0], readable = symbol_demangle(arena, symbol);
		vec_push(arena, &lines, str_format(arena, "symbol: %.*s", STR_ARG(readable)));
		if (!str_equal(symbol, readable))
			vec_push(arena, &lines, str_format(arena, "mangled: %.*s", STR_ARG(symbol)));
	}
	if (fault->symbols.count > 1)
		vec_push(arena, &lines, other_symbols(arena, fault));
	add_place(&lines, arena, "needed by:", fault->library, fault->one.filename);
	add_place(&lines, arena, "not met by:", fault->other_library, fault->other.filename);
	return lines;
}

struct str cuda_format(struct arena *arena, struct cuda_version cuda)
{
	if (!cuda.major)
		return STR("no CUDA");
	return cuda.has_minor ? str_format(arena, "CUDA %u.%u", cuda.major, cuda.minor) :
				str_format(arena, "CUDA %u", cuda.major);
}
