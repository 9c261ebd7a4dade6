"""pip's requirements format, as input/ reads it."""

import codecs

import pytest

from support.conda import PYTHON, Channel, build, environment
from support.runner import driver

A, B = "a" * 64, "b" * 64


@pytest.fixture
def read(abilock):
    def read(content, name="r.txt", **options):
        abilock.write(name, content)
        result = abilock.run(driver("inputs"), "read", name, **options)
        return result.stderr if result.status else result.json

    return read


def texts(wishes):
    return [wish["text"] for wish in wishes]


CLEAN = "# café\nNumPy >= 1.20 , <2\n\nrequests[Socks , security]==2.31.0 \\\n    --hash=sha256:" + A + "\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", " \t\n").encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        CLEAN.replace("\\\n", "\\  # why\n").encode(),
        CLEAN.replace("<2", "<2  # see C:\\notes\\").encode(),
        CLEAN.replace("café", "video encoding: ffmpeg").encode(),
        CLEAN.replace(A, A.upper()).replace("=sha", " sha").encode(),
    ],
)
def test_files_as_people_save_them(read, content):
    wishes = read(content)["requirements"]
    assert [(wish["text"], wish["line"], [*map(str.lower, wish["hashes"])]) for wish in wishes] == [
        ("numpy>=1.20,<2", 2, []),
        ("requests[socks,security]==2.31.0", 4, [f"sha256:{A}"]),
    ]


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "iso8859_15"])
def test_a_coding_line_names_the_encoding(read, encoding):
    assert (
        read(f"# -*- coding: {encoding} -*-\n./café\n".encode(encoding))["requirements"][0]["path"] == "café"
    )


def test_utf16_without_a_mark_is_named(read):
    assert "r.txt: this is not text, or is UTF-16 without" in read(CLEAN.encode("utf-16-le"), status=2)


@pytest.mark.parametrize(
    ("line", "text", "url", "marker"),
    [
        ("a; os_name == 'x -y'", "a", "", "os_name == 'x -y'"),
        ("a (>=1.0.*)", "a>=1.0", "", ""),
        (".", "", "{}", ""),
        (".[Dev,x]", "[dev,x]", "{}", ""),
        ("libs/my lib[x] ; os_name=='posix'", "[x]", "{}/libs/my%20lib", "os_name=='posix'"),
        ("A_b-1.0+cpu-py3-none-any.whl[x]", "a-b[x]", "{}/A_b-1.0+cpu-py3-none-any.whl", ""),
        ("a-1.0.tar.gz", "", "{}/a-1.0.tar.gz", ""),
        ("a @ ./lib;os_name=='nt'", "a", "{}/lib", "os_name=='nt'"),
        ("a@file:lib#subdirectory=x", "a", "{}/lib#subdirectory=x", ""),
        ("a @ file:///${PROJECT_ROOT}/lib", "a", "{}/lib", ""),
        ("file:.#egg=a", "a", "{}#egg=a", ""),
        (
            "https://example.com/a-1%2Bx-py3-none-any.whl",
            "a",
            "https://example.com/a-1%2Bx-py3-none-any.whl",
            "",
        ),
        ("https://example.com/a;b.zip; os_name=='nt'", "", "https://example.com/a;b.zip", "os_name=='nt'"),
        ("a[x] @ git+ssh://git@example.com/a@v1", "a[x]", "git+ssh://git@example.com/a@v1", ""),
        ("git+https://example.com/a#egg=A-1.0", "a", "git+https://example.com/a#egg=A-1.0", ""),
        ("git+https://example.com/a#egg=a[x]", "a[x]", "git+https://example.com/a#egg=a[x]", ""),
        ("-e .", "", "{}", ""),
        ("-e lib", "", "{}/lib", ""),
        ("-e.'[x]'", "[x]", "{}", ""),
        ('--editable="my lib[x]" --config-settings a=b', "[x]", "{}/my%20lib", ""),
        ("-e ./lib ; os_name == 'nt'", "", "{}/lib", "os_name == 'nt'"),
        ("-e a @ git+https://example.com/a", "a", "git+https://example.com/a", ""),
    ],
)
def test_requirement_lines(abilock, read, line, text, url, marker):
    (wish,) = read(line)["requirements"]
    assert (wish["text"], wish["url"], wish["marker"]) == (text, url.format(abilock.folder.as_uri()), marker)
    assert wish["editable"] == line.startswith("-")


