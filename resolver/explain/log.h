/* Finds the symbols in a traceback or a linker's log, even one whose spaces were lost on the way. */
#pragma once

#include "base/str.h"

enum { LOG_MOST_SYMBOLS = 24 };

struct logged_symbol {
	struct str text;    /* mangled, plain or demangled, without `__imp_` or Mach-O's underscore */
	struct str wrapped; /* with the start of the next line, if it ends its own */
	bool is_dll_import; /* it had `__imp_` */
	bool has_ellipsis;
};

struct log {
	VEC(struct logged_symbol) symbols; /* each once */
	size_t left_out;
	struct str file; /* the library that failed to load, if the log names it */
	bool is_mingw, is_macos;
};

/* Where some symbols follow a complaint, such as `undefined symbol:`, those of stack frames are ignored. */
struct log log_read(struct arena *arena, struct str text);
