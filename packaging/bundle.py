"""Copy the libraries that a program loads, all but glibc's, into a folder, with their licences."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|pthread|rt|util|resolv|anl))\.so")


def libraries_of(program: str) -> dict[str, Path]:
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    if "not found" in listing:
        sys.exit(f"some libraries cannot be found:\n{listing}")
    found = re.findall(r"(?m)^\s*([^\s/]+) => (.+) \(0x", listing)
    return {name: Path(path) for name, path in found if not GLIBC.match(name)}


def debian_licence(library: Path) -> Path | None:
    if not shutil.which("dpkg"):
        return None
    pattern = str(library.resolve()).replace("/usr/lib/", "*/lib/")
    owner = subprocess.run(["dpkg", "-S", pattern], capture_output=True, text=True, check=False).stdout
    path = Path("/usr/share/doc", owner.partition(":")[0], "copyright")
    return path if owner and path.exists() else None


def main(program: str, output: str) -> None:
    shutil.rmtree(output, ignore_errors=True)
    Path(output, "licences").mkdir(parents=True)
    for name, path in libraries_of(program).items():
        shutil.copyfile(path, Path(output, name))
        if licence := debian_licence(path):
            shutil.copyfile(licence, Path(output, "licences", licence.parent.name))


if __name__ == "__main__":
    main(*sys.argv[1:])
