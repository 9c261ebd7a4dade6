"""Input past each limit is refused by name, under caps on memory and processor time."""

import dataclasses
import gzip
import hashlib
import json
import os
import tarfile

import pytest

from support.conda import PYTHON, SUBDIR, Channel, build, environment, tensorlib, tensorlib_extension
from support.index import JSON_TYPE, Response
from support.oversized import (
    GIB,
    MIB,
    elf,
    macho,
    pe,
    sealed,
    tar_header,
    write_sparse,
    zip_end,
    zip_row,
    zstd_runs,
)
from support.packages import NATIVE_TAG, Package, sdist, wheel
from support.runner import PROGRAM

CPU_SECONDS = 20
WAIT_SECONDS = 120
DT_DEBUG, DT_RUNPATH = 21, 29
slow = pytest.mark.skipif("ABILOCK_SLOW" not in os.environ, reason="set ABILOCK_SLOW to run it")


@pytest.fixture
def capped(abilock):
    """Gives all that a run printed. A sanitizer needs the address space, and more time."""
    is_sanitized = "ASAN_OPTIONS" in abilock.env

    def run(*arguments, status=2, memory=GIB, **options):
        caps = f"-t {CPU_SECONDS * 3}" if is_sanitized else f"-t {CPU_SECONDS} && ulimit -d {memory >> 10}"
        command = ["sh", "-c", f'ulimit {caps} && exec "$@"', "sh", PROGRAM, *arguments]
        result = abilock.run(*command, status=status, timeout=WAIT_SECONDS, **options)
        return result.stdout + result.stderr

    return run


@pytest.fixture
def resolve(abilock, capped):
    def run(*options, text="a", name="r.in", **more):
        return capped("resolve", abilock.write(name, text), "-o", "-", *options, **more)

    return run


def table(**rows):
    """Each row is a function that makes the input, and what the refusal must say."""
    return pytest.mark.parametrize(("make", "message"), rows.values(), ids=rows)


def nested(opening, middle, closing, count=100_000):
    return opening * count + middle + closing * count


def deep_marker():
    return "b; " + nested("(", "os_name == 'x'", ")")


@pytest.mark.parametrize(
    "command",
    [
        "resolve huge",
        "resolve r.in -c huge",
        "resolve r.in --rules huge",
        "resolve r.in -o huge",
        "resolve huge.yml",
        "resolve pyproject.toml",
        "resolve /dev/zero -o -",
        "explain huge",
    ],
)
def test_text_files(abilock, capped, command):
    abilock.write("r.in", "")
    for name in ("huge", "huge.yml", "pyproject.toml"):
        write_sparse(abilock.folder / name, b"", 100 * GIB)
    assert "limit of 64 MiB" in capped(*command.split())


@pytest.mark.parametrize("variable", ["PIP_CONFIG_FILE", "CONDARC"])
def test_configuration_files(abilock, resolve, variable):
    env = {variable: write_sparse(abilock.folder / "huge", b"", 100 * GIB)}
    assert "limit of 64 MiB" in resolve(text="dependencies: [a]", name="e.yml", env=env)


def test_pip_settings(abilock, resolve):
    settings = abilock.write("pip.conf", "[global]\n" + "".join(f"a{i} = b\n" for i in range(100_000)))
    assert "limit of 4096" in resolve(env={"PIP_CONFIG_FILE": settings})


@table(
    version=(lambda: {"0": "a==" + "1." * 500_000 + "1"}, "limit of 200"),
    marker=(lambda: {"0": deep_marker()}, "limit of 64"),
    cycle=(lambda: {"0": "-r 1", "1": "-r ./0"}, "includes itself"),
    depth=(lambda: {f"{i}": f"-r {i + 1}" for i in range(40)}, "limit of 32"),
    count=(lambda: {f"{i}": f"-r {i + 1}\n" * 9 * (i < 20) for i in range(21)}, "limit of 4096"),
    total=(lambda: {"0": "-r 1\n" * 4000, "1": "#" * MIB}, "limit of 64 MiB"),
)
def test_requirements(abilock, resolve, make, message):
    abilock.write_all(".", make())
    assert message in resolve(text="-r 0")


def extras(count, needs):
    lines = [f"x{i} = {json.dumps(needs(f'p[x{i + 1}]'))}\n" for i in range(count)]
    return "dependencies = ['p[x0]']\n[project.optional-dependencies]\n" + "".join(lines)


def groups(count):
    return "[dependency-groups]\n" + "".join(f"g{i} = [{{include-group='g{i + 1}'}}]\n" for i in range(count))


