"""Builds against NumPy 1, which hold NumPy back."""

import pytest

from support.packages import wheel

OLD, NEW = "numpy.core._multiarray_umath", "numpy._core._multiarray_umath"
LARGE = 5 << 20
CHECK = 'const char *why = "_ARRAY_API is NULL pointer"; const void *kind = &PyCapsule_Type;'


@pytest.fixture
def module(compiler):
    def build(name, mark=OLD, size=1, on_failure="PyErr_Print"):
        call = (
            f'!PyCapsule_GetPointer(PyObject_GetAttrString(PyImport_ImportModule("{mark}"), "_ARRAY_API"), 0)'
        )
        source = f"{CHECK} void (*fail)(void) = {on_failure}; char filler[{size}] = {{ 1 }};"
        return compiler.extension(name, source, call)

    return build


@pytest.fixture
def numpy_for(abilock, index):
    def resolve(name, requires, files, *options):
        index.add(wheel(name, "1", requires, files=files), wheel("numpy", "1.26.4"), wheel("numpy", "2.0.0"))
        return abilock.resolve(f"{name}\nnumpy", *options).pins["numpy"]

    return resolve


@pytest.mark.parametrize(("mark", "numpy"), [(OLD, "1.26.4"), (NEW, "2.0.0")])
def test_the_mark_decides(numpy_for, module, mark, numpy):
    files = {"frames/__init__.py": "from . import _lib\n", "frames/_lib.abi3.so": module("_lib", mark)}
    assert numpy_for("frames", ["numpy"], files) == numpy


def test_a_rule_overrules_the_mark(abilock, numpy_for, module):
    files = {"frames/__init__.py": "from . import _lib\n", "frames/_lib.abi3.so": module("_lib")}
    abilock.write("r.yaml", "packages:\n  - {package: frames, any_numpy: true}\n")
    assert numpy_for("frames", ["numpy"], files, "--rules", "r.yaml") == "2.0.0"


def test_any_module_of_a_provider_speaks_for_it(numpy_for, module, compiler):
    files = {
        "tensorflow/__init__.py": "from . import _pywrap_tensorflow_internal, fast\n",
        "tensorflow/_pywrap_tensorflow_internal.so": compiler.extension("_pywrap_tensorflow_internal"),
        "tensorflow/fast.abi3.so": module("fast"),
    }
    assert numpy_for("tensorflow", ["numpy"], files) == "1.26.4"


def test_a_large_modules_header_outweighs_an_old_binding(numpy_for, module, compiler):
    source = 'const char *texts[] = { "numpy.core.multiarray", "_ARRAY_API", "pybind11 numpy support" };'
    files = {
        "arrays/__init__.py": "from . import _core, _side\n",
        "arrays/_side.abi3.so": compiler.extension("_side", source, "!PyCapsule_GetPointer(self, 0)"),
        "arrays/_core.abi3.so": module("_core", NEW, 2 * LARGE),
    }
    assert numpy_for("arrays", ["numpy"], files) == "2.0.0"


@pytest.mark.parametrize(("first_line", "numpy"), [("import numpy", "1.26.4"), ("import sys", "2.0.0")])
def test_a_plain_library_counts_only_where_numpy_is_used(numpy_for, compiler, first_line, numpy):
    source = f"""
        const char *texts[] = {{ "{OLD}", "_ARRAY_API is NULL pointer" }};
        void *PyCapsule_GetPointer(void *, const void *), *PyImport_ImportModule(const char *);
        extern char PyCapsule_Type;
        int start(void) {{ return !PyCapsule_GetPointer(PyImport_ImportModule(*texts), &PyCapsule_Type); }}
    """
    support = compiler.library("libsupport.so", source)
    files = {
        "gui/__init__.py": f"{first_line}\nfrom . import _core\n",
        "gui/_core.abi3.so": compiler.extension(
            "_core", "int start(void);", "start()", links=[support], rpath="$ORIGIN"
        ),
        "gui/libsupport.so": support,
    }
    assert numpy_for("gui", [], files) == numpy


def test_an_old_cython_module_needs_no_capsule(numpy_for, compiler):
    source = 'const char *texts[] = { "numpy.core.multiarray failed to import", "flatiter" };'
    files = {
        "ops/__init__.py": "from . import _ops\n",
        "ops/_ops.abi3.so": compiler.extension("_ops", source),
    }
    assert numpy_for("ops", ["numpy"], files) == "1.26.4"


def test_a_large_module_without_the_calls_of_import_array_is_not_searched(numpy_for, module):
    large = module("_core", size=LARGE, on_failure="PyErr_Clear")
    files = {"jit/__init__.py": "import numpy\nfrom . import _core\n", "jit/_core.abi3.so": large}
    assert numpy_for("jit", [], files) == "2.0.0"


def test_a_large_module_that_is_imported_directly_is_searched(numpy_for, module):
    files = {"physics.abi3.so": module("physics", size=LARGE), "physics_data/__init__.py": "import os\n" * 50}
    assert numpy_for("physics", [], files) == "1.26.4"


def test_a_module_for_another_processor_is_no_way_out(numpy_for, module):
    files = {
        "near/__init__.py": "from . import _avx2, _avx512\n",
        "near/_avx2.abi3.so": module("_avx2"),
        "near/_avx512.abi3.so": module("_avx512"),
    }
    assert numpy_for("near", ["numpy"], files) == "1.26.4"


@pytest.mark.parametrize(
    ("first_line", "numpy"), [("import numpy", "1.26.4"), ("def array(): import numpy", "2.0.0")]
)
def test_large_modules_are_searched_if_an_undeclared_numpy_is_imported(numpy_for, module, first_line, numpy):
    loader = "try: from . import _wide\nexcept ImportError: from . import _plain\n"
    files = {
        "near/__init__.py": f"{first_line}\n{loader}",
        "near/_plain.abi3.so": module("_plain", size=LARGE),
        "near/_wide.abi3.so": module("_wide", size=2 * LARGE),
    }
    assert numpy_for("near", [], files) == numpy
