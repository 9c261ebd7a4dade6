/* Light readers of mangled names, for symbol.c. They never allocate, and accept names cut short. */
#pragma once

#include "binary/symbol.h"

/* With `outermost_only`, stops after the first part. `is_nested` is false for a plain function. */
struct symbol_path itanium_path(bool *is_nested, struct str name, bool outermost_only);
enum string_abi itanium_string_abi(struct str name);

/* `special` is the code of a constructor (`0`), a destructor (`1`) or an operator, or else empty. */
struct symbol_path msvc_path(struct str *special, struct str name);