@table(
    extras_depth=(lambda: extras(100, lambda next: [next]), "limit of 64"),
    extras_steps=(lambda: extras(40, lambda next: [f"{next}; os_name != 'a'"] * 2), "limit of 100000"),
    groups_depth=(lambda: groups(100), "limit of 64"),
    dotted_key=(lambda: "a" + ".a" * 100_000 + " = 1", "limit of 64"),
    dotted_twice=(lambda: f"[{'a.' * 60}a]\n{'a.' * 60}a = 1", "limit of 64"),
    dotted_inline=(lambda: nested("a." * 60 + "a = {\n", "", "}", 30), "limit of 64"),
    tables=(lambda: "".join(f"a{i}.b.c = 1\n" for i in range(200_000)), "limit of 100000"),
    table_arrays=(lambda: "".join(f"[[a{i}]]\n" for i in range(200_000)), "limit of 100000"),
    arrays=(lambda: "a = " + nested("[", "", "]"), "depth of 32"),
    values=(lambda: "a = [" + "0," * 8_000_000 + "]", "limit of 1000000"),
)
def test_projects(resolve, make, message):
    text = "[project]\nname = 'p'\nversion = '1'\n" + make()
    options = ["--group", "g0"] * ("g0" in text[:100])
    assert message in resolve(*options, text=text, name="pyproject.toml")


def aliases(count, width, first="a"):
    """Each one names the one before it `width` times."""
    lines = [f"n0: &n0 {first}"]
    for i in range(count):
        lines.append(f"n{i + 1}: &n{i + 1} {{{', '.join(f'{key}: *n{i}' for key in width)}}}")
    return "\n".join([*lines, f"dependencies: [*n{count}]"])


BOTH = ["sel(linux)", "sel(unix)"]


@table(
    flow_depth=(lambda: "dependencies: " + nested("[", "", "]"), "limit of 64"),
    block_depth=(lambda: "dependencies:\n" + "- " * 100_000, "limit of 64"),
    values=(lambda: "dependencies: [" + "a," * 8_000_000 + "]", "limit of 1000000"),
    alias_depth=(lambda: aliases(100_000, BOTH[:1]), "limit of 64"),
    alias_values=(lambda: aliases(50, BOTH), "limit of 1000000"),
    alias_bytes=(lambda: aliases(14, BOTH, "a" * MIB), "limit of 64 MiB"),
    spec_length=(lambda: f"dependencies: ['a {'1|' * 100_000}1']", "limit of 4096"),
    spec_depth=(lambda: f"dependencies: ['a {nested('(', '1', ')', 1000)}']", "limit of 16"),
)
def test_environment_files(index, resolve, make, message):
    assert message in resolve(text=f"channels: [{Channel(index).url}]\n{make()}", name="e.yml")


def test_a_plan(abilock, capped):
    plan = abilock.write("plan.json", "[" + "0," * 8_000_000 + "0]")
    assert "limit of 1000000" in capped("transaction", plan)


def inflating(size):
    return {"body": zstd_runs((b" ", size)), "headers": {"Content-Encoding": "zstd"}}


def claiming(size):
    return {"body": bytes(MIB), "headers": {"Content-Length": size}}


def as_json(text):
    return {"body": text.encode(), "headers": {"Content-Type": JSON_TYPE}}


def as_html(text):
    return {"body": text.encode(), "headers": {"Content-Type": "text/html"}}


PAGE = "/simple/a/"


@table(
    page=(lambda: (PAGE, inflating(10 * GIB)), "limit of 256 MiB"),
    page_claim=(lambda: (PAGE, claiming(257 * MIB)), "limit of 256 MiB"),
    json_depth=(lambda: (PAGE, as_json("[" * 1_000_000)), "limit of 64"),
    json_value=(lambda: (PAGE, as_json(f'["{"a" * 17 * MIB}"]')), "limit of 16 MiB"),
    redirects=(lambda: (PAGE, {"status": 307, "headers": {"Location": PAGE}}), "limit of 10"),
    metadata=(lambda: (".metadata", inflating(10 * GIB)), "limit of 32 MiB"),
    download=(lambda: (".whl", claiming(17 * GIB)), "limit of 16384 MiB"),
    included=(lambda: ("/more.txt", inflating(10 * GIB)), "limit of 64 MiB"),
    catalog=(lambda: ("/catalog", claiming(257 * MIB)), "limit of 256 MiB"),
)
def test_responses(index, resolve, make, message):
    ending, fields = make()
    index.add(wheel("a", "1", files={"a.so": elf()}, tag=NATIVE_TAG))
    index.files |= {"/more.txt": b"a"}
    index.fault = lambda request: Response(**fields) if request.path.endswith(ending) else None
    options = ["--catalog", f"{index.origin}/catalog"] * (ending == "/catalog")
    assert message in resolve(*options, text=f"-r {index.origin}/more.txt")


