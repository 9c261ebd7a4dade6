"""Against the real index, with real installs of torch."""

import platform
import shutil
import sys

import pytest

from support.packages import wheel
from support.replicas import OLD_ABI
from support.runner import PROGRAM

pytestmark = pytest.mark.real

CHECK_FAIL = """
#include <string>
namespace c10::detail { void torchCheckFail(const char *, const char *, unsigned, const std::string &); }
volatile int fails;
extern "C" int check() { if (fails) c10::detail::torchCheckFail("f", "file", 1, std::string()); return 7; }
"""
LOADER = "import ctypes, torch\ncuda_ext = ctypes.CDLL(__path__[0] + '/cuda_ext.so')\n"
TAG = f"py3-none-linux_{platform.machine()}"
SYMBOL = "_ZN3c106detail14torchCheckFailEPKcS2_jRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


def test_a_replica_of_pytorch_quantization(abilock, make_index, compiler, old_python):
    """Replicas of NVIDIA's two wheels, which declare no torch, beside the real torch 2.1."""
    publisher = make_index()
    for version, flags in (("2.2.1", []), ("2.1.3", [OLD_ABI])):
        c10 = compiler.library("libc10.so", "")
        library = compiler.library("cuda_ext.so", CHECK_FAIL, language="c++", flags=flags, links=[c10])
        files = {
            "pytorch_quantization/__init__.py": LOADER,
            "pytorch_quantization/cuda_ext.so": library,
        }
        publisher.add(wheel("pytorch-quantization", version, files=files, tag=TAG))
    options = ["--python", old_python, "--extra-index-url", publisher.url, "--no-rules"]
    result = abilock.resolve("torch==2.1.2\npytorch-quantization", *options)
    assert "pytorch_quantization-2.1.3-" in result.stdout
    assert "C++11 ABI flag on" in result.stderr

    python = abilock.venv(python=old_python)
    probe = "import pytorch_quantization as q; assert q.cuda_ext.check() == 7"
    lock = abilock.write("lock.txt", result.stdout)
    abilock.run("uv", "pip", "install", "--no-cache", "--python", python, "-r", lock, timeout=1800)
    abilock.run(python, "-c", probe)
    abilock.run("pip", "--python", python, "install", "-U", "-i", publisher.url, "pytorch-quantization")
    assert f"undefined symbol: {SYMBOL}" in abilock.run(python, "-c", probe, status=1).stderr
    shutil.rmtree(python.parents[1])


@pytest.mark.parametrize("system", ["linux", "windows", "macos"])
def test_torchtext_needs_its_torch(abilock, system):
    options = ["--python-version", "3.11", "--python-platform", system, "--no-rules"]
    assert (
        "which torch 2.4.0 lacks"
        in abilock.resolve("torch==2.4.0\ntorchtext==0.18.0", *options, status=1).stderr
    )


def test_the_catalog_changes_nothing_and_memory_stays_small(abilock):
    for version, python in (("1.13.1", "3.10"), ("2.8.0", "3.11")):
        abilock.write("r.in", f"torch=={version}\ntorchvision")
        command = [PROGRAM, "resolve", "r.in", "-o", "-", "-q", "--no-cache", "--python-version", python]
        script = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)\n"
        script += "sys.stderr.write(str(r.getrusage(-1).ru_maxrss))"
        read = abilock.run(sys.executable, "-c", script, *command, "--no-catalog")
        assert int(read.stderr) < 200_000
        assert read.stdout == abilock.run(*command).stdout
