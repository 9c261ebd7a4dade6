"""Interpreters and targets, compared with `packaging` and with uv."""

import platform
import re
import shutil
import sys
from pathlib import Path

import pytest
from packaging import markers, tags

from support.packages import wheel
from support.runner import TOOLS, driver

RELEASE = "{}.{}".format(*sys.version_info)


@pytest.fixture
def target(abilock):
    def target(python="", version="", system="", **options):
        result = abilock.run(driver("inputs"), "target", python, version, system, **options)
        return result.stderr if result.status else result.json

    return target


def script(abilock, name, body):
    path = abilock.write(name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_the_active_interpreter_is_as_packaging_sees_it(target):
    found = target()
    listed = [f"{pair}-{system}" for pair in found["native"] for system in found["platforms"]]
    assert listed + [f"{pair}-any" for pair in found["any"]] == [str(tag) for tag in tags.sys_tags()]
    assert found["markers"] == markers.default_environment()
    assert found["prefix"] == sys.prefix


def test_a_version_alone_needs_no_interpreter(target):
    found = target(version="3.7", env={"PATH": "/absent"})
    assert (found["executable"], found["native"][0]) == ("", "cp37-cp37m")
    assert found["markers"]["python_full_version"] == "3.7.0"
    assert found["label"] == f"cp37-manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"
    assert target("3.7", env={"PATH": "/absent"}) == found
    assert target(version="3.13t")["native"][0] == "cp313-cp313t"
    assert "give `--python-version`" in target(env={"PATH": "/absent"}, status=2)


@pytest.mark.parametrize("version", ["2.7", "3", "3.5", "311", "3.x", "3.12t", "3.100"])
def test_bad_versions(target, version):
    assert "Python" in target(version=version, status=2)


def test_the_order_of_environments(abilock, target):
    def prefix(**env):
        return Path(target(env=env, cwd="sub")["prefix"]).name

    abilock.write("sub/x", "")
    for name in ("active", "conda", ".venv"):
        abilock.venv(name)
    conda = {"CONDA_PREFIX": abilock.folder / "conda"}
    assert prefix(VIRTUAL_ENV=abilock.folder / "active", **conda) == "active"
    assert prefix(**conda) == "conda"
    assert prefix(CONDA_DEFAULT_ENV="base", **conda) == ".venv"
    assert "there is no Python at" in target(env={"VIRTUAL_ENV": "/absent"}, status=2)


def test_requests(abilock, target):
    python = abilock.venv("env")
    for request in ("env", "./env", "env/bin/python", python):
        found = target(request)
        assert found["executable"] == str(python)
        assert found["sites"] == [str(abilock.folder / f"env/lib/python{RELEASE}/site-packages")]
    for request in (RELEASE, f"python{RELEASE}", f"cpython@{RELEASE}", "python3"):
        assert target(request)["prefix"] == sys.prefix
    assert "cannot find the Python `python3.1`" in target("python3.1", status=2)
    assert "not a working Python" in target(script(abilock, "fake", "echo hello"), status=2)


def test_no_package_of_the_environment_runs(abilock, target):
    abilock.venv("env")
    abilock.write(f"env/lib/python{RELEASE}/site-packages/a.pth", "import os; os.mkdir('ran')\n")
    abilock.write("sysconfig.py", "import os; os.mkdir('ran')\n")
    target("env", env={"PYTHONPATH": "."})
    assert not (abilock.folder / "ran").exists()


def test_the_cache_follows_an_environment_made_again(abilock, target):
    abilock.venv("env")
    before = target("env")["sites"]
    shutil.rmtree(abilock.folder / "env")
    abilock.run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "env")
    assert len(target("env")["sites"]) > len(before)


def test_a_pyenv_shim_runs_once_for_each_choice(abilock, target):
    for name in ("one", "two"):
        abilock.venv(f"pyenv/versions/{name}")
    choice = "${PYENV_VERSION:-$(/bin/cat .python-version)}"
    shim = script(
        abilock, "pyenv/shims/python3", f'echo >>log; exec $PWD/pyenv/versions/{choice}/bin/python "$@"'
    )

    def prefix(**env):
        return Path(target(env={"PATH": shim.parent} | env)["prefix"]).name

    for name in ("one", "two", "one"):
        abilock.write(".python-version", name)
        assert prefix() == name
    assert prefix(PYENV_VERSION="two") == "two"
    assert abilock.read("log") == "\n" * 3


def test_another_launcher_is_asked_each_time(abilock, target):
    launcher = script(abilock, "launcher", 'exec $PWD/$CHOICE/bin/python "$@"')
    for name in ("one", "two"):
        abilock.venv(name)
        assert Path(target(launcher, env={"CHOICE": name})["prefix"]).name == name


def test_every_platform_of_uv(abilock, target):
    """uv must see the same markers, take each of our platform tags, and take no newer one."""
    listing = abilock.run(TOOLS / "uv", "pip", "compile", "--python-platform", "?", status=2).stderr
    names = re.search(r"possible values: (.*)\]", listing)[1].split(", ")
    found = {name: target(version="3.12", system=name) for name in names}
    known = {tag for each in found.values() for tag in each["platforms"][:2]} | {"macosx_14_0_arm64"}
    known = sorted(tag for tag in known if not tag.startswith("linux_"))
    variables = ["os_name", "sys_platform", "platform_system", "platform_machine"]
    for number, tag in enumerate(known):
        wheel("probe", str(number), tag=f"py3-none-{tag}").write(abilock.folder / "wheels")
    for name, ours in found.items():
        marker = " and ".join(f"{key} == '{ours['markers'][key]}'" for key in variables)
        command = [
            TOOLS / "uv",
            "pip",
            "compile",
            "-",
            "--no-index",
            "-f",
            "wheels",
            "--python-platform",
            name,
        ]
        taken = [number for number, tag in enumerate(known) if tag in ours["platforms"]]
        best = next(known.index(tag) for tag in ours["platforms"] if tag in known)
        others = ",".join(f"!={number}" for number in taken)
        assert abilock.run(*command, stdin=f"probe=={best} ; {marker}").pins == {"probe": str(best)}, name
        assert abilock.run(*command, stdin=f"probe{others}", status=None).status == 1, name


def test_platform_versions(target):
    assert target(version="3.12", system="macos", env={"MACOSX_DEPLOYMENT_TARGET": "15.2"})["label"] == (
        "cp312-macosx_15_0_arm64"
    )
    assert target(version="3.9", system="ppc64le-manylinux_2_24")["label"] == "cp39-manylinux_2_24_ppc64le"
    assert "not a known platform" in target(version="3.9", system="solaris", status=2)