def test_option_lines(abilock, read):
    abilock.write("sub/wheels/x", "")
    found = read(
        "-i https://example.com/old\n--index=https://example.com/simple --pre\n"
        "--extra-index-url 'https://example.org/a'\n-f wheels -f other\n--trusted-host Example.com:8080\n"
        "--only-binary :all:\n--no-binary b\n--require-hashes\n--prefer-binary\n",
        "sub/r.txt",
    )
    assert found["index_url"] == "https://example.com/simple"
    assert found["extra_index_urls"] == ["https://example.org/a"]
    assert found["find_links"] == [(abilock.folder / name).as_uri() for name in ("sub/wheels", "other")]
    assert found["trusted_hosts"] == ["example.com:8080"]
    assert (found["pre"], found["only_binary"], found["no_binary"]) == (True, ["a", "c"], ["b"])


@pytest.mark.parametrize(
    ("weaker", "stronger", "only_binary", "no_binary"),
    [
        (":all:", "--no-binary a", ["b", "c"], ["a"]),
        (":all:", "--only-binary :none:,b", ["b"], []),
        ("a,b", "--no-binary :all: --only-binary c", ["c"], ["a", "b"]),
        ("a", "--only-binary b", ["a", "b"], []),
    ],
)
def test_the_latest_word_on_binaries_wins(read, weaker, stronger, only_binary, no_binary):
    found = read(stronger, env={"PIP_ONLY_BINARY": weaker})
    assert (found["only_binary"], found["no_binary"]) == (only_binary, no_binary)


def test_includes_are_relative_to_their_file(abilock, read):
    abilock.write("sub/base file.txt", "b\n-c ../limits.txt\n")
    abilock.write("limits.txt", "b<2\n-e .\n-rmore.txt\n")
    abilock.write("more.txt", "c<3\n")
    found = read("a\n-r sub/base file.txt\n--requirement='more.txt'\n")
    assert [(w["text"], w["file"]) for w in found["requirements"]] == [
        ("a", "r.txt"),
        ("b", "sub/base file.txt"),
        ("c<3", "more.txt"),
    ]
    assert [(w["text"], w["file"]) for w in found["constraints"]] == [
        ("b<2", "limits.txt"),
        ("c<3", "more.txt"),
    ]


def test_includes_have_limits(abilock, read):
    abilock.write("b.txt", "\n-r ./r.txt\n")
    assert read("-r b.txt", status=2).startswith("b.txt:2: `r.txt` includes itself")
    for n in range(40):
        abilock.write(f"deep{n}", f"-r deep{n + 1}")
        abilock.write(f"wide{n}", f"-r wide{n + 1}\n" * 2 * (n < 30))
    assert "deeper than the limit of 32" in read("-r deep0", status=2)
    assert "than the limit of 4096" in read("-r wide0", status=2)


def test_variables_expand_and_are_kept_for_the_lock(read):
    found = read(
        "a==${V}\nb @ https://me:${TOKEN}@example.com/b.zip\nc @ https://me:typed@example.com/${V}/c.zip\n",
        env={"V": "1.5", "TOKEN": "hunter2"},
    )["requirements"]
    assert texts(found) == ["a==1.5", "b", "c"]
    assert found[1]["url"] == "https://me:hunter2@example.com/b.zip"
    assert [wish["written_url"] for wish in found[1:]] == [
        "https://me:${TOKEN}@example.com/b.zip",
        "https://example.com/${V}/c.zip",
    ]


