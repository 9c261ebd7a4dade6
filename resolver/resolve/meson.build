sources += files(
  'advice.c',
  'ahead.c',
  'dates.c',
  'host.c',
  'outcome.c',
  'publishers.c',
  'pypi.c',
  'reason.c',
  'resolve.c',
  'roots.c',
  'session.c',
  'settle.c',
)
