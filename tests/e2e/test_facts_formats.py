"""What the parsers find in real ELF, PE and Mach-O files."""

import struct

import pytest

from support.facts import facts_of, imports_of, library_of

SHT_STRTAB, SHF_ALLOC = 3, 2
MINGW = "x86_64-w64-mingw32-g++"
USER = """
int given(void);
__attribute__((weak)) int optional(void);
__attribute__((visibility("hidden"))) int hidden(void) { return 1; }
int offered(void) { return given() + hidden() + (optional ? optional() : 0); }
"""
GIVER = "int given(void) { return 1; }"


def cross(compiler, target, filename, source, *arguments):
    flags = [f"--target={target}", "-fuse-ld=lld", "-nostdlib", "-shared", "-fPIC", *arguments]
    return compiler.build(filename, source, *flags, command="clang")


def without_sections(path):
    data = bytearray(path.read_bytes())
    data[0x28:0x30], data[0x3C:0x40] = bytes(8), bytes(4)
    return bytes(data)


@pytest.fixture
def versioned(compiler, tmp_path):
    script = tmp_path / "versions"
    script.write_text("GIVER_2 { global: given; };")
    return compiler.library("libgiver.so.2", GIVER, flags=[f"-Wl,--version-script={script}"])


@pytest.mark.parametrize("sections", [True, False])
@pytest.mark.parametrize("flag", ["-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv", "-fuse-ld=lld"])
def test_elf_needs_and_exports(abilock, compiler, versioned, flag, sections):
    source = USER + '#include <stdio.h>\nvoid speak(void) { puts("x"); }'
    path = compiler.library("libuser.so", source, links=[versioned], rpath="$ORIGIN/a:/b", flags=[flag])
    data = path.read_bytes() if sections else without_sections(path)
    facts = facts_of(abilock, {"libuser.so": data}, ask=["offered", "hidden", "given", "speak"])
    (library,) = facts["libraries"]
    assert (library["soname"], library["needed"]) == ("libuser.so", ["libgiver.so.2", "libc.so.6"])
    assert library["run_paths"] == ["$ORIGIN/a", "/b"]
    assert library["exports"] == ["offered", "speak"]
    assert imports_of(library) == {"given": ("libgiver.so.2", "GIVER_2")}
    assert any(need.startswith("libc.so.6 GLIBC_") for need in library["version_needs"])
    assert not library["executable_stack"]


@pytest.mark.parametrize("lost", [2, 60])
def test_a_wrong_size_in_a_section_header_is_no_damage(abilock, compiler, versioned, lost):
    """The loader does not read it, and the two-ends read may have guessed it."""
    path = compiler.library("libuser.so", USER, links=[versioned])
    data = bytearray(path.read_bytes())
    headers = range(struct.unpack_from("<Q", data, 0x28)[0], len(data), 64)
    at = next(at for at in headers if struct.unpack_from("<IQ", data, at + 4) == (SHT_STRTAB, SHF_ALLOC)) + 32
    struct.pack_into("<Q", data, at, struct.unpack_from("<Q", data, at)[0] - lost)
    right, found = (
        facts_of(abilock, {"libuser.so": each}, ask=["offered"])["libraries"] for each in (path, bytes(data))
    )
    assert found == right


def test_imports_are_found_without_sections_or_exports(abilock, compiler):
    source = "int given(void); __attribute__((constructor)) static void start(void) { given(); }"
    path = compiler.library("libops.so", source, flags=["-Wl,--hash-style=gnu"])
    (library,) = facts_of(abilock, {"libops.so": without_sections(path)})["libraries"]
    assert list(imports_of(library)) == ["given"]


def test_imports_that_the_package_satisfies_are_left_out(abilock, compiler, versioned):
    linked = compiler.library("liblinked.so", USER, links=[versioned])
    unlinked = compiler.library("libunlinked.so", USER)
    found = facts_of(abilock, {f"p/{path.name}": path for path in (versioned, linked, unlinked)})["by_path"]
    assert "GIVER_2" in found["p/libgiver.so.2"]["versions"]
    assert not found["p/liblinked.so"]["imports"]
    assert list(imports_of(found["p/libunlinked.so"])) == ["given"]


@pytest.mark.parametrize(
    ("target", "machine"),
    [("i386-linux-gnu", "x86"), ("aarch64-linux-gnu", "arm64"), ("powerpc64-linux-gnu", "other")],
)
def test_other_machines(abilock, compiler, target, machine):
    library = library_of(abilock, cross(compiler, target, "libuser.so", USER), ask=["offered"])
    assert (library["machine"], library["exports"], list(imports_of(library))) == (
        machine,
        ["offered"],
        ["given"],
    )


def test_modules_programs_and_stacks(abilock, compiler):
    module = library_of(abilock, compiler.extension("fast", flags=["-Wl,-z,execstack"]))
    assert (module["is_module"], module["executable_stack"], module["imports"]) == (True, True, [])
    assert library_of(abilock, compiler.build("tool.so", "int main(void) { return 0; }"))["is_program"]


