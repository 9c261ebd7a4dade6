# Each name is a cmocka program, NAME.c.
unit_tests = [
  'classes',
  'conda',
  'symbol',
  'url',
]

foreach name : unit_tests
  test(name, executable(name, name + '.c', dependencies: [resolver, cmocka]), suite: 'unit', workdir: meson.current_source_dir(), timeout: 300)
endforeach
