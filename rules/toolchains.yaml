# What it takes to compile an extension against each release, for `abilock install`. Of the
# entries that cover a release, the highest minimum counts. `msvc` is in units of _MSC_VER: 1900 is
# Visual Studio 2015, 1910 is 2017 and 1920 is 2019.
packages:
  - {package: torch>=1.4.dev0, compilers: {gcc: 5, msvc: 1900}, source: "c10/util/C++17.h and cpp_extension.py in torch 1.4.0"}
  - {package: torch>=1.5.dev0, compilers: {clang: 4}, source: c10/util/C++17.h in torch 1.5.0}
  - {package: torch>=1.7.dev0, compilers: {msvc: 1910}, source: the README in torch 1.7.0}
  - {package: torch>=2.1.dev0, compilers: {gcc: 7, clang: 5}, source: "ATen/ATen.h in torch 2.1.0, which needs C++17"}
  - {package: torch>=2.3.dev0, compilers: {gcc: 9, clang: 9}, source: c10/util/C++17.h in torch 2.3.0}
  - {package: torch>=2.14.dev0, compilers: {gcc: 11, msvc: 1920}, source: "the README and cpp_extension.py in torch 2.14.0, which needs C++20"}

  - package: torch>=1.8.dev0,<2.2.dev0
    build_constraints: [setuptools<70]
    source: cpp_extension.py in torch 1.8.0 to 2.1.2 takes `packaging` from pkg_resources
