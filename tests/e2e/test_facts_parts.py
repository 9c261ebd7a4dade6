"""NumPy's marks, GPU targets, and how a package's Python reaches its libraries."""

import textwrap

import pytest

from support.facts import facts_of
from support.kernels import kernels

CHECK = "_ARRAY_API is NULL pointer"
OLD_PYBIND = ["numpy.core.multiarray", "_ARRAY_API", "pybind11 numpy support requires numpy >= 1.7.0"]


def module_with(compiler, name, texts):
    source = "".join(f'const char text{i}[] = "{text}";\n' for i, text in enumerate(texts))
    return compiler.extension(name, source, call="!PyCapsule_GetPointer(self, 0)")


@pytest.mark.parametrize(
    ("texts", "mark", "checked"),
    [
        (["numpy.core._multiarray_umath", CHECK], 1, True),
        (["numpy.core.multiarray", CHECK], 1, True),
        (["numpy._core._multiarray_umath", "numpy.core._multiarray_umath", CHECK], 2, True),
        (["numpy.core._multiarray_umath", CHECK, "numpy._core"], 1, True),
        (OLD_PYBIND, 1, False),
        ([*OLD_PYBIND, "numpy._core"], 2, False),
        (["numpy.core.multiarray", "_ARRAY_API"], 0, False),  # rust-numpy
        (["numpy.core.multiarray", "_reconstruct"], 0, False),
        (["numpy.core.multiarray failed to import", "flatiter"], 1, False),  # Cython 0.29
        (["numpy._core.multiarray failed to import", "flatiter"], 0, False),
    ],
)
def test_numpy_marks(abilock, compiler, texts, mark, checked):
    facts = facts_of(abilock, {"p/m.so": module_with(compiler, "m", texts)}, parts="ly")
    assert (facts["numpy"], facts["numpy_is_checked"]) == (mark, checked)


def test_numpys_own_mark_outweighs_a_smaller_modules_binding(abilock, compiler):
    files = {
        "p/small.so": module_with(compiler, "small", [*OLD_PYBIND, "numpy._core"]),
        "p/large.so": module_with(compiler, "large", ["numpy.core._multiarray_umath", CHECK, "x" * 20000]),
    }
    facts = facts_of(abilock, files, parts="ly")
    assert (facts["numpy"], facts["numpy_member"]) == (1, "p/large.so")


def test_gpu_targets_are_those_of_the_packages_own_libraries(abilock, compiler):
    files = {
        "p/a.so": kernels(compiler, "sm_70 sm_80 compute_80", "sm_86"),
        "p/hopper.so": kernels(compiler, "sm_90a"),
        "p.libs/libcublas.so": kernels(compiler, "sm_35"),
    }
    facts = facts_of(abilock, files, parts="lg")
    assert facts["gpu"] == ["sm_70", "sm_80", "sm_86", "sm_90a", "compute_80"]


def test_a_configuration_header_saves_reading_the_library(abilock, compiler):
    flags = "-gencode;arch=compute_90a,code=sm_90a;-gencode;arch=compute_120f,code=[sm_120,compute_120f]"
    files = {
        "p/a.so": kernels(compiler, "sm_35"),
        "p/include/CUDAConfig.h": f'#define FLAGS "{flags}"',
    }
    facts = facts_of(abilock, files, parts="lg")
    assert facts["gpu"] == ["sm_90a", "sm_120", "compute_120f"]


LOADER = "import ctypes\ndef load(name):\n    return ctypes.CDLL(name)\n"

