# torchcodec 0.7 declares no torch, and links only with some releases: it moves conda's pytorch back.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-cpu
  - ffmpeg<8
  - pip:
      - torchcodec==0.7.0
