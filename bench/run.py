"""Compare abilock with uv, and print the tables of docs/performance.md.

Inputs need their `python3.N` on PATH. The first run records from the real index into the work folder.
"""

import argparse
import statistics
from pathlib import Path

import chart
import cold
import interfaces
import scale
from inputs import Input, locked, read_inputs
from measure import ROOT, TOOLS, Command, heading, medians, peak_megabytes, row, run


def warmed(item: Input, work: Path) -> tuple[Command, Command]:
    """The commands, offline with a full cache."""
    ours, theirs = item.commands(work / "warm")
    run(ours)  # another build may keep other things in its cache
    if not (done := work / "warm" / item.name).exists():
        run(theirs)
        done.touch()
    return item.commands(work / "warm", "--offline")


def warm(inputs: list[Input], work: Path, rounds: int) -> None:
    """Both tools are offline with a full cache; the first figures are without an existing lock."""
    heading("Warm", "Pins", "abilock ms", "uv ms", "Ratio", "Re-lock ratio", "abilock MB", "uv MB")
    ratios = {}
    for item in inputs:
        commands = warmed(item, work)
        ours, theirs = medians(commands, rounds)
        relocks = [[*command, "-o", work / f"{item.name}.{n}.txt"] for n, command in enumerate(commands)]
        medians(relocks, 1)
        ours_again, theirs_again = medians(relocks, rounds)
        ratios[item.name] = theirs / ours
        times = [
            f"{ours * 1000:.1f}",
            f"{theirs * 1000:.0f}",
            f"{theirs / ours:.1f}",
            f"{theirs_again / ours_again:.1f}",
        ]
        row(
            item.name,
            len(locked(commands[0])),
            *times,
            *(f"{peak_megabytes(command):.0f}" for command in commands),
        )
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios.values()):.1f}")
    chart.draw(work / "warm.svg", "Warm, all checks on: times as fast as uv", ratios, 2)


def pip_compile(inputs: list[Input], work: Path, rounds: int) -> None:
    """For scale. It has no offline mode, so all three ask the real index, for the newest releases."""
    heading("Full cache, online", "abilock s", "uv s", "pip-compile s")
    for item in inputs:
        python = item.options[item.options.index("--python") + 1]
        tools = work / f"pip-tools-{Path(python).name}"
        if not (tools / "bin/pip-compile").exists():
            run([TOOLS / "uv", "venv", "--clear", "--python", python, tools])
            run([TOOLS / "uv", "pip", "install", "--python", tools, "pip-tools"])
        commands: list[Command] = [
            *Input(item.name, item.source, ["--python", python]).commands(work / "warm"),
            [tools / "bin/pip-compile", "-q", "--cache-dir", work / "warm/pip", "-o", "-", item.source],
        ]
        medians(commands, 1)
        row(item.name, *(f"{seconds:.2f}" for seconds in medians(commands, rounds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["warm", "cold", "bytes", "scale", "interfaces", "pip-compile"])
    parser.add_argument("names", nargs="*", help="inputs of inputs.toml; default: all")
    parser.add_argument("--files", type=Path, help="a folder with uv's benchmark inputs")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench")
    parser.add_argument("--rounds", type=int)
    options = parser.parse_intermixed_args()
    work = options.work.absolute()
    inputs = read_inputs(work, options.files, options.names)
    if options.part == "warm":
        warm(inputs, work, options.rounds or 15)
    elif options.part == "cold":
        cold.times(inputs, work, options.rounds or 3)
    elif options.part == "bytes":
        cold.sizes(inputs, work)
    elif options.part == "interfaces":
        resolves = {item.name: warmed(item, work)[0] for item in inputs}
        interfaces.main(work / "interfaces", resolves, options.rounds or 5)
    elif options.part == "scale":
        scale.main()
    else:
        pip_compile(inputs, work, options.rounds or 3)


if __name__ == "__main__":
    main()
