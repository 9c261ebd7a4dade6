"""Print conda's own `channel_alias` and then its `default_channels`, for the build options.

Prints nothing where neither conda nor micromamba is installed: `.condarc` must then give them.
"""

import json
import os
import shutil
import subprocess

FROM_CONDA = (
    "from conda.base.constants import DEFAULT_CHANNEL_ALIAS as a, DEFAULT_CHANNELS as c; print(a, *c)"
)
FROM_MAMBA = ["config", "list", "--no-rc", "--no-env", "--json", "channel_alias", "default_channels"]


def output_of(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout


def defaults() -> list[str]:
    for tool in (os.environ.get("MAMBA_EXE"), shutil.which("micromamba"), shutil.which("mamba")):
        if tool and (text := output_of(tool, *FROM_MAMBA)):
            settings = json.loads(text)
            return [settings["channel_alias"], *settings["default_channels"]]
    if conda := os.environ.get("CONDA_EXE") or shutil.which("conda"):
        python = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(conda))), "bin/python")
        if os.path.exists(python):
            return output_of(python, "-I", "-c", FROM_CONDA).split()
    return []


if __name__ == "__main__":
    print(*defaults())
