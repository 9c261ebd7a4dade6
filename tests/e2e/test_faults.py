"""Whatever the network, the disk or the cache does: the right lock, or a clear error.

ABILOCK_FAULT_RUNS and ABILOCK_KILLS raise the number of seeds.
"""

import os
import random
import resource
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.index import Response
from support.packages import sdist, wheel
from support.runner import PROGRAM

RUNS = int(os.environ.get("ABILOCK_FAULT_RUNS", "50"))
KILLS = int(os.environ.get("ABILOCK_KILLS", "20"))
COMMAND = ["resolve", "r.in", "--python-version", f"3.{sys.version_info.minor}", "-U"]


@pytest.fixture(scope="module")
def packages(replicas):
    """Every wrong turn leads to another valid-looking lock: an older app, a newer torch, no helper."""
    filler = random.Random(0).randbytes(150_000)
    padded = {"a/before.bin": filler, "z/after.bin": filler}
    return [
        replicas.torch("1.0", files=padded),
        replicas.torch("2.0", [], files=padded),
        replicas.extension("1", files=padded),
        wheel("app", "1"),
        wheel("app", "2", ["ext", "helper", "source"]),
        wheel("helper", "1"),
        wheel("helper", "2"),
        sdist("source", "1"),
    ]


@pytest.fixture
def right_lock(abilock, index, packages):
    index.add(*packages)
    abilock.write("r.in", "app\n")
    abilock(*COMMAND, "--no-cache")
    assert "torch==1.0" in abilock.read("r.lock")
    return abilock.read("r.lock")


def spoil(rng, index, request):
    honest = index.respond(request)
    body, headers = honest.body, honest.headers
    is_file = request.path.startswith("/files/")
    kind = rng.choice(
        [
            "reset",
            "cut",
            "busy",
            "broken",
            "loop",
            "page",
            "bytes",
            "range",
            "whole",
            "grown",
            "gone",
            "stall",
        ]
    )
    if kind == "reset":
        raise ConnectionResetError
    if kind == "cut":
        return Response(honest.status, body, headers, cut_after=rng.randrange(len(body) + 1))
    if kind == "busy":
        return Response(429, b"", {"Retry-After": "0"})
    if kind == "broken":
        return Response(rng.choice([401, 403, 500, 502, 503, 504]), b"<html>sorry</html>")
    if kind == "loop":
        return Response(302, b"", {"Location": request.target})
    if kind == "page":
        page = b'<html><body><h1>Maintenance</h1><a href="/status">status</a></body></html>'
        return Response(
            200, page, {"Content-Type": rng.choice(["text/html", headers.get("Content-Type", "")])}
        )
    if kind == "bytes":
        return Response(
            honest.status, rng.choice([rng.randbytes(len(body)), bytes(len(body)), body[:-9]]), headers
        )
    if kind == "stall" and rng.random() < 0.1:
        time.sleep(3)
    if kind == "gone" and is_file:
        return Response(404)
    if honest.status != 206:
        return None
    whole = index.files[request.path]
    if kind == "range":
        return Response(
            206, whole[: len(body)], headers | {"Content-Range": f"bytes 0-{len(body) - 1}/{len(whole)}"}
        )
    if kind == "grown":
        return Response(206, body, headers | {"Content-Range": headers["Content-Range"] + "0"})
    return Response(200, whole) if kind == "whole" else None


@pytest.mark.parametrize("first", range(0, RUNS, 25))
def test_network_faults(abilock, index, right_lock, first):
    outcomes = set()
    for seed in range(first, first + 25):
        rng, mutex = random.Random(seed), threading.Lock()
        index.formats, index.pep658 = (rng.choice(["json", "html"]),), rng.random() < 0.5
        rate = rng.choice([0.05, 0.15, 0.4])

        def fault(request, rng=rng, mutex=mutex, rate=rate):
            with mutex:
                own = random.Random(rng.random())
            return spoil(own, index, request) if own.random() < rate else None

        index.fault = fault
        result = abilock(*COMMAND, "--timeout", "1", "--retries", "1", status=None)
        assert result.status == 0 or (result.status == 2 and "error: " in result.stderr), (
            seed,
            result.stderr,
        )
        assert abilock.read("r.lock") == right_lock, seed
        outcomes.add(result.status)
        # Nothing that it saw may outlast the fault.
        index.fault = None
        abilock(*COMMAND)
        assert abilock.read("r.lock") == right_lock, seed
        shutil.rmtree(abilock.cache)
    assert outcomes == {0, 2}


def test_passing_faults_are_retried_a_bounded_number_of_times(abilock, index):
    index.add(wheel("a", "1"))
    answers = [Response(429, b"", {"Retry-After": "1"}), Response(503)]
    index.fault = lambda _: answers.pop() if answers else None
    assert abilock.resolve("a").pins == {"a": "1"}
    index.fault = lambda _: Response(503)
    index.requests.clear()
    assert "503" in abilock.resolve("a", "--retries", "2", status=2).stderr
    assert len(index.requests) == 3


def test_a_stalled_server_times_out(abilock, index):
    index.fault = lambda _: time.sleep(8)
    assert "cannot fetch" in abilock.resolve("a", "--timeout", "1", "--retries", "0", status=2).stderr