@pytest.mark.parametrize(
    ("content", "number", "message", "shown", "column"),
    [
        ("a\ntorch=1.7\n", 2, "write `==`", "torch=1.7", 5),
        ("a==1.x\n", 1, "`1.x` is not a valid version", "a==1.x", 3),
        ("a[b\n", 1, "expected `,` or `]`", "a[b", 3),
        ("a ; python > '3'\n", 1, "marker name", "a ; python > '3'", 4),
        (f"a \\\n --hash=sha256:{B} \\\n --hash=sha256:1\n", 3, "64 hexadecimal", " --hash=sha256:1", 8),
        ("--nonsense=1\n", 1, "`--nonsense` is not an option", "--nonsense=1", 0),
        ("a -i https://example.com\n", 1, "a line of its own", "a -i https://example.com", 2),
        ("-r\n", 1, "needs a value", "-r", 0),
        ("-r absent.txt\n", 1, "cannot read `absent.txt`", "-r absent.txt", 3),
        ("a\u200b==1\n", 1, "outside ASCII", "a\u200b==1", 1),
        ("a==${UNSET}\n", 1, "is not set", "a==${UNSET}", 3),
        ("a==${V} ; x\n", 1, "marker name", "a==${V} ; x", 10),
        ("hg+https://example.com/a\n", 1, "not supported", "hg+https://example.com/a", 0),
        ("-e https://example.com/a.zip\n", 1, "editable", "-e https://example.com/a.zip", 3),
    ],
)
def test_errors_point_at_the_fault(read, content, number, message, shown, column):
    first, line, caret = read(content, status=2, env={"V": "1.2.3.4.5.6"}).splitlines()
    assert first.startswith(f"r.txt:{number}: ")
    assert message in first
    assert (line[2:], caret[2:]) == (shown, " " * column + "^")


@pytest.mark.parametrize(
    "line",
    [
        "a==${SECRET}",
        "a==${SPACED}",
        "a[${SECRET}!]",
        "--${SECRET}",
        "--only-binary ${SECRET}!",
        "-r ${SECRET}/absent.txt",
        "-r https://me:hunter2@example.com/r.txt",
        "${SECRET}://example.com/a",
        "a @ https://me:hunter2@example.com/a.zip ; nonsense",
        "a @ https://hunter2@example.com/a.zip?key=hunter2 ; nonsense",
        "a==https://me:hunter2@example.com/",
        "-i https://me:hunter2/x@example.com/simple",
        "-i https://me:hunter2#x@example.com/simple",
        "-i https:/me:hunter2@example.com/simple",
        "-i me:hunter2@example.com/simple",
        "https://example.com/${SECRET}.whl",
    ],
)
def test_errors_show_no_secret(read, line):
    message = read(line, status=2, env={"SECRET": "hunter2", "SPACED": "hunter2 hunter2"})
    assert message.startswith("r.txt:1: ")
    assert "hunter2" not in message


def test_paths_in_a_pip_section_count_from_the_environment_file(abilock, index):
    channel = Channel(index).add(build("python", f"{PYTHON}.1"), build("pip", "26"))
    lines = ["-e a", "libs/b", "c @ file:c", "-r sub/more.txt", "-e ./e"]
    abilock.write("ci/env.yml", environment([channel.url], ["python"], lines))
    abilock.write("ci/sub/more.txt", "./d")
    folders = ["a", "libs/b", "c", "d", "e"]
    for folder in folders:
        abilock.write(f"ci/{folder}/pyproject.toml", f"[project]\nname = '{folder[-1]}'\nversion = '1'\n")
    abilock("resolve", "ci/env.yml", "--format", "explicit")
    assert all(f"./ci/{folder}\n" in abilock.read("ci/env.pip.txt") for folder in folders)
