"""Compare `abilock check` with real kernel launches, on this machine's GPU.

    gpu.py FOLDER

Builds one extension of torch in FOLDER for each way to call nvcc. Needs nvcc 12.9 or later on PATH,
and a CUDA build of torch in the Python that runs it.
"""

import json
import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

PROGRAM = os.environ.get("ABILOCK", Path(__file__).parents[2] / "build/abilock")
TORCH = Path(torch.__file__).parent

SOURCE = """
#include <Python.h>
#include <c10/cuda/CUDAFunctions.h>
__global__ void answer(int *out) { *out = 42; }
static PyObject *launch(PyObject *, PyObject *) {
    int *on_device, value = 0;
    c10::cuda::device_count();
    cudaMalloc(&on_device, sizeof value);
    answer<<<1, 1>>>(on_device);
    if (cudaError_t error = cudaGetLastError())
        return PyErr_Format(PyExc_RuntimeError, "%s", cudaGetErrorString(error));
    cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    return PyLong_FromLong(value);
}
static PyMethodDef methods[] = { { "launch", launch, METH_NOARGS }, {} };
static PyModuleDef module = { PyModuleDef_HEAD_INIT, "_C", nullptr, -1, methods };
PyMODINIT_FUNC PyInit__C() { return PyModule_Create(&module); }
"""

TARGETS = [
    *("sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100a", "sm_100f", "sm_120"),
    *("compute_75", "compute_90", "compute_90a", "compute_100", "compute_100a", "compute_100f"),
    *("sm_80 compute_80", "sm_80 sm_100 compute_100", "sm_80 sm_90a sm_120"),
]
MANNERS = {
    "plain": "-cudart=shared",
    "compressed": "-cudart=shared -Xfatbin=-compress-all",
    "relocatable": "-cudart=shared -rdc=true",
    "static": "-cudart=static",
}


def build(folder, targets, options):
    (folder / "ext").mkdir(parents=True)
    (folder / "ext/__init__.py").write_text("import torch\nfrom ._C import launch\n")
    (folder / "ext.cu").write_text(SOURCE)
    codes = [f"-gencode=arch=compute_{each.partition('_')[2]},code={each}" for each in targets.split()]
    command = ["nvcc", "-shared", "-Xcompiler=-fPIC", "-std=c++17", *codes, *options.split(), "ext.cu"]
    command += [f"-I{sysconfig.get_path('include')}", f"-I{TORCH}/include", f"-L{TORCH}/lib"]
    subprocess.run([*command, "-lc10", "-lc10_cuda", "-o", "ext/_C.so"], cwd=folder, check=True)


def judge(case):
    targets, manner = case
    folder = Path(sys.argv[1], f"{manner}-{targets.replace(' ', '-')}").absolute()
    build(folder, targets, MANNERS[manner])
    probe = [sys.executable, "-c", "import ext; assert ext.launch() == 42"]
    launch = subprocess.run(probe, cwd=folder, capture_output=True, text=True, check=False)
    command = [PROGRAM, "check", "--json", "--env", sys.executable, folder]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    works = launch.returncode == 0
    said = [*launch.stderr.splitlines()[-1:], *(fault["cause"] for fault in report["faults"])]
    print("right" if works == report["ok"] else "WRONG", folder.name, *said, sep=" | ")
    return works, report["ok"]


CASES = [
    (targets, manner)
    for manner in MANNERS
    for targets in TARGETS
    if manner != "relocatable" or targets.startswith("sm_")  # nvlink needs a cubin
]
with ThreadPoolExecutor(os.cpu_count()) as pool:
    results = list(pool.map(judge, CASES))
for outcome in ((True, True), (False, False), (False, True), (True, False)):
    print("work" if outcome[0] else "fail", "accepted" if outcome[1] else "refused", results.count(outcome))
sys.exit(any(works != is_accepted for works, is_accepted in results))
