"""Locks as each released format wrote them still hold their pins. The files in stored/ never change."""

from pathlib import Path

import pytest

from support.conda import Channel, build, environment
from support.packages import wheel

STORED = Path(__file__).parent / "stored"


def copy(abilock, index, path):
    return abilock.write(path.name, path.read_text().replace("https://example.com", index.origin))


def named(*names):
    paths = [path for name in names for path in sorted(STORED.glob(f"*/{name}"))]
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(STORED)))


@named("r.lock", "pylock.toml")
def test_python_locks(abilock, index, path):
    index.add(wheel("a", "1", ["b"]), wheel("a", "2"), wheel("b", "1"), wheel("b", "2"))
    target = ["--python-version", "3.12", "--python-platform", "linux"]
    result = abilock(
        "resolve", abilock.write("r.txt", "a"), "-o", copy(abilock, index, path), *target, "--json"
    )
    assert {each["name"]: each["version"] for each in result.json["packages"]} == {"a": "1", "b": "1"}


@named("conda-lock.yml", "environment.explicit.txt")
def test_conda_locks(abilock, index, path):
    channel = Channel(index).add(build("c", "1"), build("c", "2"))
    abilock.write("environment.yml", environment([channel.url], ["c"]))
    result = abilock("resolve", "environment.yml", "-o", copy(abilock, index, path), "--json")
    assert [(each["name"], each["version"]) for each in result.json["conda_packages"]] == [("c", "1")]
