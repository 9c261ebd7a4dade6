"""Kinds of index, several at once, and the cache's freshness."""

import json
import os
import time

import pytest

from support.index import JSON_TYPE, Response
from support.packages import sdist, wheel
from support.runner import TOOLS


@pytest.mark.parametrize("page", ["json", "html"])
@pytest.mark.parametrize(
    ("pep658", "ranges", "hashes"),
    [(True, True, "sha256"), (False, True, "sha256"), (False, False, None), (True, True, None)],
)
def test_every_kind_of_index_gives_the_same_lock(abilock, index, page, pep658, ranges, hashes):
    index.formats, index.pep658, index.ranges, index.hashes = (page,), pep658, ranges, hashes
    lib = wheel("lib", "1+local")
    index.add(wheel("app", "1", ["lib"]), wheel("app", "2", requires_python=">=3.99"), lib)
    result = abilock.resolve("app")
    assert result.pins == {"app": "1", "lib": "1+local"}
    assert lib.sha256 in result.stdout
    assert any(path.endswith(".metadata") for path in index.paths()) == pep658


def test_exclude_newer(abilock, index):
    index.add(wheel("a", "1"), uploaded="2024-06-30T23:59:00Z").add(
        wheel("a", "2"), uploaded="2024-07-01T00:01:00Z"
    )
    assert abilock.resolve("a", "--exclude-newer", "2024-06-30").pins == {"a": "1"}
    assert abilock.resolve("a", "--exclude-newer", "2024-06-30T20:02:00-04:00").pins == {"a": "2"}
    assert "neither a date" in abilock.resolve("a", "--exclude-newer", "June", status=2).stderr


@pytest.mark.parametrize(
    ("cutoff", "version"), [("2024-06-30", "1"), ("2024-07-01", "2"), ("P7D", "2"), ("P0D", "3")]
)
def test_pips_own_cutoff(abilock, index, cutoff, version):
    yesterday = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 86400))
    index.add(wheel("a", "1")).add(wheel("a", "2"), uploaded="2024-06-30T12:00:00Z")
    index.add(wheel("a", "3"), uploaded=yesterday)
    abilock.env |= {"PIP_UPLOADED_PRIOR_TO": cutoff, "TZ": "UTC"}
    assert abilock.resolve("a").pins == {"a": version}
    assert abilock.resolve("a", "--exclude-newer", "2999-01-01").pins == {"a": "3"}


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha512"])
def test_an_address_is_held_to_any_hash_that_it_has(abilock, index, algorithm):
    package = wheel("a", "1")
    line = f"a @ {index.add(package).file_url(package)}#{algorithm}="
    right, wrong = package.digest(algorithm), wheel("a", "2").digest(algorithm)
    for offline in ([], ["--offline"]):
        assert package.sha256 in abilock.resolve(line + right, *offline).stdout
    assert f"not the expected {wrong}" in abilock.resolve(line + wrong, status=2).stderr
    abilock.resolve(line + wrong, "--offline", status=2)


@pytest.mark.parametrize("page", ["json", "html"])
@pytest.mark.parametrize("algorithm", ["md5", "sha512"])
def test_a_file_is_held_to_the_only_hash_that_its_index_gives(abilock, index, page, algorithm):
    package, path = wheel("a", "1"), "/files/a-1-py3-none-any.whl"
    index.add(package).formats, index.hashes = (page,), algorithm
    index.files[path] = wheel("a", "1", files={"a.py": "other"}).data
    assert f"not the expected {package.digest(algorithm)}" in abilock.resolve("a", status=2).stderr
    index.files[path] = package.data
    for offline in ([], ["--offline"]):
        assert package.sha256 in abilock.resolve("a", *offline).stdout


def test_the_first_index_hides_later_ones_and_says_so(abilock, index, make_index):
    private = make_index().add(wheel("a", "1"))
    index.add(wheel("a", "2"))
    extra = ["--extra-index-url", private.url]
    assert f"a @ {private.origin}/files/a-1-" in abilock.resolve("a", *extra).stdout
    assert "unsafe-best-match" in abilock.resolve("a==2", *extra, status=1).stderr
    assert not index.requests
    assert abilock.resolve("a", *extra, "--index-strategy", "unsafe-best-match").pins == {"a": "2"}
    assert "/a-1-" in abilock.resolve("a", *extra, "--index-strategy", "unsafe-first-match").stdout
    assert abilock.resolve("a>1", *extra, "--index-strategy", "unsafe-first-match").pins == {"a": "2"}


@pytest.mark.parametrize("page", ["json", "html"])
def test_a_page_without_files_hides_later_indexes_too(abilock, index, make_index, page):
    private = make_index(formats=(page,))
    private.projects["a"] = []
    index.add(wheel("a", "2"))
    for offline in ([], ["--offline"]):
        said = abilock.resolve("a", "--extra-index-url", private.url, *offline, status=1).stderr
        assert "unsafe-best-match" in said
    assert not index.requests


def test_a_wheelhouse_of_copies_hides_nothing(abilock, index):
    copy, private = wheel("a", "1"), wheel("b", "1", ["a"])
    copy.write(abilock.folder / "house/a")
    private.write(abilock.folder / "house/b")
    index.add(copy, wheel("a", "2"), wheel("b", "1"), wheel("b", "2"))
    result = abilock.resolve("b", env={"PIP_EXTRA_INDEX_URL": (abilock.folder / "house").as_uri()})
    assert result.pins == {"a": "2"}
    assert private.sha256 in result.stdout


