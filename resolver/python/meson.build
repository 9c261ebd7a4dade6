sources += files(
  'filename.c',
  'marker.c',
  'metadata.c',
  'name.c',
  'pyproject.c',
  'requirement.c',
  'script.c',
  'specifier.c',
  'tags.c',
  'token.c',
  'version.c',
)
