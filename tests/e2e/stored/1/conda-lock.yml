# Locked by abilock, format 1
version: 1
metadata:
  content_hash:
    linux-64: '666f0c175173c6ab'
  channels:
  - url: 'https://example.com/channel'
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - 'environment.yml'
package:
- name: 'c'
  version: '1'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: 'https://example.com/channel/linux-64/c-1-0.conda'
  hash:
    md5: 'ac9701fdd4bc262ce8dcd02c82dae879'
    sha256: 'f966c4c3042a7403a9ebc06a254e1a628d28a1eceb133f59ac04fe7e2523b7e6'
  category: main
  optional: false
