sources += files(
  'archive.c',
  'build.c',
  'git.c',
  'hook.c',
  'memo.c',
  'setup_script.c',
  'sdist.c',
  'survey.c',
)
