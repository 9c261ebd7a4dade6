project(
  'abilock',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'buildtype=release',
    'optimization=2',
    'c_std=gnu11',
    'cpp_std=c++17',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DABILOCK_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wno-missing-braces',
  '-ffunction-sections',
  '-fdata-sections',
  '-fstack-protector-strong',
  get_option('b_sanitize') == 'none' ? [] : ['-DABILOCK_SANITIZE'],
  language: ['c', 'cpp'],
)
# Loading the shared C++ runtime would take a good part of a warm run.
add_project_link_arguments('-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections', language: ['c', 'cpp'])

default_index = get_option('default_index')
if default_index == ''
  python = find_program('python3')
  default_index = run_command(python, '-I', files('packaging/default_index.py'), check: true).stdout()
endif
add_project_arguments('-DABILOCK_DEFAULT_INDEX="@0@"'.format(default_index), language: 'c')

channels = [get_option('channel_alias')] + get_option('default_channels')
if channels[0] == ''
  found = run_command(find_program('python3'), '-I', files('packaging/default_channels.py'), check: true).stdout().split()
  channels = found.length() > 0 ? found : channels
endif
add_project_arguments('-DABILOCK_CHANNELS="@0@"'.format(' '.join(channels)), language: 'c')

subdir('resolver')
subdir('cli')
# DT_RPATH, unlike DT_RUNPATH, also serves the libraries' own needs, so none has to be patched.
bundle_args = get_option('bundle') ? ['-Wl,--disable-new-dtags', '-Wl,-rpath,$ORIGIN/../lib/abilock'] : []
abilock = executable('abilock', cli_sources, dependencies: resolver, link_args: bundle_args, install: true)
subdir('packaging')
if get_option('wheel')
  subdir_done()
endif

foreach kind, place : {
  'man': ['abilock.1', get_option('mandir') / 'man1'],
  'bash': ['abilock.bash', get_option('datadir') / 'bash-completion/completions'],
  'zsh': ['_abilock', get_option('datadir') / 'zsh/site-functions'],
}
  custom_target(command: [abilock, 'generate', kind], output: place[0], capture: true, install: true, install_dir: place[1])
endforeach

if not get_option('bundle')
  subdir('tests')
endif
