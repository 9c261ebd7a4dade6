# For rattler-build; `./dev conda-package` runs it.
package:
  name: abilock
  version: 0.1.0

source:
  path: ../..

build:
  python:
    version_independent: true
  script: python -m pip install . --no-deps --no-build-isolation -Csetup-args=-Dbundle=false

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - sysroot_${{ target_platform }} 2.28.*
    - micromamba # supplies the default channel alias
    - ninja
    - pkg-config
  host:
    - python 3.15.*
    - pip
    - meson-python
    - isa-l
    - libarchive
    - libcurl
    - libiconv
    - libsolv
    - libxml2-devel
    - openssl
    - tomlplusplus
    - xxhash
    - yajl
    - yaml
    - zlib
    - zstd
  run:
    - __glibc >=2.28
    - python >=3.10
    - ${{ pin_compatible('yajl') }}
  run_constraints:
    - conda >=25.5
  ignore_run_exports:
    by_name: [python_abi, tomlplusplus, xxhash]

tests:
  - script:
      - abilock --version

about:
  license: MIT
  license_file: LICENSE
  summary: A pip and conda resolver that proves a set of packages will load