def test_a_long_base_address_costs_little_more_memory_than_the_limit(index, resolve):
    page = f"<base href=/{'a' * 50_000}/>" + "<a href=b></a>" * 99_999
    index.fault = lambda _: Response(**as_html(page))
    assert "limit of 256 MiB" in resolve(memory=512 * MIB)


def test_html_that_is_slow_to_read(index, resolve):
    """Later releases of libxml2 get through it in time."""
    index.fault = lambda _: Response(**as_html(f"<a {' '.join(f'a{i}' for i in range(1_000_000))}>"))
    said = resolve()
    assert "limit of 3 seconds" in said or "not a package page" in said


def test_a_local_page(abilock, resolve):
    page = write_sparse(abilock.folder / "index.html", b"", 100 * GIB)
    assert "limit of 256 MiB" in resolve("--find-links", page)


def test_a_local_catalog(abilock, index, resolve):
    index.add(wheel("a", "1", files={"a.so": elf()}, tag=NATIVE_TAG))
    catalog = write_sparse(abilock.folder / "catalog", b"abilock catalog\n", 100 * GIB)
    assert "limit of 256 MiB" in resolve("--catalog", catalog)


def test_a_part_of_a_catalog(abilock, index, resolve):
    package = wheel("a", "1", files={"a.so": elf()}, tag=NATIVE_TAG)
    index.add(package)
    abilock("catalog", "build", "-o", "catalog", package.write(abilock.folder))
    start = (abilock.folder / "catalog").read_bytes()[: len("abilock catalog\n") + 2]
    frame = b"\x28\xb5\x2f\xfd\xe0" + (100 * GIB).to_bytes(8, "little")
    body = b"\x24" + bytes.fromhex(package.sha256) + bytes(4) + bytes([1, 1, len(frame)]) + frame + bytes(2)
    abilock.write("catalog", start + sealed(body))
    assert "limit of 64 MiB" in resolve("--catalog", "catalog")


def test_metadata_in_a_wheel(index, resolve):
    index.pep658 = False
    index.add(wheel("a", "1", headers=["Summary: " + "x" * (33 * MIB)]))
    assert "limit of 32 MiB" in resolve()


@table(
    lines=(lambda: [f"b{i}" for i in range(200_000)], "limit of 20000"),
    extras=(lambda: [f"b[{','.join(f'x{i}' for i in range(200_000))}]"], "limit of 20000"),
)
def test_requirements_of_a_package(index, resolve, make, message):
    index.add(wheel("a", "1", make()))
    assert message in resolve()


def test_a_release_with_a_marker_past_the_limit_is_unusable(index, resolve):
    index.add(wheel("a", "1", [deep_marker()]))
    assert "limit of 64" in resolve(status=1)


def rows(count, size=0):
    directory = zip_row(size) * count
    return b"\0" + directory, 0, zip_end(len(directory))


@table(
    directory=(lambda: (b"\0", GIB, zip_end(GIB)), "limit of 64 MiB"),
    members=(lambda: rows(500_001), "limit of 500000"),
    inflated=(lambda: rows(11, 3 * GIB), "limit of 32 GiB"),
)
def test_wheels(abilock, resolve, make, message):
    write_sparse(abilock.folder / "a-1-py3-none-any.whl", *make())
    assert message in resolve(text="./a-1-py3-none-any.whl")


def long_names(count):
    header = tar_header("long", 512_000, tarfile.GNUTYPE_LONGNAME)
    return zstd_runs(header, (b"a", 512_000), tar_header("a")) * count


def many_members():
    return gzip.compress(tar_header("a") * 1000) * 501


def late_claim(limit):
    """Only its first entry's header takes it past the limit."""
    return long_names(1) + zstd_runs(tar_header("b", limit - 100_000))


def spaces(name, size):
    return zstd_runs(tar_header(name, size), (b" ", size))


@table(
    members=(many_members, "limit of 500000"),
    paths=(lambda: long_names(200), "limit of 64 MiB"),
    depth=(lambda: tar_header("a/" * 2000 + "b"), "limit of 100"),
    unpacked=(lambda: tar_header("a", 9 * GIB), "limit of 8 GiB"),
    headers=(lambda: late_claim(8 * GIB), "limit of 8 GiB"),
    script=(lambda: spaces("a-1/setup.py", 65 * MIB), "limit of 64 MiB"),
    metadata=(lambda: spaces("a-1/PKG-INFO", 33 * MIB), "limit of 32 MiB"),
    descriptions=(lambda: spaces("a-1/setup.py", 30 * MIB) * 1000, "limit of 64 MiB"),
    toml=(
        lambda: sdist("a", "1", files={"pyproject.toml": nested("a." * 2000 + "a={\n", "", "}", 30)}).data,
        "limit of 64",
    ),
    stacked=(lambda: zstd_runs(zstd_runs()[:6] + zstd_runs((b"\0", 9 * GIB))[6:-3] * 9), "damaged"),
)
def test_source_archives(index, resolve, make, message):
    index.add(Package("a", "1", "a-1.tar.gz", make(), b""))
    assert message in resolve()


