#!/bin/sh
# Prints assembly that links the file in as read-only data; link-time optimisation would lose it from a C file.
# Its checksum is there so that the source changes with the file, which neither the build nor a compiler cache
# would see otherwise.
set -eu
path=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
escaped=$(printf %s "$path" | sed 's/[\\"]/\\&/g')
cat <<END
.section .rodata.catalog, "a" /* $(cksum <"$path") */
.globl builtin_catalog, builtin_catalog_end
builtin_catalog: .incbin "$escaped"
builtin_catalog_end:
.section .note.GNU-stack, "", %progbits
END
