"""Environments with packages really installed in them, and projects that compile against a replica."""

import json
import sys
import sysconfig
import zipfile
from io import BytesIO

from support.native import EXTENSION_SUFFIX, MODULE
from support.packages import PYTHON_TAG

SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"

# Like a real extension, it needs whichever function the torch at hand declares.
SOURCE = MODULE.format(name="_C", source="#include <api.h>", call="c10::API()")

BACKEND = """
import pathlib, subprocess, zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    import torch
    home = pathlib.Path(torch.__file__).parent
    subprocess.check_call(["c++", "-shared", "-fPIC", "ext.cpp", "-I", home, "-I", {include!r},
                           home / "lib/libc10.so", "-o", "_C.so"])
    name = "{name}-1.0-{tag}.whl"
    files = {{
        "{name}/__init__.py": "import torch\\nfrom ._C import call\\n",
        "{name}/_C.so": pathlib.Path("_C.so").read_bytes(),
        "{name}-1.0.dist-info/METADATA": pathlib.Path("PKG-INFO").read_text(),
        "{name}-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\nTag: {tag}\\n",
    }}
    record = "{name}-1.0.dist-info/RECORD"
    files[record] = "".join(f"{{path}},,\\n" for path in [*files, record])
    with zipfile.ZipFile(pathlib.Path(folder, name), "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return name
"""

SETUP = """
import pathlib, setuptools, torch
home = pathlib.Path(torch.__file__).parent
c10 = str(home / "lib/libc10.so")
module = setuptools.Extension("{name}._C", ["ext.cpp"], include_dirs=[str(home)], extra_objects=[c10])
setuptools.setup(name="{name}", version="1.0", packages=["{name}"], ext_modules=[module])
"""


def buildable_torch(replicas, version, function, **options):
    return replicas.torch(
        version,
        [f"{function}()"],
        files={"torch/api.h": f"namespace c10 {{ int {function}(); }}\n#define API {function}\n"},
        **options,
    )


def extension_files(name):
    """For `sdist`: a build that needs torch and no tool."""
    tag = f"{PYTHON_TAG}-{PYTHON_TAG}-{sysconfig.get_platform().replace('-', '_')}"
    return {
        "pyproject.toml": "[build-system]\nrequires = ['torch']\n"
        "build-backend = 'backend'\nbackend-path = ['.']\n",
        "backend.py": BACKEND.format(name=name, tag=tag, include=sysconfig.get_path("include")),
        "ext.cpp": SOURCE,
    }


def setuptools_files(name):
    """The module is imported only by a submodule, as in many research projects."""
    return {
        "setup.py": SETUP.format(name=name),
        "ext.cpp": SOURCE,
        f"{name}/__init__.py": "",
        f"{name}/layers.py": f"import torch\nfrom {name} import _C\ncall = _C.call\n",
    }


class Environment:
    def __init__(self, abilock, name="venv"):
        self.abilock = abilock
        self.python = abilock.venv(name)
        self.prefix = abilock.folder / name
        self.site = self.prefix / SITE

    def add(self, *packages):
        """Installs exactly these wheels, whether or not they go together."""
        paths = [package.write(self.abilock.folder / "wheels") for package in packages]
        self.abilock.install(self.python, "--no-deps", "--reinstall", "--no-cache", *paths, installer="uv")
        return self

    def add_as_conda(self, name, version, *, package=None, files=None, depends=()):
        """Links a wheel's files and others, from the prefix, and records them as conda does."""
        members = {path: item.read_bytes() for path, item in (files or {}).items()}
        if package:
            with zipfile.ZipFile(BytesIO(package.data)) as archive:
                members |= {f"{SITE}/{path}": archive.read(path) for path in archive.namelist()}
        record = {
            "name": name,
            "version": version,
            "build": "0",
            "depends": list(depends),
            "files": list(members),
        }
        self.abilock.write_all(
            self.prefix.name, members | {f"conda-meta/{name}-{version}-0.json": json.dumps(record)}
        )

    def module_path(self, package):
        return self.site / package / f"_C{EXTENSION_SUFFIX}"

    def works(self, code, **options):
        return self.abilock.run(self.python, "-c", code, status=None, **options).status == 0

    def check(self, *arguments, **options):
        return self.abilock("check", self.prefix, *arguments, **options)

    def fault(self, *arguments, **options):
        """The only one."""
        (fault,) = self.check("--json", *arguments, status=1, **options).json["faults"]
        return fault

    def install(self, requirements, *arguments, **options):
        self.abilock.write("requirements.txt", requirements)
        return self.abilock("install", "requirements.txt", "--env", self.prefix, *arguments, **options)

    def snapshot(self):
        return {
            path: path.stat().st_mtime_ns
            for path in self.site.rglob("*")
            if "__pycache__" not in path.parts and path.is_file()
        }
