"""Reading libraries from zips by their two ends, and from tars and folders."""

import io
import itertools
import random
import struct
import zipfile

import pytest

from support.facts import facts_of, read
from support.packages import tar_bytes, zip_bytes

SYMBOLS = 4000
LAYOUT = """
#include <stdio.h>
int given(void);
int speak(void) {{ return puts("x") + given(); }}
__asm__(".section .rodata; .incbin \\"{before}\\"; .data; .incbin \\"{after}\\"; .text");
"""


def filler(path, size, kind):
    """Noise that hardly compresses. As records, its zeros are copied from zeros throughout."""
    generator = random.Random(size)
    if kind == "records":
        data = b"".join(
            struct.pack("<QQ", 1, 0) + bytes(48) + generator.randbytes(960) for _ in range(size // 1024)
        )
    else:
        data = generator.randbytes(size).translate(bytes(range(1, 129)) * 2)
    path.write_bytes(data)
    return path


@pytest.fixture(scope="module")
def big(compiler, tmp_path_factory):
    """Builds a library with its dynamic section `before` and `after` that many MB of filler."""
    folder = tmp_path_factory.mktemp("big")
    giver = compiler.library("libgiver.so.1", "int given(void) { return 1; }")
    (folder / "late.ld").write_text("SECTIONS { .dynstr : { *(.dynstr) } } INSERT AFTER .data;")

    def build(before, after, kind="noise", *, late_strings=False, soname=True, flags=()):
        parts = {
            name: filler(folder / f"{kind}{size}", size << 20, kind)
            for name, size in (("before", before), ("after", after))
        }
        source = LAYOUT.format(**parts) + "".join(
            f"int value_{i}_{i * 7919 % 10007} = 1;\n" for i in range(SYMBOLS)
        )
        flags = [*flags, *([f"-Wl,-T,{folder / 'late.ld'}"] if late_strings else [])]
        return compiler.library(
            "libbig.so", source, soname=soname, links=[giver], rpath="$ORIGIN/lib", flags=flags
        )

    return build


def serve_and_compare(abilock, index, path, compression=zipfile.ZIP_DEFLATED, options=(), level=None):
    """Checks a remote read against the plain file. Gives the library, and the share that was fetched."""
    data = index.files["/big.whl"] = zip_bytes({"libbig.so": path}, compression, level)
    remote = read(abilock, f"{index.origin}/big.whl", options=options).json
    plain = read(abilock, abilock.write("plain/libbig.so", path.read_bytes()).parent).json
    ((library,), (expected,)) = (result["packages"][0]["libraries"] for result in (remote, plain))
    assert expected["export_count"] > SYMBOLS
    assert library | {"is_inferred": False, "needed": sorted(library["needed"])} == expected | {
        "needed": sorted(expected["needed"])
    }
    assert (
        read(abilock, abilock.write("big.whl", data), options=options).json["packages"] == remote["packages"]
    )
    return library, remote["bytes"] / len(data)


@pytest.mark.parametrize(
    ("layout", "inferred"),
    [
        ({"before": 4, "after": 4}, True),
        ({"before": 4, "after": 4, "soname": False}, True),
        ({"before": 4, "after": 4, "late_strings": True}, True),
        ({"before": 4, "after": 4, "flags": ("-fuse-ld=lld",)}, True),
        ({"before": 8, "after": 0}, False),
        ({"before": 0, "after": 8}, False),
        ({"before": 0, "after": 8, "kind": "records", "flags": ("-s",)}, False),
    ],
)
def test_two_ends_give_what_the_whole_file_does(abilock, index, big, layout, inferred):
    library, share = serve_and_compare(abilock, index, big(**layout))
    assert library["is_inferred"] == inferred
    assert share < 0.15


def offset_of_strings(path):
    data = path.read_bytes()
    (table,) = struct.unpack_from("<Q", data, 40)
    return next(offset for kind, offset in struct.iter_unpack("<4xI16xQ32x", data[table:]) if kind == 3)


def test_an_offset_whose_last_byte_is_copied_from_far_back_is_not_guessed(abilock, index, compiler, tmp_path):
    giver = compiler.library("libgiver.so.1", "int given(void) { return 1; }")

    def build(symbols, last_byte):
        """Its data repeats the bytes of the string table's header from its flags to that byte."""
        generator, records = random.Random(1), tmp_path / f"records{last_byte}"
        start = bytes(64) + struct.pack("<QB", 2, last_byte)
        records.write_bytes(b"".join(start + generator.randbytes(960) for _ in range(4000)))
        source = LAYOUT.format(before=records, after=records)
        source += "".join(f"const int value_{i} = 1;" for i in range(symbols))
        return compiler.library("libbig.so", source, links=[giver], flags=["-s"])

    last_bytes = ((count, offset_of_strings(build(count, 0)) % 256) for count in itertools.count(SYMBOLS))
    symbols, last_byte = next(pair for pair in last_bytes if 0 < pair[1] < 64)
    serve_and_compare(abilock, index, build(symbols, last_byte), level=9)


def test_a_soname_unlike_the_file_name_is_not_taken_for_a_need(abilock, index, big):
    library, _ = serve_and_compare(abilock, index, big(4, 4, soname="libother.so.3"))
    assert (library["soname"], library["is_inferred"]) == ("libother.so.3", False)


def test_an_exact_read_infers_nothing(abilock, index, big):
    assert not serve_and_compare(abilock, index, big(4, 4), options=["--exact"])[0]["is_inferred"]


def test_a_stored_member_is_read_in_place(abilock, index, big):
    assert serve_and_compare(abilock, index, big(4, 4), zipfile.ZIP_STORED)[1] < 0.2


def test_another_compression_is_streamed(abilock, index, big):
    serve_and_compare(abilock, index, big(1, 1), zipfile.ZIP_BZIP2)


def test_a_server_without_ranges_is_asked_once(abilock, index, big):
    index.ranges = False
    serve_and_compare(abilock, index, big(4, 4))
    assert len(index.requests) == 1


def test_neighbouring_members_come_with_one_request(abilock, index, compiler):
    small = compiler.library("libsmall.so", "int given(void) { return 1; }")
    padding = {"data.bin": random.Random(1).randbytes(200_000)}
    index.files["/many.whl"] = zip_bytes({f"p/lib{i}.so": small for i in range(100)} | padding)
    result = read(abilock, f"{index.origin}/many.whl").json
    assert (len(result["packages"][0]["libraries"]), result["requests"]) == (100, 2)


@pytest.mark.parametrize("late_strings", [False, True])
def test_a_tar_is_read_forward_with_its_links(abilock, big, late_strings):
    path = big(12, 12, late_strings=late_strings)
    links = {
        "lib/libbig.so": "libbig.so.1",
        "lib/libbig.so.1": "libbig.so.1.2",
        "lib/libblas.so.3": "libopenblas.so.0",
    }
    files = {"lib/libbig.so.1.2": path, "lib/python3.12/site-packages/big/__init__.py": "import ctypes\n"}
    tar = abilock.write("big.tar.gz", tar_bytes(files, links))
    facts, plain = read(abilock, tar, path.parent, parts="lu").json["packages"]
    (library,) = facts["libraries"]
    assert library["aliases"] == ["lib/libbig.so", "lib/libbig.so.1"]
    assert library | {"path": "libbig.so", "aliases": []} == plain["libraries"][0]
    assert facts["links"] == {"lib/libblas.so.3": "lib/libopenblas.so.0"}
    assert (facts["modules"], facts["uses"]) == (["big"], {"ctypes": "eager"})


def test_links_in_a_folder(abilock, compiler):
    path = compiler.library("libgiver.so.1", "int given(void) { return 1; }")
    folder = abilock.write("tree/libgiver.so.1.2", path.read_bytes()).parent
    for name, target in {
        "libgiver.so.1": "libgiver.so.1.2",
        "liboutside.so": path,
        "libgone.so": "nowhere",
    }.items():
        (folder / name).symlink_to(target)
    found = read(abilock, folder).json["packages"][0]["libraries"]
    assert {each["path"]: each["aliases"] for each in found} == {
        "libgiver.so.1.2": ["libgiver.so.1"],
        "liboutside.so": [],
    }


def test_installed_paths_modules_and_notes(abilock, compiler):
    path = compiler.library("libgiver.so.1", "int given(void) { return 1; }")
    files = dict.fromkeys(
        ["a-1.data/platlib/pkg/_C.so", "a-1.data/data/lib/libmkl.so.2", "a.libs/libé.so", "top.abi3.so"], path
    )
    files |= {
        "pkg/version.py": "cuda = '12.1'\n",
        "pkg/deep/version.py": "x = 1\n",
        "a-1.dist-info/RECORD": "",
    }
    facts = facts_of(abilock, files, parts="ln")
    assert list(facts["by_path"]) == ["../../libmkl.so.2", "a.libs/libé.so", "pkg/_C.so", "top.abi3.so"]
    assert (facts["modules"], facts["has_python"]) == (["pkg", "top"], True)
    assert facts["notes"] == {"pkg/version.py": "cuda = '12.1'\n"}


class Unseekable(io.BytesIO):
    def seek(self, *arguments):
        raise OSError


@pytest.mark.parametrize("style", ["zip64", "descriptors", "stored descriptors", "prefix and comment"])
def test_zips_as_other_tools_write_them(abilock, compiler, monkeypatch, style):
    path = compiler.library("libgiver.so.1", "int given(void) { return 1; }")
    stream = Unseekable() if "descriptors" in style else io.BytesIO()
    if style == "zip64":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    with zipfile.ZipFile(
        stream, "w", zipfile.ZIP_STORED if "stored" in style else zipfile.ZIP_DEFLATED
    ) as archive:
        archive.comment = b"c" * 5000 * ("comment" in style)
        for name in ("a.so", "b.so"):
            archive.writestr(name, path.read_bytes())
    wheel = abilock.write("odd.whl", b"#!/bin/sh\n" * ("prefix" in style) + stream.getvalue())
    found = read(abilock, wheel, ask=["given"]).json["packages"][0]["libraries"]
    assert [library["exports"] for library in found] == [["given"]] * 2


def patch(data, at, value):
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data, entry: data[:-30], "not a zip file"),
        (lambda data, entry: patch(data, 2000, b"!!"), "cannot read `a.so`: the archive is damaged"),
        (lambda data, entry: patch(data, entry + 42, bytes(4)), "members overlap"),
        (lambda data, entry: patch(data, entry + 42, b"\xf0\xff\xff\x7f"), "directory is damaged"),
        (lambda data, entry: patch(data, entry + 24, struct.pack("<I", 99)), "size is not the one"),
    ],
)
def test_a_damaged_zip_is_an_error(abilock, compiler, spoil, message):
    path = compiler.library("libgiver.so.1", "int given(void) { return 1; }")
    data = zip_bytes({"a.so": path, "b.so": path}, zipfile.ZIP_STORED)
    assert (
        message
        in read(abilock, abilock.write("bad.whl", spoil(data, data.rindex(b"PK\1\2"))), status=2).stderr
    )