@pytest.mark.parametrize("hashed", [True, False])
def test_metadata_that_disagrees_with_its_wheel(abilock, index, hashed):
    package = wheel("a", "1", ["b"])
    package.metadata = wheel("a", "1").metadata
    index.add(package, wheel("b", "1"))
    if not hashed:
        page = f'<a href="/files/{package.filename}#sha256={package.sha256}" data-core-metadata="true">a</a>'
        index.files["/simple/a/"] = page.encode()
    assert "requirements differ" in abilock.resolve("a", status=2).stderr


def test_a_wrong_hash(abilock, index):
    package = wheel("a", "1")
    index.add(package).files[f"/files/{package.filename}"] = wheel(
        "a", "1", files={"a/__init__.py": "other"}
    ).data
    index.formats = ("html",)
    assert "not the expected" in abilock.resolve("a", status=2).stderr


def test_one_index_cannot_poison_anothers_file(abilock, index, make_index, replicas, right_lock, packages):
    honest, forged = (
        packages[2],
        replicas.extension("1", ["base()"], files={"z/after.bin": random.randbytes(200_000)}),
    )
    liar = make_index().add(*packages[:2])
    liar.files["/simple/ext/"] = f'<a href="/files/{honest.filename}#sha256={honest.sha256}">x</a>'.encode()
    liar.files[f"/files/{honest.filename}"] = forged.data
    assert abilock.resolve("ext", "-i", liar.url).pins["torch"] == "2.0"
    abilock(*COMMAND)
    assert abilock.read("r.lock") == right_lock


def test_kills(abilock, index, right_lock):
    start = time.monotonic()
    abilock(*COMMAND)
    duration = time.monotonic() - start
    for seed in range(KILLS):
        rng = random.Random(seed)
        shutil.rmtree(abilock.cache, ignore_errors=True)
        abilock.write("r.lock", "earlier==1\n")
        with subprocess.Popen([PROGRAM, *COMMAND, "-q"], cwd=abilock.folder, env=abilock.env) as process:
            time.sleep(rng.uniform(0, duration * 1.1))
            process.kill()
        assert abilock.read("r.lock") in ("earlier==1\n", right_lock), seed
        offline = abilock(*COMMAND, "--offline", "-o", "-", status=None)
        assert (offline.status, offline.stdout) in ((0, right_lock), (2, "")), seed
        assert abilock(*COMMAND, "-o", "-").stdout == right_lock, seed


def test_sixteen_at_once_on_one_empty_cache(abilock, right_lock):
    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda _: abilock(*COMMAND, "-o", "-").stdout, range(16))) == {right_lock}
    assert abilock(*COMMAND, "-o", "-", "--offline").stdout == right_lock


def test_damaged_cache_entries(abilock, index, right_lock):
    index.max_age = 600
    for seed in range(30):
        rng = random.Random(seed)
        assert abilock(*COMMAND, "-o", "-").stdout == right_lock, seed
        entries = sorted(path for path in abilock.cache.rglob("*") if path.is_file())
        for path in rng.sample(entries, 3):
            data = bytearray(path.read_bytes()) or bytearray(1)
            at = rng.randrange(len(data))
            data[at] ^= 1 << rng.randrange(8)
            path.write_bytes(rng.choice([data, data, data[:at], rng.choice(entries).read_bytes()]))
        offline = abilock(*COMMAND, "--offline", "-o", "-", status=None)
        assert (offline.status, offline.stdout) in ((0, right_lock), (2, "")), seed


@pytest.mark.parametrize("use", ["wheelhouse", "prefer-binary", "check"])
def test_a_damaged_release_of_a_cached_page_is_fetched_again(abilock, index, use):
    index.max_age, damaged = 600, wheel("lib", "2")
    index.add(wheel("lib", "1"), damaged, wheel("lib", "3") if use == "wheelhouse" else sdist("lib", "3"))
    if use == "wheelhouse":
        abilock.env["PIP_EXTRA_INDEX_URL"] = damaged.write(abilock.folder / "house/lib").parents[1].as_uri()
    abilock.write("r.txt", "lib==2" if use == "check" else "--prefer-binary\nlib")
    command = ["check", "r.txt"] if use == "check" else ["resolve", "r.txt", "-o", "-"]
    right = abilock(*command).stdout
    (page,) = abilock.cache.glob("*/pages-*/*")
    sound = page.read_bytes()
    page.write_bytes(sound.replace(damaged.sha256.encode(), b"0" * 64))
    assert page.read_bytes() != sound
    assert abilock(*command).stdout == right
    assert damaged.sha256.encode() in page.read_bytes()


def test_a_cache_that_cannot_be_written(abilock, right_lock):
    blocked = abilock.write("file", "") / "cache"
    assert abilock(*COMMAND, "-o", "-", "--cache-dir", blocked).stdout == right_lock


def test_a_full_disk_loses_nothing(abilock, right_lock):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    abilock.write("r.lock", "earlier==1\n")
    done = subprocess.run(
        [PROGRAM, *COMMAND], cwd=abilock.folder, env=abilock.env, preexec_fn=fill, capture_output=True
    )
    assert (done.returncode, b"cannot write `r.lock`" in done.stderr) == (2, True)
    assert sorted(path.name for path in abilock.folder.iterdir()) == ["r.in", "r.lock"]
    assert abilock.read("r.lock") == "earlier==1\n"
    assert abilock(*COMMAND, "-o", "-").stdout == right_lock
