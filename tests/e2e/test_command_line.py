import os
import pty
import re
import subprocess
import time

import pytest

from support.packages import wheel
from support.runner import PROGRAM


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["resolve", "--pyton", "3"], "did you mean `--python`?"),
        (["reslove"], "did you mean `resolve`?"),
        (["resolve", "-o"], "needs a value"),
        (["resolve", "missing.txt"], "missing.txt"),
        (["resolve", "-", "--resolution", "newest"], "one of `highest lowest lowest-direct`"),
        (["resolve", "-", "--gpu", "a100"], "such as `sm_86`"),
        ([], "a command is needed"),
    ],
)
def test_mistakes_are_named(abilock, words, message):
    assert message in abilock(*words, status=2).stderr


def test_an_error_as_json(abilock):
    assert "missing.txt" in abilock("resolve", "missing.txt", "--json", status=2).json["error"]


def test_help_man_page_and_completion_agree(abilock):
    man, zsh = abilock("generate", "man").stdout.replace("\\-", "-"), abilock("generate", "zsh").stdout
    for command in re.findall(r"(?m)^  (\w+) ", abilock("--help").stdout):
        options = re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", abilock(command, "--help").stdout)
        script = abilock("generate", "bash").stdout
        script += f'COMP_WORDS=(abilock {command} --); COMP_CWORD=2; _abilock; echo "${{COMPREPLY[@]}}"'
        assert abilock.run("bash", "-c", script).stdout.split() == options
        assert "--json" in options
        assert all(option in man and option in zsh for option in options)


def test_cache_clean_removes_only_its_own(abilock, index):
    index.add(wheel("a", "1"))
    abilock.resolve("a")
    (abilock.cache / "mine").write_text("")
    assert abilock("cache", "dir").stdout == f"{abilock.cache}\n"
    abilock("cache", "clean")
    assert [path.name for path in abilock.cache.iterdir()] == ["mine"]


def test_quiet_and_verbose(abilock, index):
    index.add(wheel("a", "1"))
    assert "listing a" in abilock.resolve("a", "-v").stderr
    assert abilock.resolve("a", "-q").stderr == ""


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_progress_and_colour(abilock, index, no_colour):
    index.fault = lambda _: time.sleep(0.5)
    ours, theirs = pty.openpty()
    environment = abilock.env | {"TERM": "xterm", "NO_COLOR": no_colour}
    subprocess.run([PROGRAM, "resolve", "-"], input=b"a", stderr=theirs, env=environment, check=False)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "requests, 0.0 MB  listing a" in shown
    assert ("\033[1;31merror:" in shown) != bool(no_colour)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("packages:\n  - package: a\n    built_fro: b\n", "r.yaml:3: unknown key `built_fro`"),
        ("packages:\n  - package: a>>1\n", "r.yaml:2: in `a>>1`"),
        ("packages:\n  - built_for: b\n", "r.yaml:2: this entry needs `package`"),
        ("\npackage: []\n", "r.yaml:2: unknown section"),
        ("packages:\n\t- package: a\n", "r.yaml:2:"),
    ],
)
def test_a_bad_rule_file_gives_its_line(abilock, text, message):
    abilock.write("r.yaml", text)
    assert message in abilock.resolve("", "--rules", "r.yaml", status=2).stderr


def test_a_rule_file_in_another_encoding_is_named(abilock):
    abilock.write("r.yaml", "packages: []\n# déjà vu\n".encode("cp1252"))
    assert "r.yaml:2: this is not UTF-8" in abilock.resolve("", "--rules", "r.yaml", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rule_files_as_people_save_them(abilock, index, encoding):
    index.add(wheel("a-b", "1"), wheel("c", "1"), wheel("c", "2"))
    text = "# Règles\r\npackages:\r\n  - package:  A_B == 1   # déjà vu\r\n    constrains: [ C < 2 ]\r\n"
    abilock.write("r.yaml", text.encode(encoding))
    assert abilock.resolve("a-b\nc", "--rules", "r.yaml").pins["c"] == "1"