@pytest.mark.parametrize("signature", [b"\x1f\x8b\x08", b"(\xb5/\xfd", b"P*M\x18", b"\xfd7zX"])
def test_a_members_date_that_spells_a_compressors_signature_is_a_date(abilock, compiler, signature):
    path = compiler.library("libgiver.so.1", "int given(void) { return 1; }")
    data = zip_bytes({"a.so": path})
    plain = read(abilock, abilock.write("a.whl", data)).json
    assert read(abilock, abilock.write("a.whl", patch(data, 10, signature))).json == plain


def test_a_large_member_that_is_read_whole_has_its_crc_checked(abilock, compiler, tmp_path):
    noise = filler(tmp_path / "noise", 1 << 20, "noise")
    source = f'__asm__(".data; .incbin \\"{noise}\\"; .text");'
    path = compiler.extension("fast", source, call="!PyCapsule_GetPointer(self, 0)")
    data = zip_bytes({path.name: path})
    assert read(abilock, abilock.write("good.whl", data), parts="ly").json["packages"][0]["numpy"] == 0
    bad = abilock.write("bad.whl", patch(data, data.rindex(b"PK\1\2") + 16, b"none"))
    assert "CRC" in read(abilock, bad, parts="ly", status=2).stderr


def test_a_zip_that_claims_too_much_is_refused_by_name(abilock):
    data = zip_bytes({f"{i}.bin": b"" for i in range(20)})
    for at in [at for at in range(len(data)) if data.startswith(b"PK\1\2", at)]:
        data = patch(data, at + 24, b"\xf0\xff\xff\xff")
    assert "more than the limit of 32 GiB" in read(abilock, abilock.write("bomb.whl", data), status=2).stderr
