"""Compare abilock's verdicts on pairs of torch and an extension with what really happens.

    matrix.py run RESULTS.json      install each pair and call one native operator (tens of GB)
    matrix.py judge RESULTS.json [ABILOCK OPTIONS...]

`judge` overrides each extension's declared torch, so that its binaries decide. Needs uv, FFmpeg's
libraries, and python3.8 and python3.11 on PATH.
"""

import collections
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
PROGRAM = os.environ.get("ABILOCK", HERE.parents[1] / "build/abilock")
PLAN = tomllib.loads((HERE / "pairs.toml").read_text())

# Imports torch once, and forks for each probe.
PROBER = """
import json, os, signal, sys, torch
results = {}
for name, (folder, probe) in json.load(sys.stdin).items():
    child = os.fork()
    if not child:
        os.dup2(os.open(folder + "/log", os.O_WRONLY | os.O_CREAT), 2)
        os.dup2(2, 1)
        signal.alarm(600)
        sys.path.insert(0, folder)
        exec(probe)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    lines = open(folder + "/log", errors="replace").read().strip().splitlines()
    results[name] = status and (lines[-1][:300] if lines else "status %d" % status)
print(json.dumps(results))
"""


def uv(*words):
    return subprocess.run(["uv", "-q", *map(str, words)], capture_output=True, text=True).returncode == 0


def neighbours(torches, torch):
    minors = [version.rpartition(".")[0] for version in torches]
    at = torches.index(torch)
    for name, project in PLAN["projects"].items():
        for version, day in project["releases"].items():
            if day in minors and -1 <= at - minors.index(day) <= 2:
                yield name, version, project


def run_torch(python, torches, torch, folder):
    env, cache = folder / "env/bin/python", ("--cache-dir", folder.parent / "cache")
    assert uv("venv", "--python", f"python{python}", folder / "env")
    assert uv("pip", "install", *cache, "--python", env, *PLAN["helpers"])
    assert uv("pip", "install", *cache, "--python", env, f"torch=={torch}")
    probes = {}
    for name, version, project in neighbours(torches, torch):
        target = folder / f"{name}-{version}"
        wanted = [f"{name}=={version}", *(also.format(version=version) for also in project.get("also", []))]
        if uv(
            "pip", "install", *cache, "--python", env, "--no-deps", "--no-build", "--target", target, *wanted
        ):
            probes[f"{python} torch=={torch} {name}=={version}"] = (str(target), project["probe"])
    done = subprocess.run(
        [env, "-c", PROBER], input=json.dumps(probes), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


def run(path):
    results = json.loads(path.read_text()) if path.exists() else {}
    left = [
        (python, torches, torch)
        for python, torches in PLAN["torches"].items()
        for torch in torches
        if not any(f"torch=={torch} " in pair for pair in results)
    ]
    # Neighbouring releases share their CUDA wheels, and three stacks fit on a disk.
    for start in range(0, len(left), 3):
        with tempfile.TemporaryDirectory() as shared:
            for python, torches, torch in left[start : start + 3]:
                with tempfile.TemporaryDirectory(dir=shared) as folder:
                    results |= run_torch(python, torches, torch, Path(folder))
                path.write_text(json.dumps(results, indent=1))


def verdict(pair, options, folder):
    python, torch, extension = pair.split()
    (folder / "torch.txt").write_text(torch)
    command = [PROGRAM, "resolve", "-", "--json", "--no-deps", "--override", folder / "torch.txt"]
    done = subprocess.run(
        [*command, "--python-version", python, *options],
        input=f"{torch}\n{extension}",
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def judge(path, options):
    counts = collections.Counter()
    for pair, failure in json.loads(path.read_text()).items():
        with tempfile.TemporaryDirectory() as folder:
            answer = verdict(pair, options, Path(folder))
        outcome = ("accepted" if answer["ok"] else "refused") + (", fails" if failure else ", works")
        counts[outcome] += 1
        if answer["ok"] == bool(failure):
            reason = [line for line in answer["conflict"] if not re.match(r"\S+ (asks|allows)", line)]
            print(f"{outcome}: {pair}: {failure or reason} {answer['warnings'] or ''}")
    print(dict(counts))
    return counts["accepted, fails"] > 0


if __name__ == "__main__":
    action, results, *rest = sys.argv[1:]
    sys.exit(run(Path(results)) if action == "run" else judge(Path(results), rest))
