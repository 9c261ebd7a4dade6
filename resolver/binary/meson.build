sources += files(
  'binary.c',
  'elf.c',
  'elf_infer.c',
  'elf_layout.c',
  'fatbin.c',
  'image.c',
  'itanium.c',
  'macho.c',
  'msvc.c',
  'pe.c',
  'symbol.c',
)