# The text of p/__init__.py, the library, and how it is mentioned.
USES = [
    ("from . import _C", "_C", "eager"),
    ("from ._C import (\n    a,\n    b as c,\n)", "_C", "eager"),
    ("import os; import p._C as C", "_C", "eager"),
    ("from .sub import deep", "_C", "eager"),
    ("import importlib\nimportlib.import_module('._C', __name__)", "_C", "eager"),
    ("class A:\n    from . import _C", "_C", "eager"),
    ("\ufeffif True:\r\n\tfrom . import \\\r\n  _C\r\n", "_C", "eager"),
    ("try:\n    from . import _C\nexcept ImportError:\n    pass", "_C", "guarded"),
    ("try: from . import _C\nexcept ImportError: _C = None", "_C", "guarded"),
    ("try:\n    from . import _C\nexcept ImportError as e:\n    raise OSError('no') from e", "_C", "eager"),
    ("try:\n    from . import _C\nfinally:\n    pass", "_C", "eager"),
    ("try:\n    import x\nexcept ImportError:\n    pass\nelse:\n    from . import _C", "_C", "guarded"),
    ("try:\n    import x\nexcept ImportError:\n    pass\nfrom . import _C", "_C", "eager"),
    ("with contextlib.suppress(ImportError):\n    from . import _C", "_C", "guarded"),
    ("if importlib.util.find_spec('x'):\n    from . import _C", "_C", "guarded"),
    ("if TYPE_CHECKING:\n    from . import _C", "_C", "lazy"),
    ("if TYPE_CHECKING:\n    pass\nelse:\n    from . import _C", "_C", "eager"),
    ("if __name__ == '__main__':\n    from . import _C", "_C", "lazy"),
    ("def f():\n    from . import _C", "_C", "lazy"),
    ("lazy from . import _C", "_C", "lazy"),
    ("lazy import p._C as C", "_C", "lazy"),
    (LOADER + "lazy = load('libplain')", "libplain", "eager"),
    ("def f():\n    from . import _C\ndef g():\n    f()\ng()", "_C", "eager"),
    ("def f():\n    if x:\n        return\n    from . import _C\nf()", "_C", "guarded"),
    (
        "class A:\n    def __init__(self):\n        self.f()\n    def f(self):\n        import p._C\na = A()",
        "_C",
        "eager",
    ),
    ("from .sub import start\nstart()", "libops", "eager"),
    ("from . import sub\ntry:\n    sub.start()\nexcept OSError:\n    pass", "libops", "guarded"),
    ("from .sub import start", "libops", "lazy"),
    ("__all__ = ['_C']\nis_available('p._C')", "_C", "lazy"),
    ("'''from . import _C'''\n# import p._C\ntext = 'import p._C'", "_C", "none"),
    (LOADER + "load(os.path.join(here, 'lib/libplain.so'))", "libplain", "eager"),
    (LOADER + "load('libplain')", "libplain", "eager"),
    (LOADER + "load('libplain.dll'); open('libplain.txt')", "libplain", "none"),
    ("load_library('plain')", "libplain", "eager"),
    (LOADER + "load(f'libfamily_{version}.so')", "libfamily_2", "eager"),
    (LOADER + "load('%s/libfamily_%s.so' % (here, version))", "libfamily_2", "eager"),
    (LOADER + "load('libfamily_' + version)", "libfamily_2", "eager"),
    (LOADER + "load(f'libfamily_{version}.so')", "libfamily_tests", "none"),
]


@pytest.mark.parametrize(("source", "stem", "mention"), USES)
def test_mentions(abilock, compiler, source, stem, mention):
    plain = compiler.library("libplain.so", "int x;")
    files = {
        "p/__init__.py": source,
        "p/sub/__init__.py": "from .loading import *",
        "p/sub/loading.py": "def start():\n    CDLL('libops.so')\n",
        "p/_C.abi3.so": compiler.extension("_C"),
    }
    if "deep" in source:
        files["p/sub/deep.py"] = "from .. import _C"
    files |= {
        f"p/lib/{name}.so": plain for name in ("libops", "libplain", "libfamily_2.1.0", "libfamily_tests")
    }
    found = facts_of(abilock, files, parts="lu")["libraries"]
    assert {each["path"].rpartition("/")[2].partition(".")[0]: each["mention"] for each in found}[
        stem
    ] == mention


def test_top_level_modules_namespaces_and_other_packages(abilock, compiler):
    source = """
        import torch.nn, space.inner
        try:
            import numpy
        except ImportError:
            pass
        def plot():
            import matplotlib
        """
    files = {
        "top.abi3.so": compiler.extension("top"),
        "space/inner/__init__.py": textwrap.dedent(source),
        "tests/__init__.py": "import pytest",
    }
    facts = facts_of(abilock, files, parts="lu")
    assert facts["libraries"][0]["mention"] == "eager"
    assert facts["uses"] == {"matplotlib": "lazy", "numpy": "guarded", "pytest": "lazy", "torch": "eager"}
