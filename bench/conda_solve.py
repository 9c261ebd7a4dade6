"""Time warm solves of conda environments by abilock, micromamba and pixi, and compare their versions.

Usage: conda_solve.py CHANNEL_ADDRESS. The channel's repodata is served from loopback with a long
lifetime, so that no tool waits for the network. Each figure is the best of several runs.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROGRAM = os.environ.get("ABILOCK", str(Path(__file__).resolve().parents[1] / "build/abilock"))
RUNS = 3
ENVIRONMENTS = [
    {"numpy": "*"},
    {"python": "3.13.*", "flask": "*", "requests": "*", "pytest": "*"},
    {"python": "3.12.*", "pandas": "*", "scipy": "*", "matplotlib": "*", "scikit-learn": "*"},
    {"python": "3.11.*", "pytorch": "*", "torchvision": "*"},
    {"python": "3.11.*", "tensorflow": "*"},
    {"jupyterlab": "*"},
    {"r-base": "*", "r-ggplot2": "*"},
    {"python": "3.10.*", "geopandas": "*", "rasterio": "*"},
    {"python": "3.12.*", "xarray": "*", "dask": "*", "netcdf4": "*"},
    {"python": "3.7.*", "pandas": "*", "matplotlib": "*"},
]


class Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "public, max-age=86400")
        super().end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def serve(channel: str, folder: Path) -> str:
    for subdir in ("linux-64", "noarch"):
        (folder / "channel" / subdir).mkdir(parents=True)
        name = f"{subdir}/repodata.json.zst"
        urllib.request.urlretrieve(f"{channel}/{name}", folder / "channel" / name)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/channel"


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> tuple[float, float, str]:
    """The wall and processor time in milliseconds, and the output. The first run fills the caches."""
    walls, processors = [], []
    for _ in range(RUNS + 1):
        for lock in ("pixi.lock", "conda-lock.yml"):
            Path(lock).unlink(missing_ok=True)
        wall, processor = time.perf_counter(), processor_time()
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        walls.append(time.perf_counter() - wall)
        processors.append(processor_time() - processor)
    return min(walls[1:]) * 1000, min(processors[1:]) * 1000, output


def compare(channel: str, packages: dict[str, str]) -> str:
    specs = [f"{name} {version}" for name, version in packages.items()]
    Path("environment.yml").write_text(
        json.dumps({"channels": [channel, "nodefaults"], "dependencies": specs})
    )
    Path("pixi.toml").write_text(
        f'[workspace]\nname = "bench"\nchannels = ["{channel}"]\nplatforms = ["linux-64"]\n'
        'conda-pypi-map = {}\n[system-requirements]\nlibc = "2.34"\n[dependencies]\n'
        + "".join(f'{name} = "{version}"\n' for name, version in packages.items())
    )
    ours = measure([PROGRAM, "resolve", "environment.yml", "--json"])
    mamba = measure(["micromamba", "create", "-yn", "x", "-f", "environment.yml", "--dry-run", "--json"])
    pixi = measure(["pixi", "lock"])
    locked = {(each["name"], each["version"]) for each in json.loads(ours[2])["conda_packages"]}
    planned = {(each["name"], each["version"]) for each in json.loads(mamba[2])["actions"]["LINK"]}
    times = " | ".join(f"{wall:.0f} ({processor:.0f})" for wall, processor, _ in (ours, mamba, pixi))
    title = " ".join(
        name + f"={version}".removesuffix("=*").removesuffix(".*") for name, version in packages.items()
    )
    return f"| {title} | {len(locked)} | {times} | {len({name for name, _ in locked ^ planned})} |"


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for variable in ("ABILOCK_CACHE_DIR", "MAMBA_ROOT_PREFIX", "CONDA_PKGS_DIRS", "PIXI_CACHE_DIR"):
            os.environ[variable] = f"{folder}/{variable.lower()}"
        channel = serve(source, Path(folder))
        print("| Environment | Packages | abilock | micromamba | pixi | Versions unlike micromamba's |")
        print("|---|---|---|---|---|---|")
        for packages in ENVIRONMENTS:
            print(compare(channel, packages), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
