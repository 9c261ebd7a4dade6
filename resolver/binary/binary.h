/* What a dynamic loader reads in an ELF, PE or Mach-O file. */
#pragma once

#include "base/sort.h"
#include "binary/image.h"

enum binary_format { BINARY_ELF, BINARY_PE, BINARY_MACHO };
enum binary_machine { MACHINE_OTHER, MACHINE_X86_64, MACHINE_ARM64, MACHINE_X86 };

/* Which `std::string` a library's own C++ interface uses, exports and imports alike. */
enum string_abi { STRING_ABI_NONE, STRING_ABI_OLD, STRING_ABI_CXX11 };

struct import {
	struct str name;    /* without Mach-O's leading underscore */
	struct str library; /* as in `needed`, where the format or a symbol version names one */
	struct str version; /* ELF */
	uint64_t hash;      /* str_hash of the name */
};

struct version_need {
	struct str library, version;
};

struct version_needs {
	VEC_FIELDS(struct version_need);
};

/* The fields that `struct library` has too are described there. */
struct binary {
	enum binary_format format;
	enum binary_machine machine;
	enum string_abi string_abi;
	bool is_program, is_module, executable_stack, is_inferred;
	bool has_runpath; /* ELF: `run_paths` are a DT_RUNPATH, which yields to `LD_LIBRARY_PATH` */
	struct str soname;
	struct strs needed, reexports, run_paths, versions;
	struct version_needs version_needs;
	VEC(struct import) imports; /* without weak and delay-loaded ones, or those by number */
	struct numbers exports,
		families; /* str_hash of each, in no order and with repeats; none of anonymous namespaces */
};

struct binaries {
	VEC_FIELDS(struct binary);
};

struct binary_options {
	struct str file_name;
	bool exact; /* never infer what an ELF file needs, whatever reading it costs */
	/* If set, it is given each exported name, which lasts for the call. */
	void (*on_export)(void *self, struct str name);
	void *self;
};

/*
 * Gives one binary for each slice of a universal file, and none for a file of another kind. An
 * object file counts too. A damaged one is ERROR_INVALID, with `image->failed` unset.
 */
bool binary_read(struct binaries *out, struct arena *arena, struct image *image,
		 const struct binary_options *options, struct error *err);

/* Where an ELF or PE file keeps CUDA's fat binaries; of size 0 if nowhere. */
bool binary_find_fatbins(struct span *out, struct image *image, struct error *err);