@pytest.mark.parametrize("option", [("--index-url", "house"), ("--no-index", "-f", "house/a/index.html")])
def test_a_page_on_disk_is_seen_to_change_at_once(abilock, option):
    for version in "1121":
        package = wheel("a", version)
        name = package.write(abilock.folder / "house/a").name
        os.utime(abilock.write("house/a/index.html", f'<a href="{name}">a</a>'), (0, 0))
        assert package.sha256 in abilock.resolve("a", *option).stdout


def test_find_links_folders_add_to_the_index(abilock, index):
    index.add(wheel("a", "1", ["b"]), wheel("b", "1"))
    wheel("b", "2").write(abilock.folder / "wheels")
    assert "wheels/b-2-py3-none-any.whl" in abilock.resolve("a", "-f", "wheels").stdout
    assert "no package named `a`" in abilock.resolve("a", "-f", "wheels", "--no-index", status=1).stderr


def test_pages_follow_caching_headers(abilock, index):
    index.max_age = 600
    index.add(wheel("a", "1"))
    abilock.resolve("a")
    index.add(wheel("a", "2")).requests.clear()
    assert (abilock.resolve("a").pins, index.requests) == ({"a": "1"}, [])
    index.max_age = 0
    assert abilock.resolve("a", "--refresh").pins == {"a": "2"}
    index.requests.clear()
    assert abilock.resolve("a").pins == {"a": "2"}
    assert [request.status for request in index.requests] == [304]
    index.projects["a"][1].yanked = True
    assert abilock.resolve("a").pins == {"a": "1"}


def test_offline_never_guesses(abilock, index):
    index.add(wheel("a", "1"), wheel("a", "2"))
    abilock.resolve("a==1")
    index.requests.clear()
    assert "not in the cache" in abilock.resolve("a", "--offline", status=2).stderr
    assert not index.requests


def serve_page(index, body, kind):
    index.fault = lambda request: (
        request.path == "/simple/a/" and Response(200, body.encode(), {"Content-Type": kind})
    )


@pytest.mark.parametrize("kind", [JSON_TYPE, "text/html"])
def test_a_later_major_version_of_the_api_is_refused(abilock, index, kind):
    package = wheel("a", "1")
    url = index.add(package).file_url(package)

    def resolve(version, **options):
        page = json.dumps({"files": [{"url": url}], "meta": {"api-version": version, "_other": "3"}})
        html = f'<meta content="{version}" name="pypi:repository-version"><a href="{url}">a</a>'
        serve_page(index, page if kind == JSON_TYPE else html, kind)
        return abilock.resolve("a", **options)

    assert resolve("1.99").pins == {"a": "1"}
    assert "version 2 of the simple API" in resolve("2.0", status=2).stderr


def test_an_empty_reason_yanks_only_in_html(abilock, index):
    index.add(wheel("a", "1")).add(wheel("a", "2"), yanked="")
    assert abilock.resolve("a").pins == {"a": "2"}
    index.formats, index.projects["a"][1].yanked = ("html",), True
    assert abilock.resolve("a").pins == {"a": "1"}


def test_a_link_is_its_href_from_the_first_base(abilock, index):
    package = wheel("a", "1")
    anchor = f'<a href="{package.filename}" data-url="x" data-href="x" data-filename="x">a</a>'
    serve_page(
        index.add(package), f'<base target="x"><base href="/files/"><base href="/x/">{anchor}', "text/html"
    )
    assert package.sha256 in abilock.resolve("a").stdout


@pytest.mark.parametrize(
    ("python", "wanted", "version"),
    [
        ("3.11", ">3.11", "1"),
        ("3.11.1", ">3.11", "2"),
        ("3.11", ">=3.11.0", "2"),
        ("3.15.0rc1", ">=3.15", "2"),
        ("3.15.0rc1", ">=3.15.1", "1"),
    ],
)
def test_lower_bounds_on_python_are_read_as_by_uv(abilock, index, python, wanted, version):
    index.add(wheel("a", "1"), wheel("a", "2", requires_python=wanted))
    assert abilock.resolve("a", "--python-version", python).pins == {"a": version}
    uv = abilock.run(TOOLS / "uv", "pip", "compile", "requirements.txt", "--python-version", python)
    assert uv.pins == {"a": version}


def test_prefer_binary_takes_an_older_wheel_where_one_fits(abilock, index):
    index.add(wheel("a", "1"), sdist("a", "2"), wheel("a", "3", tag="py3-none-win32"), sdist("a", "3"))
    assert abilock.resolve("a").pins == {"a": "3"}
    assert abilock.resolve("a", env={"PIP_PREFER_BINARY": "1"}).pins == {"a": "1"}
    assert abilock.resolve("--prefer-binary\na>1").pins == {"a": "3"}
    assert abilock.resolve("--prefer-binary\na").pins == {"a": "1"}
    pip = abilock.run(TOOLS / "pip", "install", "--dry-run", "-r", "requirements.txt")
    assert "Would install a-1" in pip.stdout
