# What particular packages need and their binaries do not show. --no-rules ignores this list.
packages:
  # `releases` gives the release of torch for each of the package's own; 0.3 covers 0.3.*.
  - package: torchcodec
    built_for: torch
    releases: {0.0: 2.4, 0.1: 2.5, 0.2: 2.6, 0.3: 2.7, 0.4: 2.7, 0.5: 2.7, 0.6: 2.8, 0.7: 2.8, 0.8: 2.9,
      0.9: 2.9, 0.10: 2.10}
    source: torchcodec's README
  - package: torchtext
    built_for: torch
    releases: {0.7: 1.6, 0.8: 1.7, 0.18: 2.3}
    source: torchtext's README
  - package: [fbgemm-gpu, fbgemm-gpu-cpu, fbgemm-gpu-genai]
    built_for: torch
    releases: {0.4: 2.0, 0.5: 2.1, 0.6: 2.2, 0.7: 2.3, 0.8: 2.4, 1.0: 2.5, 1.1: 2.6, 1.2: 2.7, 1.3: 2.8,
      1.4: 2.9, 1.5: 2.10, 1.6: 2.11, 1.7: 2.12, 1.8: 2.13, 1.9: 2.14, 1.10: 2.15, 1.11: 2.16}
    source: FBGEMM's compatibility table
  - package: torchrl
    built_for: torch
    releases: {0.3: 2.2, 0.4: 2.3, 0.5: 2.4, 0.6: 2.5, 0.7: 2.6, 0.8: 2.7}
    source: its release dates and abilock's truth matrix
  - {package: torchrl==0.15.*, built_for: "torch>=2.15,<2.17", source: its release date and a run on 2.16}

  # It skips its kernels under another torch, and the rest of it works.
  - {package: torchao, optional: ["*"], source: torchao/__init__.py}

  # Its pybind11 is from before NumPy 2, and its arrays come out right all the same.
  - {package: stim>=1.13, any_numpy: true, source: runs of 1.13 to 1.16 under NumPy 2.6}

  # Guards in Python code.
  - {package: torchaudio<2.11.1, same_cuda_minor: true, source: torchaudio's release notes}
  - {package: "mmdet>=3.0,<3.2", constrains: ["mmcv>=2.0.0rc4,<2.1"], source: &mmdet mmdet/__init__.py}
  - {package: "mmdet>=3.2,<3.4", constrains: ["mmcv>=2.0.0rc4,<2.2"], source: *mmdet}

  # Libraries opened by name when a GPU is first used.
  - {package: "ctranslate2>=4,<4.5", opens: [libcudnn.so.8], source: &ct2 "CTranslate2's changelog"}
  - {package: "ctranslate2>=4.5,<4.6.3", opens: [libcudnn.so.9], source: *ct2}

  # Loaded by path before anything needs them, so that LD_LIBRARY_PATH cannot put others in their place.
  - {package: torch>=2.6, preloads: [libnvJitLink.*, libnvrtc.*], source: torch/__init__.py}
