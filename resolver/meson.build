dependencies = [
  dependency('threads'),
  dependency('dl'),
  dependency('libsolv'),
  dependency('yaml-0.1'),
  cc.find_library('yajl', has_headers: 'yajl/yajl_parse.h'),
]

# These are used as headers only, or loaded on first use: see io/library.h.
lazy_dependencies = []
foreach name : ['libxxhash', 'libcurl', 'libarchive', 'libcrypto', 'libisal', 'libzstd', 'libxml-2.0']
  dependencies += dependency(name, include_type: 'system').partial_dependency(compile_args: true, includes: true)
  lazy_dependencies += name == 'libxxhash' ? [] : dependency(name)
endforeach

# Each folder adds its files, and any library that only it uses.
sources = []
subdir('base')
subdir('python')
subdir('conda')
subdir('binary')
subdir('io')
subdir('archive')
subdir('model')
subdir('input')
subdir('sdist')
subdir('abi')
subdir('catalog')
subdir('explain')
subdir('rules')
subdir('check')
subdir('installed')
subdir('index')
subdir('channel')
subdir('solve')
subdir('lock')
subdir('resolve')
subdir('diagnose')
subdir('install')
subdir('joint')
subdir('guard')

includes = include_directories('.')
resolver = declare_dependency(
  link_with: static_library('resolver', sources, dependencies: dependencies, include_directories: includes, implicit_include_directories: false),
  dependencies: dependencies,
  include_directories: includes,
)
