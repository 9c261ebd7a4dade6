"""Small compiled replicas of torch and of its extensions, which really link or really do not."""

import platform

from support.native import EXTENSION_SUFFIX
from support.packages import NATIVE_TAG, PYTHON_TAG, wheel

OLD_ABI = "-D_GLIBCXX_USE_CXX11_ABI=0"
MANYLINUX_TAG = f"{PYTHON_TAG}-{PYTHON_TAG}-manylinux_2_17_{platform.machine()}"


class Replicas:
    def __init__(self, compiler):
        self.compiler = compiler

    def cudart(self, major):
        return self.compiler.library(f"libcudart.so.{major}", "int cudaMalloc(void) { return 0; }")

    def _c10(self, functions, flags=(), links=()):
        source = _source(functions, "{ return 1; }")
        return self.compiler.library("libc10.so", source, language="c++", flags=flags, links=links)

    def torch(
        self,
        version,
        functions=("resize()",),
        *,
        cuda=None,
        flags=(),
        requires=(),
        files=None,
        tag=NATIVE_TAG,
    ):
        """`functions` are in namespace c10, except those that start with `aoti_`, which are C."""
        c10 = self._c10(("base()", *functions), flags, [self.cudart(cuda.split(".")[0])] if cuda else [])
        members = {
            "torch/__init__.py": "from . import _C\n",
            "torch/version.py": f"__version__ = {version!r}\ncuda: Optional[str] = {cuda!r}\n",
            "torch/lib/libc10.so": c10,
            f"torch/_C{EXTENSION_SUFFIX}": self.compiler.extension("_C", links=[c10], rpath="$ORIGIN/lib"),
        }
        return wheel("torch", version, requires, files=members | (files or {}), tag=tag)

    def module(self, name, functions=("resize()",), *, cuda=None, flags=(), links=()):
        """An extension module that calls those functions of torch's."""
        source = _source(functions, ";")
        calls = [
            ("" if function.startswith("aoti_") else "c10::") + function.replace("std::string", '""')
            for function in functions
        ]
        links = [self._c10(functions, flags), *([self.cudart(cuda)] if cuda else []), *links]
        return self.compiler.extension(
            name, source, " + ".join(calls), language="c++", flags=flags, links=links
        )

    def extension(
        self,
        version,
        functions=("resize()",),
        *,
        name="ext",
        requires=("torch",),
        files=None,
        extras=None,
        **options,
    ):
        package = name.replace("-", "_")
        members = {
            f"{package}/__init__.py": "import torch\nfrom ._C import call\n",
            f"{package}/_C{EXTENSION_SUFFIX}": self.module("_C", functions, **options),
        }
        return wheel(name, version, requires, files=members | (files or {}), tag=NATIVE_TAG, extras=extras)


def _source(functions, body):
    scopes = ['extern "C"' if function.startswith("aoti_") else "namespace c10" for function in functions]
    lines = [
        f"{scope} {{ int {function} {body} }}" for scope, function in zip(scopes, functions, strict=True)
    ]
    return "\n".join(["#include <string>" if "std::" in str(functions) else "", *lines, ""])
