sources += files(
  'conda.c',
  'environment.c',
  'machine.c',
  'package.c',
  'python.c',
  'subjects.c',
  'tree.c',
)
