"""Builds installable wheels and source archives in memory, the same bytes each time."""

import base64
import gzip
import hashlib
import io
import platform
import re
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

PYTHON_TAG = f"cp{sys.version_info.major}{sys.version_info.minor}"
# For wheels with compiled members, which the tests' own interpreter can install.
NATIVE_TAG = f"{PYTHON_TAG}-{PYTHON_TAG}-linux_{platform.machine()}"


def normalize(name):
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass
class Package:
    name: str
    version: str
    filename: str
    data: bytes
    metadata: bytes
    requires_python: str | None = None

    def digest(self, algorithm):
        return hashlib.new(algorithm, self.data).hexdigest()

    @property
    def sha256(self):
        return self.digest("sha256")

    def write(self, folder):
        path = Path(folder) / self.filename
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.data)
        return path


def core_metadata(
    name, version, requires=(), *, extras=None, requires_python=None, metadata_version="2.2", headers=()
):
    """`extras` maps each extra to its requirements, and `headers` are further lines."""
    lines = [f"Metadata-Version: {metadata_version}", f"Name: {name}", f"Version: {version}", *headers]
    if requires_python:
        lines.append(f"Requires-Python: {requires_python}")
    lines += [f"Requires-Dist: {requirement}" for requirement in requires]
    for extra, requirements in (extras or {}).items():
        lines.append(f"Provides-Extra: {extra}")
        for requirement in requirements:
            text, _, marker = requirement.partition(";")
            condition = f"({marker.strip()}) and " if marker else ""
            lines.append(f'Requires-Dist: {text.strip()} ; {condition}extra == "{extra}"')
    return "\n".join([*lines, ""]).encode()


def _contents(files):
    """Members are given as text, bytes or the path of a file."""
    return {
        name: item.read_bytes()
        if isinstance(item, Path)
        else item.encode()
        if isinstance(item, str)
        else item
        for name, item in files.items()
        if item is not None
    }


def zip_bytes(files, compression=zipfile.ZIP_DEFLATED, level=None):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in _contents(files).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, compression, level)
    return stream.getvalue()


def tar_bytes(files, links=None):
    """A .tar.gz; `links` maps the names of symbolic links, which come first, to their targets."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, target in (links or {}).items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
        for name, data in _contents(files).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(stream.getvalue(), mtime=0)


def _record_line(name, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def wheel(
    name,
    version,
    requires=(),
    *,
    files=None,
    tag="py3-none-any",
    build=None,
    compression=zipfile.ZIP_DEFLATED,
    **fields,
):
    """`files` defaults to a package that knows its version. `fields` go to `core_metadata`."""
    module = normalize(name).replace("-", "_")
    info = f"{module}-{version}.dist-info"
    pythons, abis, platforms = (part.split(".") for part in tag.split("-"))
    description = [
        "Wheel-Version: 1.0",
        "Generator: tests",
        f"Root-Is-Purelib: {str(platforms == ['any']).lower()}",
        *(f"Tag: {python}-{abi}-{system}" for python in pythons for abi in abis for system in platforms),
        *([f"Build: {build}"] if build else []),
    ]
    if files is None:
        files = {f"{module}/__init__.py": f"__version__ = {version!r}\n"}
    members = _contents(files)
    metadata = members.setdefault(f"{info}/METADATA", core_metadata(name, version, requires, **fields))
    members[f"{info}/WHEEL"] = "\n".join([*description, ""]).encode()
    record = "".join(_record_line(*member) for member in members.items())
    members[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n"
    filename = "-".join([module, version, *([str(build)] if build else []), tag]) + ".whl"
    data = zip_bytes(members, compression)
    return Package(name, version, filename, data, metadata, fields.get("requires_python"))


def sdist(name, version, requires=(), *, files=None, ending=".tar.gz", **fields):
    """`files` lie under the top folder beside PKG-INFO, which `{"PKG-INFO": None}` leaves out."""
    top = f"{normalize(name).replace('-', '_')}-{version}"
    metadata = core_metadata(name, version, requires, **fields)
    members = {f"{top}/{path}": item for path, item in ({"PKG-INFO": metadata} | (files or {})).items()}
    data = zip_bytes(members) if ending == ".zip" else tar_bytes(members)
    return Package(name, version, top + ending, data, metadata, fields.get("requires_python"))
