if get_option('bundle')
  # The program opens some libraries by name, which `ldd` cannot see. It can see them in this one.
  everything = executable('everything', 'everything.c', dependencies: [dependencies, lazy_dependencies], override_options: ['b_asneeded=false'], link_args: '-Wl,--no-as-needed')
  custom_target(
    command: [find_program('python3'), '-I', files('bundle.py'), everything, '@OUTPUT@'],
    output: 'abilock',
    install: true,
    # A wheel's data goes to the root of the prefix.
    install_dir: get_option('wheel') ? get_option('datadir') / 'lib' : 'lib',
  )
endif

if get_option('wheel')
  import('python').find_installation(pure: true).install_sources(
    'abilock_conda/__init__.py',
    'abilock_conda/py.typed',
    subdir: 'abilock_conda',
  )
endif
