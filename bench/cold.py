"""Runs on an empty cache, against a recording of the real index: their time, and the bytes that they read."""

import contextlib
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from inputs import Input, locked
from measure import ABILOCK, ENVIRONMENT, ROOT, Command, heading, peak_megabytes, row, run
from record import recorder, save
from replay import Replay, replay


def real_index() -> str:
    return subprocess.check_output([sys.executable, ROOT / "packaging/default_index.py"], text=True)


def run_cold(command: Command, work: Path) -> float:
    shutil.rmtree(work / "cold", ignore_errors=True)
    return run(command)


def record(inputs: list[Input], work: Path) -> None:
    """Another build of abilock may ask for other ranges, so each is recorded anew."""
    done, built = work / "recording/done", Path(ABILOCK).stat().st_mtime
    missing = [i for i in inputs if not (done / i.name).exists() or (done / i.name).stat().st_mtime < built]
    if not missing:
        return
    with recorder(work / "recording", real_index()) as server:
        for item in missing:
            ours, theirs = item.commands(work / "cold", "--index-url", server.url)
            commands = [[*ours, "--no-abi"], ours] + [[*ours, "--no-catalog"]] * item.has_torch
            for command in commands if (done / item.name).exists() else [theirs, *commands]:
                run_cold(command, work)
    for item in missing:
        save(done / item.name, b"")


@contextlib.contextmanager
def replayed(inputs: list[Input], work: Path) -> Iterator[Replay]:
    record(inputs, work)
    with replay(work / "recording") as server:
        before = ENVIRONMENT.copy()
        for name in ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE"):
            ENVIRONMENT[name] = str(server.certificate)
        yield server
        ENVIRONMENT.clear()
        ENVIRONMENT.update(before)


def figures(commands: list[Command], server: Replay, work: Path, rounds: int) -> list[list[float]]:
    """The median seconds, requests and megabytes of each command."""
    samples: list[list[tuple[float, float, float]]] = [[] for _ in commands]
    for _ in range(rounds):
        for own, command in zip(samples, commands, strict=True):
            requests, size = server.traffic()
            seconds = run_cold(command, work)
            own.append((seconds, server.traffic()[0] - requests, (server.traffic()[1] - size) / 1e6))
    return [[statistics.median(column) for column in zip(*own, strict=True)] for own in samples]


def times(inputs: list[Input], work: Path, rounds: int) -> None:
    titles = ["`--no-abi` s", "uv s", "Ratio", "Requests", "uv's", "MB", "uv's", "Checks on, s", "MB"]
    with replayed(inputs, work) as server:
        for tree in ("pep658", "ranges"):
            heading(f"Cold, {tree}", *titles)
            for item in inputs:
                ours, theirs = item.commands(work / "cold", "--index-url", f"{server.origin}/{tree}")
                plain, uv, checked = figures([[*ours, "--no-abi"], theirs, ours], server, work, rounds)
                seconds = [f"{plain[0]:.2f}", f"{uv[0]:.2f}", f"{uv[0] / plain[0]:.1f}"]
                traffic = [int(plain[1]), int(uv[1]), f"{plain[2]:.1f}", f"{uv[2]:.1f}"]
                row(item.name, *seconds, *traffic, f"{checked[0]:.2f}", f"{checked[2]:.1f}")


def megabytes_without_ranges(item: Input, work: Path) -> float:
    """From the recorder, since a recording holds only the ranges that were asked for."""
    with recorder(work / "recording", real_index(), has_ranges=False) as server:
        run_cold(item.commands(work / "cold", "--index-url", server.url)[0], work)
        return sum(server.sent) / 1e6


def sizes(inputs: list[Input], work: Path) -> None:
    inputs = [item for item in inputs if item.has_torch]
    rows = []
    with replayed(inputs, work) as server:
        for item in inputs:
            ours, _ = item.commands(work / "cold", "--index-url", f"{server.origin}/pep658")
            read = [each[2] for each in figures([ours, [*ours, "--no-catalog"]], server, work, 1)]
            total = sum(package.get("size", 0) for package in locked(ours)) / 1e6
            rows.append((item, total, read, peak_megabytes([*ours, "--no-catalog", "--no-cache"])))
    heading(
        "Cold, checks on", "Install MB", "Read MB", "Without the catalog", "Without ranges", "Peak memory MB"
    )
    for item, total, read, memory in rows:
        shares = [
            f"{size:.1f} ({size / total:.1%})" for size in (*read, megabytes_without_ranges(item, work))
        ]
        row(item.name, f"{total:.0f}", *shares, f"{memory:.0f}")
