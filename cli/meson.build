cli_sources = files(
  'cache.c',
  'catalog.c',
  'conda_resolve.c',
  'check.c',
  'groups.c',
  'help.c',
  'install.c',
  'main.c',
  'options.c',
  'report.c',
  'resolve.c',
  'transaction.c',
)
