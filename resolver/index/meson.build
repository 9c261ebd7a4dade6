sources += files(
  'choose.c',
  'describe.c',
  'files.c',
  'hash.c',
  'index.c',
  'link.c',
  'origin.c',
  'page.c',
  'store.c',
  'wheel.c',
)
