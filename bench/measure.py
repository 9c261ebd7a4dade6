"""Times whole processes, side by side."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
ABILOCK = os.environ.get("ABILOCK", str(ROOT / "build/abilock"))
TOOLS = Path(sys.executable).parent
# uv ignores pip's configuration, so a fair comparison hides it from both.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")} | {
    "PIP_CONFIG_FILE": os.devnull,
    "UV_PYTHON_DOWNLOADS": "never",
    "UV_NO_CONFIG": "1",
}

Command = Sequence[str | Path]


def run(command: Command) -> float:
    """The seconds that it took."""
    start = time.perf_counter()
    done = subprocess.run(
        command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()[-2000:]}")
    return seconds


def medians(
    commands: Sequence[Command], rounds: int, before: Callable[[], object] = lambda: None
) -> list[float]:
    """Runs the commands in turn, so that a change in the machine's load falls on all alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for seconds, command in zip(times, commands, strict=True):
            before()
            seconds.append(run(command))
    return [statistics.median(seconds) for seconds in times]


def peak_megabytes(command: Command) -> float:
    """By GNU time: a child of this process would report at least this process's own size."""
    done = subprocess.run(
        ["time", "-f", "%M", *command], env=ENVIRONMENT, capture_output=True, text=True, check=True
    )
    return int(done.stderr.split()[-1]) / 1000


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row("---", *["--:"] * (len(titles) - 1))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
