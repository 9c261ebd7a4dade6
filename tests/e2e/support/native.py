"""Compiles small, real shared libraries and extension modules."""

import functools
import subprocess
import sysconfig
import tempfile
from pathlib import Path

EXTENSION_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")

MODULE = """
#include <Python.h>
{source}
static PyObject *call(PyObject *self, PyObject *unused) {{ return PyLong_FromLong({call}); }}
static PyMethodDef methods[] = {{ {{ "call", call, METH_NOARGS, NULL }}, {{ NULL, NULL, 0, NULL }} }};
static struct PyModuleDef module = {{ PyModuleDef_HEAD_INIT, "{name}", NULL, -1, methods }};
PyMODINIT_FUNC PyInit_{name}(void) {{ return PyModule_Create(&module); }}
"""


class Compiler:
    """Each method returns the path of its output, and builds the same thing only once."""

    def __init__(self, folder):
        self.folder = folder
        self._build = functools.cache(self._build_afresh)

    def _build_afresh(self, filename, source, language, command, arguments):
        output = Path(tempfile.mkdtemp(dir=self.folder)) / filename
        path = output.with_name("source.cpp" if language == "c++" else "source.c")
        path.write_text(source)
        done = subprocess.run(
            [command, path, *arguments, "-o", output], capture_output=True, text=True, cwd=output.parent
        )
        assert done.returncode == 0, done.stderr
        return output

    def build(self, filename, source, *arguments, language="c", command=None):
        """Runs any compiler, such as clang or mingw, with exactly these arguments."""
        command = command or ("c++" if language == "c++" else "cc")
        return self._build(filename, source, language, command, tuple(map(str, arguments)))

    def library(self, filename, source, *, soname=True, links=(), rpath=None, flags=(), language="c"):
        """`links` are libraries built before. `soname` is a name, True for the file's, or False."""
        arguments = ["-shared", "-fPIC", *flags, "-Wl,--no-as-needed", *links, "-Wl,--as-needed"]
        if soname:
            arguments.append(f"-Wl,-soname,{filename if soname is True else soname}")
        if rpath:
            arguments.append(f"-Wl,-rpath,{rpath}")
        return self.build(filename, source, *arguments, language=language)

    def extension(self, name, source="", call="0", *, flags=(), **options):
        """A CPython module whose function `call()` returns the value of that C expression."""
        text = MODULE.format(name=name, source=source, call=call)
        flags = [f"-I{sysconfig.get_path('include')}", *flags]
        return self.library(name + EXTENSION_SUFFIX, text, soname=False, flags=flags, **options)
