"""What libyaml, libxml2, yajl, libarchive and libsolv leave to their caller."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest

from support.conda import PYTHON, Channel, build, zstd
from support.facts import read
from support.index import Response
from support.packages import NATIVE_TAG, Package, core_metadata, wheel
from support.runner import driver

METADATA = core_metadata("a", "1", ["b"])


@pytest.fixture
def conda(abilock, index):
    """Resolves a file in which CHANNEL stands for one that has these builds."""

    def run(text, *builds, status=0):
        channel = Channel(index).add(build("python", f"{PYTHON}.1"), *(builds or [build("a", "1")]))
        abilock.write("e.yml", text.replace("CHANNEL", channel.url))
        result = abilock("resolve", "e.yml", "--json", status=status)
        return result.stderr if status else {p["name"]: p["version"] for p in result.json["conda_packages"]}

    return run


@pytest.mark.parametrize(
    "text",
    [
        "base: &b {channels: [CHANNEL], dependencies: [z]}\n<<: *b\ndependencies: [a]",
        "<<: [{dependencies: [a]}, {dependencies: [z], channels: [CHANNEL]}]",
        "---\nchannels: [CHANNEL]\ndependencies: [a, Null, NULL, ~]\n---\n",
    ],
)
def test_yaml_merges_nulls_and_empty_documents(conda, text):
    assert conda(text) == {"a": "1"}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("dependencies: [b]", "e.yml:3: this key is given twice"),
        ("---\ndependencies: [b]", "e.yml:4: a second"),
    ],
)
def test_no_part_of_a_yaml_file_is_dropped(conda, more, message):
    assert message in conda(f"channels: [CHANNEL]\ndependencies: [a]\n{more}", status=2)


@pytest.mark.parametrize("field", ["depends", "constrains"])
def test_a_build_that_rules_itself_out_is_passed_over(conda, field):
    builds = [build("a", "1"), build("a", "2", **{field: ["a <2"]})]
    assert conda("channels: [CHANNEL]\ndependencies: [a]", *builds) == {"a": "1"}
    assert "a <2" in conda("channels: [CHANNEL]\ndependencies: [a>1]", *builds, status=1)


def test_a_long_line_of_toml_numbers_is_not_deep(abilock):
    abilock.write("pyproject.toml", f"[project]\nname = 'p'\nversion = '1'\n[tool.x]\ny = {[0.5] * 3000}")
    assert abilock("resolve", "pyproject.toml", "-o", "-").pins == {}


def test_no_link_is_lost_between_the_pieces_of_a_page(abilock, index):
    """Links of every length move the cuts through each part of a tag."""
    names = [f"p{n}" for n in range(400)]
    index.add(*(wheel(name, "1") for name in names))
    link = (
        "<a title='{}' data-requires-python='&gt;=3' href=\"/files/{}-1-py3-none-any.whl\">é</a><!-- x -->\n"
    )
    index.files["/all.html"] = "".join(link.format("é" * n, name) for n, name in enumerate(names)).encode()
    result = abilock.resolve("\n".join(names), "--no-index", "--no-abi", "-f", f"{index.origin}/all.html")
    assert result.stdout.count(" @ ") == len(names)


@pytest.mark.parametrize("between", [b"</body></html>", b"\0", b"caf\xe9", b"<!DOCTYPE html>", b"< & <>"])
def test_a_page_is_read_to_its_end(abilock, index, between):
    index.add(wheel("a", "1"), wheel("a", "2"))
    old, new = (f"<a href='/files/a-{version}-py3-none-any.whl'>a</a>".encode() for version in (1, 2))
    page = Response(200, b"<html><body>" + old + between + new, {"Content-Type": "text/html"})
    index.fault = lambda request: page if request.path == "/simple/a/" else None
    assert abilock.resolve("a").pins == {"a": "2"}


def test_json_output_is_strictly_utf8(abilock, index, compiler):
    surrogate, overlong = "\udced\udca0\udc80", "\udcc0\udc80"
    odd = compiler.library("libodd.so", "", soname=f"libé{surrogate}{overlong}.so")
    library = compiler.library("liba.so", "", links=[odd])
    index.add(wheel("a", "1", files={"a/liba.so": library}, tag=NATIVE_TAG))
    assert "libé?????.so" in json.dumps(abilock.resolve("a", "--json").json, ensure_ascii=False)


def plain_tar(top="a-1", **options):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", **options) as archive:
        entry = tarfile.TarInfo(f"{top}/PKG-INFO")
        entry.size = len(METADATA)
        archive.addfile(entry, io.BytesIO(METADATA))
    return stream.getvalue()


class Pipe(io.BytesIO):
    def seek(self, *arguments):
        raise OSError


def piped_zip():
    """Each size comes after its data."""
    stream = Pipe()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {
            "a/": b"",
            "empty": b"",
            "big": bytes(1 << 16),
            "PKG-INFO": METADATA,
            "z": b"z",
        }.items():
            archive.writestr(f"a-1/{name}", data)
    return stream.getvalue()


ARCHIVES = {
    "plain": plain_tar,
    "gzip in parts": lambda: gzip.compress(plain_tar()[:100]) + gzip.compress(plain_tar()[100:]),
    "bzip2": lambda: bz2.compress(plain_tar()),
    "xz": lambda: lzma.compress(plain_tar()),
    "zstd": lambda: zstd(plain_tar()),
    "pzstd": lambda: b"\x50\x2a\x4d\x18\4\0\0\0\0\0\0\0" + zstd(plain_tar()),
    "pax name": lambda: plain_tar("é" * 100),
    "latin-1 name": lambda: plain_tar("é", format=tarfile.GNU_FORMAT, encoding="latin-1"),
    "piped zip": piped_zip,
}


@pytest.mark.parametrize("make", ARCHIVES.values(), ids=ARCHIVES)
def test_archives_need_no_program_and_no_locale(abilock, make):
    path = Package("a", "1", "a-1.tar.gz", make(), METADATA).write(abilock.folder)
    found = abilock.run(driver("sdist"), path.as_uri(), env={"PATH": "/nowhere", "LC_ALL": "C"})
    assert found.json["requires"] == ["b"]


def test_a_sparse_library_is_read_with_its_holes(abilock, compiler):
    library = abilock.write(
        "liba.so", compiler.library("liba.so", "char hole[1 << 20] = { 1 };").read_bytes()
    )
    abilock.run("truncate", "-s", "+1M", library)
    abilock.run("tar", "--sparse", "--hole-detection=raw", "-cf", "a.tar", "liba.so")
    assert (abilock.folder / "a.tar").stat().st_size < 1 << 20
    (found,) = read(abilock, "a.tar").json["packages"][0]["libraries"]
    assert found["soname"] == "liba.so"
