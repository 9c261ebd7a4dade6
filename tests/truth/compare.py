"""Compare abilock's pins with uv's.

    compare.py [--no-abi] DATE [STACK | FILE ...]

The default is every stack of stacks.toml. Needs uv, and the stacks' `python3.N` on PATH.
"""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
PROGRAM = os.environ.get("ABILOCK", HERE.parents[1] / "build/abilock")
# uv ignores pip's configuration, so a fair comparison hides it from both.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("PIP_")} | {
    "PIP_CONFIG_FILE": os.devnull
}
PIN = re.compile(r"(?m)^([\w.-]+)(?:==([^\s;\\]+)| @ \S*/[^/\s-]+-([^-/\s]+))")


def resolve(command, text):
    done = subprocess.run(command, input=text, env=ENVIRONMENT, capture_output=True, text=True)
    return {name: pinned or linked for name, pinned, linked in PIN.findall(done.stdout)}, done.stderr


def main():
    options = [word for word in sys.argv[1:] if word.startswith("--")]
    date, *names = [word for word in sys.argv[1:] if not word.startswith("--")]
    groups = tomllib.loads((HERE / "stacks.toml").read_text())
    stacks = {
        name: (python, text.replace(" ", "\n")) for python in groups for name, text in groups[python].items()
    }
    same = 0
    for name in names or stacks:
        python, text = stacks.get(name) or ("3.12", Path(name).read_text())
        shared = ["-", "--python", f"python{python}", "--exclude-newer", date]
        theirs, _ = resolve(["uv", "pip", "compile", *shared, *{"--offline"} & {*options}], text)
        ours, said = resolve([PROGRAM, "resolve", *shared, *options], text)
        changes = [
            f"{n} {ours.get(n)} (uv: {theirs.get(n)})"
            for n in sorted(ours | theirs)
            if ours.get(n) != theirs.get(n)
        ]
        same += bool(ours) and not changes
        print(
            f"{name}: {len(ours)} pins",
            *changes[:12],
            *(said.splitlines()[:12] if changes or not ours else []),
            sep="\n    ",
            flush=True,
        )
    print(f"{same} of {len(names or stacks)} equal uv's")


if __name__ == "__main__":
    main()
