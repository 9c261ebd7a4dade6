# Packages whose binaries others are built against. Any wheel can supply a library to another; an
# entry here adds what binaries cannot show: whose an absent library or symbol is, and what
# importing the package loads.
providers:
  - packages: [torch, pytorch]
    module: torch
    libraries: [libtorch.*, libtorch_cpu.*, libtorch_cuda.*, libtorch_cuda_cu.*, libtorch_cuda_cpp.*,
      libtorch_hip.*, libtorch_xpu.*, libtorch_python.*, libc10.*, libc10_cuda.*, libc10_hip.*,
      libc10_xpu.*, libcaffe2.*, libcaffe2_gpu.*, torch.dll, torch_cpu.dll, torch_cuda*.dll,
      torch_python.dll, c10.dll, c10_cuda.dll]
    namespaces: [at, c10, c10d, caffe2, torch]
    symbols: [aoti_torch_*, torch_*, THP*]
    loads: [_C.*, libtorch_global_deps.*]
    holds_minor: true
    source: the libraries in torch's wheels; PyTorch's "LibTorch Stable ABI" note
  - packages: [tensorflow, tensorflow-cpu, tensorflow-gpu, tensorflow-intel, tensorflow-macos,
      tensorflow-cpu-aws, tensorflow-aarch64, tensorflow-rocm, tf-nightly, tensorflow-base]
    module: tensorflow
    libraries: [libtensorflow_framework.*, libtensorflow_cc.*, _pywrap_tensorflow_internal.*]
    namespaces: [tensorflow, tsl]
    loads: [_pywrap_tensorflow_internal.*]
    source: the libraries in tensorflow's wheels
  - packages: [pyarrow]
    module: pyarrow
    libraries: [libarrow.*, libarrow_python.*, libarrow_dataset.*, libparquet.*, arrow_python.dll]
    loads: [lib.*]
    source: the libraries in pyarrow's wheels

# Modules built against this package's 1.x headers do not load under 2.x.
numpy: numpy
