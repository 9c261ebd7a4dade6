sources += files(
  'block.c',
  'budget.c',
  'contents.c',
  'cursor.c',
  'ends.c',
  'folder.c',
  'stream.c',
  'tail.c',
  'tar.c',
  'window.c',
  'zip.c',
  'zip_visit.c',
)
