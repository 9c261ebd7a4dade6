"""Print the address of pip's default index, for the build option of that name."""

import importlib
import sys
import sysconfig
from pathlib import Path


def main() -> None:
    # An environment without pip still has the copy that ensurepip would install.
    for folder in (
        sysconfig.get_config_var("WHEEL_PKG_DIR"),
        Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled"),
    ):
        if folder:
            sys.path += map(str, Path(folder).glob("pip-*.whl"))
    sys.stdout.write(importlib.import_module("pip._internal.models.index").PyPI.simple_url)


if __name__ == "__main__":
    main()
