sources += files(
  'cone.c',
  'escape.c',
  'explain.c',
  'node.c',
  'oracle.c',
  'order.c',
  'walk.c',
)
