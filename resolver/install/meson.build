sources += files(
  'files.c',
  'plan.c',
  'run.c',
  'toolchain.c',
)
