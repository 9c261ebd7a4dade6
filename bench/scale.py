"""How time and memory grow with ten times the packages, versions or symbols, on synthetic indexes."""

import io
import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

from measure import ABILOCK, heading, medians, peak_megabytes, row, run
from record import save
from replay import replay


def publish(root: Path, name: str, releases: dict[int, list[str]], files: dict[str, bytes]) -> None:
    entries = []
    for version, requires in releases.items():
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as wheel:
            for path, data in files.items():
                wheel.writestr(path, data)
            wheel.writestr(
                f"{name}-{version}.dist-info/METADATA",
                metadata + "".join(f"Requires-Dist: {r}\n" for r in requires),
            )
        filename = f"{name}-{version}-py3-none-any.whl"
        save(root / "files" / filename, stream.getvalue())
        entries.append({"filename": filename, "url": f"/files/{filename}"})
    save(root / "simple" / name / "index.json", json.dumps({"files": entries}).encode())


def packages(root: Path, count: int) -> str:
    for n in range(count):
        needs = [
            f"p{child}>=1" for child in (3 * n + 1, 3 * n + 2, 3 * n + 3, count - 1) if n < child < count
        ]
        publish(root, f"p{n}", {1: needs, 2: needs}, {})
    return "p0"


def versions(root: Path, count: int) -> str:
    """Two packages in lockstep, of which only the oldest pair fits."""
    publish(root, "top", {n: [f"core=={n}"] for n in range(1, count + 1)}, {})
    publish(root, "core", {n: [f"base>={min(n, 2)}"] for n in range(1, count + 1)}, {})
    publish(root, "base", {1: [], 2: []}, {})
    return "base<2\ntop"


def symbols(root: Path, count: int) -> str:
    names = [f"base_function_{n}" for n in range(count)]
    sources = {
        "base": "".join(f".globl {n}\n.type {n},@object\n{n}:\n" for n in names),
        "user": "".join(f".quad {n}\n" for n in names[::10]),
    }
    for name, source in sources.items():
        library, links = root / f"lib{name}.so", ["-L", str(root), "-lbase"] * (name == "user")
        command = ["cc", "-shared", "-x", "assembler", "-", "-Wl,-z,noexecstack", "-o", str(library), *links]
        subprocess.run(command, input=f".data\n{source}.quad 0\n", text=True, check=True)
        publish(
            root, name, {1: ["base"] * (name == "user")}, {f"{name}/{library.name}": library.read_bytes()}
        )
    return "user"


def main() -> None:
    heading("Grows", "From", "Warm ms", "Tenfold, ms", "Ratio", "MB", "Tenfold, MB")
    for make, small in ((packages, 500), (versions, 300), (symbols, 100_000)):
        figures = []
        for count in (small, small * 10):
            with tempfile.TemporaryDirectory() as name, replay(root := Path(name)) as server:
                save(root / "requirements.in", make(root, count).encode())
                command = [
                    ABILOCK,
                    "resolve",
                    f"{name}/requirements.in",
                    "-o",
                    "-",
                    "--cache-dir",
                    f"{name}/cache",
                ]
                command += [
                    "--python-version",
                    "3.12",
                    "-i",
                    f"{server.origin}/simple",
                    "--cert",
                    str(server.certificate),
                ]
                run(command)
                command.append("--offline")
                figures.append((medians([command], 9)[0] * 1000, peak_megabytes(command)))
        (time, memory), (more_time, more_memory) = figures
        row(
            make.__name__,
            small,
            f"{time:.1f}",
            f"{more_time:.1f}",
            f"{more_time / time:.1f}",
            f"{memory:.0f}",
            f"{more_memory:.0f}",
        )
