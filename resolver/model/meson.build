sources += files(
  'facts.c',
  'facts_pack.c',
  'keys.c',
  'provider.c',
  'roster.c',
)
