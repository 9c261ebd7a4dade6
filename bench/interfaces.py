"""Times `check`, `explain`, the conda hook's program and the installed wheel on small and large inputs.

The first run installs real environments of some 12 GB into the work folder, with uv and micromamba.
"""

import json
import shutil
import subprocess
from pathlib import Path

from measure import ABILOCK, ENVIRONMENT, ROOT, TOOLS, Command, heading, medians, peak_megabytes, row, run
from record import save

DATE = "2026-12-20"
SCIENCE = "scipy pandas matplotlib scikit-learn jupyterlab"
ENVIRONMENTS = {"small": "flask numpy", "large": f"torch==2.8.0 torchvision transformers xformers {SCIENCE}"}
# conda's packages, pip's, and those that a transaction replaces: a pure one, a library and a provider.
PREFIXES = {
    "small": ("numpy", "opencv-python-headless", "pip libzlib numpy"),
    "large": (f"pytorch-cpu=2.8 ffmpeg<8 {SCIENCE}", "torchcodec==0.7.0", "pip libzlib pytorch,libtorch"),
}
SYMBOL = "_ZNK3c104Type14isSubtypeOfExtESt10shared_ptrIS0_EPSo"


def install(folder: Path, create: Command, *packages: str | Path) -> Path:
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        run([*create, folder])
        run([TOOLS / "uv", "pip", "install", "--no-cache", "--python", folder / "bin/python", *packages])
        save(folder / "done", b"")
    return folder


def report(title: str, command: Command, cache: Path, rounds: int) -> None:
    command = [*command, "--cache-dir", cache]
    first = medians([command], rounds, lambda: shutil.rmtree(cache, ignore_errors=True))[0]
    again = medians([command], rounds)[0]
    row(title, f"{first * 1000:.0f}", f"{again * 1000:.0f}", f"{peak_megabytes(command):.0f}")


def check(work: Path, rounds: int) -> None:
    for size, packages in ENVIRONMENTS.items():
        create: Command = [TOOLS / "uv", "venv", "--python", "python3.12"]
        folder = install(work / f"venv-{size}", create, "--exclude-newer", DATE, *packages.split())
        count = len(list(folder.glob("lib/*/site-packages/*.dist-info")))
        report(f"`check`, {count} packages", [ABILOCK, "check", folder], work / "cache", rounds)


def explain(work: Path, rounds: int) -> None:
    lines = [f"g++ -O2 -I/usr/include -c src/part{n}.cpp -o build/part{n}.o\n" for n in range(500_000)]
    lines += [f"ld: part.o: undefined reference to `_ZN3c106detail9missing{n}Ev'\n" for n in range(10, 34)]
    save(log := work / "build.log", "".join(lines).encode())
    report("`explain`, one symbol", [ABILOCK, "explain", SYMBOL], work / "cache", rounds)
    title = f"`explain`, 24 unknown symbols in a log of {log.stat().st_size / 1e6:.0f} MB"
    report(title, [ABILOCK, "explain", log], work / "cache", rounds)


def hook(work: Path, rounds: int) -> None:
    """Each package is replaced by itself, so that the new copy is in conda's package cache."""
    for size, (conda, pip, changes) in PREFIXES.items():
        ENVIRONMENT["CONDA_PKGS_DIRS"] = str(work / "pkgs")
        create = [
            "micromamba",
            "create",
            "-qy",
            "-c",
            "conda-forge",
            "python=3.12",
            "pip",
            *conda.split(),
            "-p",
        ]
        prefix = install(work / f"conda-{size}", create, "--no-deps", pip)
        records = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
        # micromamba sorts its cache into folders, and conda does not.
        folders = {str(Path(record["extracted_package_dir"]).parent) for record in records}
        ENVIRONMENT["CONDA_PKGS_DIRS"] = ",".join(folders)
        for names in changes.split():
            leaving = [record for record in records if record["name"] in names.split(",")]
            plan = {
                "prefix": str(prefix),
                "unlink": [{key: record[key] for key in ("name", "files")} for record in leaving],
                "link": [record | {"files": None, "paths_data": None} for record in leaving],
            }
            save(path := work / "plan.json", json.dumps(plan).encode())
            title = f"hook, {len(records)} packages, replacing {names.split(',')[0]}"
            report(title, [ABILOCK, "transaction", path, "--offline"], work / "cache", rounds)


def wheel(work: Path, resolves: dict[str, Command], rounds: int) -> None:
    built = subprocess.check_output([ROOT / "dev", "wheel"], text=True).strip()
    shutil.rmtree(work / "venv-wheel", ignore_errors=True)
    program = install(work / "venv-wheel", [TOOLS / "uv", "venv"], built) / "bin/abilock"
    heading("Warm `resolve`", "From the wheel, ms", "From the build folder, ms")
    for name, command in resolves.items():
        row(
            name,
            *(f"{seconds * 1000:.1f}" for seconds in medians([[program, *command[1:]], command], rounds)),
        )


def main(work: Path, resolves: dict[str, Command], rounds: int) -> None:
    heading("Command", "Empty cache, ms", "Again, ms", "MB")
    for part in (check, explain, hook):
        part(work, rounds)
    wheel(work, resolves, 3 * rounds)
