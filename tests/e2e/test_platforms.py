"""What binaries need of the target: glibc, libstdc++, the stack, Python; and Windows and macOS."""

import platform

import pytest

from support.packages import wheel
from support.replicas import MANYLINUX_TAG

MACHINE = platform.machine()


def native(version, module, name=None, tag=MANYLINUX_TAG):
    files = {"fast/__init__.py": "from . import _fast\n", f"fast/{name or module.name}": module}
    return wheel("fast", version, files=files, tag=tag)


@pytest.fixture
def plain(index, compiler):
    return index.add(native("1", compiler.extension("_fast", flags=["-nostdlib"])))


@pytest.mark.parametrize(
    ("library", "version", "old", "new"),
    [("libc.so.6", "GLIBC_2.32", 31, 34), ("libstdc++.so.6", "GLIBCXX_3.4.30", 28, 35)],
)
def test_a_tag_that_claims_too_old_a_system(abilock, plain, compiler, tmp_path, library, version, old, new):
    (tmp_path / "map").write_text(f"{version} {{ global: recent; }};")
    flags = ["-nostdlib", f"-Wl,--version-script={tmp_path / 'map'}"]
    system = compiler.library(library, "int recent(void) { return 0; }", flags=flags)
    plain.add(
        native(
            "2",
            compiler.extension("_fast", "int recent(void);", "recent()", links=[system], flags=["-nostdlib"]),
        )
    )
    result = abilock.resolve("fast", "--python-platform", f"{MACHINE}-manylinux_2_{old}")
    assert result.pins == {"fast": "1"}
    assert version in result.stderr
    assert abilock.resolve("fast", "--python-platform", f"{MACHINE}-manylinux_2_{new}").pins == {"fast": "2"}
    assert abilock.resolve("fast", "--python-platform", f"{MACHINE}-unknown-linux-gnu").pins == {"fast": "2"}


@pytest.mark.parametrize(("glibc", "version"), [(40, "2"), (41, "1")])
def test_an_executable_stack(abilock, plain, compiler, glibc, version):
    plain.add(native("2", compiler.extension("_fast", flags=["-Wl,-z,execstack"])))
    assert abilock.resolve("fast", "--python-platform", f"{MACHINE}-manylinux_2_{glibc}").pins == {
        "fast": version
    }


def test_a_false_python_tag(abilock, plain, compiler):
    plain.add(
        native("2", compiler.extension("_fast"), f"_fast.cpython-37m-{MACHINE}-linux-gnu.so", "py3-none-any")
    )
    result = abilock.resolve("fast")
    assert result.pins == {"fast": "1"}
    assert "a module for `cpython-37m`" in result.stderr


@pytest.mark.parametrize("suffix", ["abi3t", f"abi3-{MACHINE}-linux-gnu"])
@pytest.mark.parametrize(("python", "version"), [("3.14", "1"), ("3.15", "2")])
def test_a_stable_suffix_that_older_pythons_do_not_know(abilock, index, compiler, suffix, python, version):
    module, tag = compiler.extension("_fast", flags=["-nostdlib"]), f"cp310-abi3-manylinux_2_17_{MACHINE}"
    index.add(native("1", module, "_fast.abi3.so", tag), native("2", module, f"_fast.{suffix}.so", tag))
    assert abilock.resolve("fast", "--python-version", python).pins == {"fast": version}


def test_a_module_for_each_python_is_fine(abilock, index, compiler):
    module = compiler.extension("_fast")
    files = {"fast/__init__.py": "from . import _fast\n", f"fast/{module.name}": module}
    index.add(wheel("fast", "1", files=files | {f"fast/_fast.cpython-37m-{MACHINE}-linux-gnu.so": module}))
    assert abilock.resolve("fast").pins == {"fast": "1"}


def test_a_private_module_that_nothing_imports_is_a_leftover(abilock, index, replicas, compiler):
    """It stays one while the rest of the package fails for another reason."""
    index.add(replicas.torch("2.4.0"), replicas.torch("2.5.0", ["other()"]))
    leftover = {f"_tool.cpython-37m-{MACHINE}-linux-gnu.so": compiler.extension("_tool", flags=["-s"])}
    index.add(replicas.extension("1"), replicas.extension("2", files=leftover))
    assert abilock.resolve("ext").pins == {"ext": "2", "torch": "2.4.0"}


def test_a_private_module_that_is_all_the_native_code_must_load(abilock, plain, compiler):
    files = {f"_fast.cpython-37m-{MACHINE}-linux-gnu.so": compiler.extension("_fast")}
    plain.add(wheel("fast", "2", files=files | {"fast/__init__.py": "VERSION = 2\n"}, tag=MANYLINUX_TAG))
    assert abilock.resolve("fast").pins == {"fast": "1"}


SYSTEMS = {
    "windows": ("c10.dll", "_C.pyd", "win_amd64", ["--target=x86_64-pc-windows-msvc", "-Wl,/noentry"]),
    "aarch64-apple-darwin": (
        "libc10.dylib",
        "_C.so",
        "macosx_11_0_arm64",
        ["--target=arm64-apple-macos11", "-Wl,-undefined,dynamic_lookup"],
    ),
    "aarch64-manylinux_2_28": (
        "libc10.so",
        "_C.so",
        "manylinux_2_28_aarch64",
        ["--target=aarch64-linux-gnu", "-fPIC"],
    ),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_symbol_drift_on_another_system(abilock, index, compiler, system):
    library, module, tag, flags = SYSTEMS[system]
    export = "__declspec(dllexport)" if system == "windows" else ""

    def build(name, source, *links):
        arguments = [*flags, "-shared", "-nostdlib", "-fuse-ld=lld", *links]
        if name.startswith("lib"):
            arguments.append(f"-Wl,-install_name,@rpath/{name}" if "dylib" in name else f"-Wl,-soname,{name}")
        return compiler.build(name, source, *arguments, language="c++", command="clang")

    def c10(function):
        return build(library, f"namespace c10 {{ {export} int {function}() {{ return 1; }} }}")

    for version, function in (("2.3.0", "resize"), ("2.4.0", "reshape")):
        index.add(
            wheel("torch", version, files={f"torch/lib/{library}": c10(function)}, tag=f"py3-none-{tag}")
        )
    source = (
        f'namespace c10 {{ int resize(); }} extern "C" {export} int PyInit__C() {{ return c10::resize(); }}'
    )
    binary = build(
        module, source, c10("resize").with_suffix(".lib") if system == "windows" else c10("resize")
    )
    files = {"ext/__init__.py": "from . import _C\n", f"ext/{module}": binary}
    index.add(wheel("ext", "1", ["torch"], files=files, tag=f"py3-none-{tag}"))
    result = abilock.resolve("ext", "--python-platform", system)
    assert result.pins["torch"] == "2.3.0"
    assert "c10::resize" in result.stderr
