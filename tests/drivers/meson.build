# Each name is a small program, NAME.c, through which pytest reaches a part of the resolver.
drivers = [
  'facts',
  'inputs',
  'sdist',
  'standards',
]

foreach name : drivers
  executable(name, name + '.c', dependencies: resolver)
endforeach
