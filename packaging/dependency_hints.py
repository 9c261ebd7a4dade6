"""Print rules/dependencies.txt, from what the stacks of tests/truth/stacks.toml resolve to."""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import tomllib

ROOT = Path(__file__).parents[1]
PYTHON = "3.12"


def main() -> None:
    needs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seen: Counter[str] = Counter()
    for stack in tomllib.loads((ROOT / "tests/truth/stacks.toml").read_text())[PYTHON].values():
        # What an extra brings is no guess at what its package usually needs.
        text = "\n".join(word.partition("[")[0] for word in stack.split())
        command = [
            str(ROOT / "build/abilock"),
            "resolve",
            "-",
            "--json",
            "--no-abi",
            "--python-version",
            PYTHON,
        ]
        done = subprocess.run(
            [*command, *sys.argv[1:]], input=text, capture_output=True, text=True, check=False
        )
        packages = json.loads(done.stdout).get("packages", [])
        seen.update(package["name"] for package in packages)
        for package in packages:
            for parent in {other["name"] for other in packages}.intersection(package["via"]):
                needs[parent][package["name"]] += 1
    print("# Popular projects, each with what it usually depends on. A cold run fetches these early; they")
    print("# never change an answer. Written by packaging/dependency_hints.py.")
    for name in sorted(needs):
        # What it needs in only some stacks comes from an extra that another package asks for.
        if usual := [need for need, count in needs[name].items() if count > seen[name] * 0.75]:
            print(name, *sorted(usual))


if __name__ == "__main__":
    main()
