sources += files(
  'inputs.c',
  'interpreter.c',
  'line.c',
  'pip_config.c',
  'platform.c',
  'project.c',
  'query.c',
  'requirements.c',
  'settings.c',
  'sources.c',
  'target.c',
  'wish.c',
)
