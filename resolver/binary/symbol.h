/* What a symbol's name alone tells. */
#pragma once

#include "binary/binary.h"

enum mangling { MANGLING_NONE, MANGLING_ITANIUM, MANGLING_MSVC };

enum mangling symbol_mangling(struct str name);
/*
 * Whose symbol it is. For C++, the outermost namespace or class (`c10`, `at`, `std`), also behind
 * vtables, type information and thunks, and empty for a plain function. For C, the first word after
 * leading underscores: `aoti` in `aoti_torch_empty`, `cuda` in `cudaMalloc`, `TH` in `THPVariable`.
 */
struct str symbol_family(struct str name);
/* Readable, with `std::string` for its long forms. A name that cannot be demangled comes back whole. */
struct str symbol_demangle(struct arena *arena, struct str name);
/* The qualified name with `(...)` for any parameters, as in `c10::Type::isSubtypeOfExt(...)`. */
struct str symbol_shorten(struct arena *arena, struct str name);
/* Whether it is in an anonymous namespace. nvcc exports thousands, spelled anew in each build. */
bool symbol_is_private(struct str name);
/* Which of libstdc++'s two `std::string` types an Itanium name mentions. */
enum string_abi symbol_string_abi(struct str name);

enum { SYMBOL_MOST_SCOPES = 16 };

/* A qualified name without template arguments, outermost first. The parts point into the symbol. */
struct symbol_path {
	struct str parts[SYMBOL_MOST_SCOPES];
	size_t count;
	bool is_whole; /* the name's end was reached, so that it was not cut short */
};

/* Reads as far as it can. A constructor, a destructor or an operator adds no part. */
struct symbol_path symbol_path(struct str name);
/* That path with `::` between its parts: what overloads, and both compilers' symbols, have in common. */
struct str symbol_qualified_name(struct arena *arena, struct str name);
/* The demangled text, made the same for both of libstdc++'s string ABIs. It takes demangled text too. */
struct str symbol_signature(struct arena *arena, struct str name);
