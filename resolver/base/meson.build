sources += files(
  'arena.c',
  'date.c',
  'error.c',
  'path.c',
  'reader.c',
  'sort.c',
  'str.c',
  'table.c',
  'tasks.c',
  'tree.c',
  'url.c',
)
