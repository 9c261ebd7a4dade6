sources += files('rules.c')
sources += custom_target(
  input: files(
    '../../rules/conda.yaml',
    '../../rules/cuda.yaml',
    '../../rules/extensions.yaml',
    '../../rules/host.yaml',
    '../../rules/placeholders.yaml',
    '../../rules/providers.yaml',
    '../../rules/publishers.yaml',
    '../../rules/toolchains.yaml',
  ),
  output: 'builtin.c',
  command: [find_program('embed.sh'), 'builtin_rules', '@INPUT@'],
  capture: true,
)
sources += custom_target(
  input: files('../../rules/dependencies.txt'),
  output: 'hints.c',
  command: [find_program('embed.sh'), 'builtin_hints', '@INPUT@'],
  capture: true,
)