@pytest.mark.parametrize(("flag", "abi"), [(0, "old"), (1, "cxx11")])
def test_string_abi_and_families(abilock, compiler, flag, abi):
    source = "#include <string>\nnamespace lib { int size(const std::string &text) { return text.size(); } }"
    path = compiler.library("liba.so", source, language="c++", flags=[f"-D_GLIBCXX_USE_CXX11_ABI={flag}"])
    library = library_of(abilock, path, ask=["lib", "size"])
    assert (library["string_abi"], library["families"]) == (abi, ["lib"])


def test_names_in_anonymous_namespaces_are_neither_exports_nor_imports(abilock, compiler):
    given, wanted = "_ZN19_GLOBAL__N__1b4ab1081fEv", "_ZN19_GLOBAL__N__1b4ab1081gEv"
    path = compiler.library("liba.so", f"void {wanted}(void); void {given}(void) {{ {wanted}(); }}")
    library = library_of(abilock, path, ask=[given])
    assert (library["exports"], library["imports"]) == ([], [])


def test_pe(abilock, compiler, tmp_path):
    definitions = tmp_path / "giver.def"
    definitions.write_text("EXPORTS\ngiven\nforwarded = other.elsewhere\n")
    giver = compiler.build(
        "Giver.dll", f'extern "C" {GIVER}', "-shared", definitions, language="c++", command=MINGW
    )
    source = 'extern "C" { int given(); __declspec(dllexport) int PyInit_user() { return given(); } }'
    user = compiler.build("user.pyd", source, "-shared", giver, language="c++", command=MINGW)
    assert library_of(abilock, giver, ask=["given", "forwarded"])["exports"] == ["given", "forwarded"]
    library = library_of(abilock, user)
    assert (library["format"], library["machine"], library["is_module"]) == ("pe", "x86_64", True)
    assert "Giver.dll" in library["needed"]
    assert imports_of(library) == {"given": ("Giver.dll", "")}
    assert not facts_of(abilock, {"user.pyd": user, "giver.DLL": giver})["by_path"]["user.pyd"]["imports"]


def test_windows_object_file(abilock, compiler):
    source = (
        "namespace c10 { __declspec(dllimport) extern int singleton; } int get() { return c10::singleton; }"
    )
    path = compiler.build("ops.o", source, "-c", language="c++", command=MINGW)
    assert not facts_of(abilock, {"ops.o": path})["libraries"]
    library = library_of(abilock, path, options=["--any-name"], ask=["_Z3getv"])
    assert (list(imports_of(library)), library["exports"]) == (["_ZN3c109singletonE"], ["_Z3getv"])


def macho_user(compiler, machine):
    def dylib(name, source, *arguments):
        naming = (
            f"-Wl,-install_name,@rpath/{name},-undefined,dynamic_lookup,-platform_version,macos,11.0,11.0"
        )
        return cross(compiler, f"{machine}-apple-macos11", name, source, naming, *arguments)

    source = """
    int given(void), maybe(void), anywhere(void);
    int offered(void) { return given() + maybe() + anywhere(); }
    """
    weak, passed = dylib("libweak.dylib", "int maybe(void) { return 0; }"), dylib("libpassed.dylib", "int x;")
    options = f"-Wl,-weak_library,{weak},-reexport_library,{passed},-rpath,@loader_path/lib"
    return dylib("libuser.dylib", source, dylib("libgiver.dylib", GIVER), options)


def test_macho(abilock, compiler):
    library = library_of(abilock, macho_user(compiler, "arm64"), ask=["offered", "given"])
    assert (library["format"], library["machine"], library["soname"]) == (
        "macho",
        "arm64",
        "@rpath/libuser.dylib",
    )
    assert sorted(library["needed"]) == ["@rpath/libgiver.dylib", "@rpath/libpassed.dylib"]
    assert (library["reexports"], library["run_paths"]) == (["@rpath/libpassed.dylib"], ["@loader_path/lib"])
    assert library["exports"] == ["offered"]
    imports = imports_of(library)
    imports.pop("dyld_stub_binder", None)
    assert imports == {"given": ("@rpath/libgiver.dylib", ""), "anywhere": ("", "")}


def test_each_slice_of_a_universal_file_is_a_library(abilock, compiler):
    slices = [macho_user(compiler, machine).read_bytes() for machine in ("x86_64", "arm64")]
    header = struct.pack(">II", 0xCAFEBABE, 2)
    for offset, data in zip((4096, 4096 + len(slices[0])), slices, strict=True):
        header += struct.pack(">5I", 0, 0, offset, len(data), 0)
    facts = facts_of(abilock, {"u.so": header.ljust(4096, b"\0") + b"".join(slices)}, ask=["offered"])
    found = [(library["machine"], library["exports"]) for library in facts["libraries"]]
    assert found == [("x86_64", ["offered"]), ("arm64", ["offered"])]


def test_text_is_skipped_and_damage_is_recorded(abilock, compiler):
    good = compiler.library("libgood.so", GIVER)
    files = {"libc.so": "INPUT(libc.so.6) /* a linker script */", "empty.so": b"", "libgood.so": good}
    found = facts_of(abilock, files | {"data/cut.so": good.read_bytes()[:5000]})["by_path"]
    assert {path: bool(library["damage"]) for path, library in found.items()} == {
        "data/cut.so": True,
        "libgood.so": False,
    }
