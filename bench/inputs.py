"""The inputs of inputs.toml, and the commands that resolve them."""

import json
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from measure import ABILOCK, ENVIRONMENT, ROOT, TOOLS, Command
from record import save

DEFAULT_DATE, DEFAULT_PYTHON = "2026-12-20", "3.12"


@dataclass
class Input:
    name: str
    source: Path
    options: list[str]

    @property
    def has_torch(self) -> bool:
        return "torch" in self.name or "vllm" in self.name

    def commands(self, cache: Path, *options: str | Path) -> tuple[Command, Command]:
        """abilock's, and uv's."""
        shared = [self.source, "-q", *self.options, *options, "--cache-dir"]
        return [ABILOCK, "resolve", "-o", "-", *shared, cache / "abilock"], [
            TOOLS / "uv",
            "pip",
            "compile",
            *shared,
            cache / "uv",
        ]


def read_inputs(work: Path, files: Path | None, names: list[str]) -> list[Input]:
    inputs = []
    for name, entry in tomllib.loads((ROOT / "bench/inputs.toml").read_text()).items():
        if (names and name not in names) or ("file" in entry and not files):
            continue
        text = (
            (files / entry["file"]).read_text() if files and "file" in entry else "\n".join(entry["requires"])
        )
        python = shutil.which(f"python{entry.get('python', DEFAULT_PYTHON)}") or sys.exit(
            f"{name} needs its Python"
        )
        save(source := work / "inputs" / f"{name}.in", text.encode())
        inputs.append(
            Input(name, source, ["--python", python, "--exclude-newer", entry.get("date", DEFAULT_DATE)])
        )
    return inputs


def locked(command: Command) -> list[dict[str, int]]:
    packages: list[dict[str, int]] = json.loads(
        subprocess.check_output([*command, "--json"], env=ENVIRONMENT)
    )["packages"]
    return packages