@table(
    members=(many_members, "limit of 500000"),
    paths=(lambda: long_names(200), "limit of 64 MiB"),
    unpacked=(lambda: tar_header("a", 33 * GIB), "limit of 32 GiB"),
    headers=(lambda: late_claim(32 * GIB), "limit of 32 GiB"),
)
def test_conda_packages(index, compiler, resolve, make, message):
    package, library = tensorlib(compiler, "2.0", has_resize=True, ending=".tar.bz2")
    data = make()
    library.record |= {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
    channel = Channel(index).add(build("python", f"{PYTHON}.1"), build("pip", "26.0", ["python"]))
    channel.add(package, dataclasses.replace(library, data=data))
    index.add(tensorlib_extension(compiler))
    assert message in resolve(text=environment([channel.url], ["pytorch"], ["fastconv"]), name="e.yml")


@table(
    claim=(lambda: claiming(5 * GIB), "limit of 4096 MiB"),
    value=(lambda: {"body": zstd_runs(b'{"', (b"a", 5 * GIB))}, "limit of 16 MiB"),
    depth=(lambda: {"body": zstd_runs((b"[", 5 * GIB))}, "limit of 64"),
)
def test_repodata(index, resolve, make, message):
    response, channel = Response(**make()), Channel(index)
    index.fault = lambda request: response if f"/{SUBDIR}/repodata" in request.path else None
    assert message in resolve(text=environment([channel.url], ["a"]), name="e.yml")


@slow
def test_repodata_that_unpacks_to_too_much(index, resolve):
    response = Response(body=zstd_runs(b'{"x": [', *[(b" ", MIB), b"0,"] * 5000))
    channel = Channel(index)
    index.fault = lambda request: response if f"/{SUBDIR}/repodata" in request.path else None
    assert "limit of 4096 MiB" in resolve(text=environment([channel.url], ["a"]), name="e.yml")


def test_a_build_with_a_version_past_the_limit_is_left_out(index, resolve):
    channel = Channel(index).add(build("a", "1"), build("a", "2" + ".0" * 128))
    lock = resolve(text=environment([channel.url], ["a"]), name="e.yml", status=0)
    assert "/a-1-" in lock
    assert "/a-2" not in lock


@slow
def test_a_source_tree(abilock, capped):
    for folder in range(501):
        first = abilock.write(f"tree/p/d{folder}/m.py", "")
        for module in range(1000):
            os.link(first, f"{first.parent}/m{module}.py")
    assert "limit of 500000" in capped("check", "tree/")


def one_name(count, section, size=MIB - 1):
    """The symbols are ever shorter ends of one name."""
    return elf([(1 + i, section) for i in range(count)], b"\0" + (b"a_" * size)[:size] + b"\0"), 0


@table(
    symbols=(lambda: (elf(count=4_000_001, hole=GIB), GIB), "limit of 4000000"),
    exported=(lambda: one_name(100_000, section=1), "limit of 1024 MiB"),
    imported=(lambda: one_name(100_000, section=0), "limit of 48 MiB"),
)
def test_binaries(abilock, capped, make, message):
    assert message in capped("check", write_sparse(abilock.folder / "liba.so", *make()))


def test_a_table_that_must_be_inflated_whole(index, resolve):
    library = macho(commands_size=65 * MIB) + bytes(65 * MIB)
    index.add(wheel("a", "1", files={"a.so": library}, tag=NATIVE_TAG))
    assert "limit of 64 MiB" in resolve()


@table(
    name=(lambda: one_name(1, section=1, size=2 * MIB), "limit of 1 MiB"),
    links=(lambda: (elf(needed=5000), 0), "limit of 4096"),
    run_paths=(
        lambda: (elf(strings=b"\0" + b"a:" * 5000 + b"\0", needed=1, tag=DT_RUNPATH), 0),
        "limit of 4096",
    ),
    entries=(lambda: (elf(needed=9000, tag=DT_DEBUG), 0), "limit of 8192"),
    sections=(lambda: (pe(sections=1000), 0), "limit of 256"),
)
def test_binaries_that_count_as_damaged(abilock, capped, make, message):
    assert message in capped("check", write_sparse(abilock.folder / "liba.so", *make()), status=1)
