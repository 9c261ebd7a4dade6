"""pip's configuration files and variables, compared with what pip itself makes of them."""

import random

import pytest
from pip._internal.models.index import PyPI

from support.runner import TOOLS, driver

ASK_PIP = """
import json, sys
from pip._internal.commands import create_command
sys.prefix = sys.argv[1]
options, _ = create_command("install").parse_args([])
print(json.dumps(vars(options), default=str))
"""
KEYS = ["index_url", "extra_index_urls", "find_links", "trusted_hosts", "no_index", "pre", "constraints"]


def random_settings(choose, label):
    addresses = [f"https://example.com/{label}/{n}" for n in range(2)]
    settings = {
        "index-url": addresses[:1],
        "extra-index-url": addresses,
        "find-links": addresses[::-1],
        "trusted-host": [f"{label}.example.com"],
        "no-index": [choose.choice(["yes", "False", "1", "off"])],
        "pre": [choose.choice(["true", "0"])],
        "constraint": [f"{label}.txt", "other.txt"],
        "progress-bar": ["off"],
    }
    names = choose.sample(sorted(settings), 2)
    return {name: settings[name] if choose.random() < 0.85 else [] for name in names}


def random_file(choose, label):
    lines = ["; a comment"]
    for section in choose.sample(["global", "install", "download"], 2):
        lines.append(f"[{section}]")
        for name, words in random_settings(choose, f"{label}-{section}").items():
            name = choose.choice([name, name.upper(), name.replace("-", "_")])
            between = choose.choice([" ", "\n    ", "\n\n  # a comment\n\t"]) if len(words) > 1 else ""
            lines.append(name + choose.choice([" = ", "=", ": "]) + between + between.join(words))
    return choose.choice(["\n", "\r\n"]).join(lines)


@pytest.mark.parametrize("seed", range(10))
def test_precedence_is_pips(abilock, seed):
    choose = random.Random(seed)
    files = [
        "xdg/pip/pip.conf",
        "../home/.pip/pip.conf",
        "../home/.config/pip/pip.conf",
        "env/pip.conf",
        "named",
    ]
    for number, name in enumerate(files):
        abilock.write(name, random_file(choose, f"file{number}"))
    abilock.write("xdg2/pip/pip.conf", "[global]\nindex-url = https://example.com/machine\n")
    env = {
        "XDG_CONFIG_DIRS": f"{abilock.folder}/xdg:{abilock.folder}/xdg2",
        "PIP_CONFIG_FILE": choose.choice([None, "named", "absent"]),
        "PIP_INDEX_URL": None,
    }
    for name, words in random_settings(choose, "variable").items():
        env["PIP_" + name.upper().replace("-", "_")] = " ".join(words)
    ours = abilock.run(driver("inputs"), "settings", "env", env=env).json
    pips = abilock.run(TOOLS / "python", "-c", ASK_PIP, "env", env=env).json
    ours["index_url"] = ours["index_url"] or PyPI.simple_url
    assert {key: ours[key] for key in KEYS} == {key: pips[key] for key in KEYS}


def test_the_null_file_turns_all_files_off(abilock):
    abilock.write("env/pip.conf", "[global]\npre = yes\n")
    assert abilock.run(driver("inputs"), "settings", "env").json["pre"] is False


def test_certificates_and_timeouts(abilock):
    env = {"SSL_CERT_FILE": "/a.pem", "REQUESTS_CA_BUNDLE": "/b.pem", "PIP_DEFAULT_TIMEOUT": "7.5"}
    found = abilock.run(driver("inputs"), "settings", "", env=env).json
    assert (found["cert"], found["timeout"]) == ("/b.pem", 7)
    assert (
        abilock.run(driver("inputs"), "settings", "", env=env | {"PIP_CERT": "/c.pem"}).json["cert"]
        == "/c.pem"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("index-url = https://me:hunter2@example.com\n", "pip.conf:1: expected a section"),
        ("[global]\nfind-links =\n  a\n\nhunter2\n", "pip.conf:5: expected `name = value`"),
        ("[global]\nindex-url = 'https://example.com'\n", "pip.conf:2: bad value"),
        ("[global]\n\npre = hunter2\n", "pip.conf:3: bad value for pip's `pre`"),
        ("[global]\nindex-url = https://me:hunter2/@example.com\n", "pip.conf:2: bad value"),
    ],
)
def test_a_bad_file_is_named_and_not_shown(abilock, content, message):
    abilock.write("pip.conf", content)
    result = abilock.run(driver("inputs"), "settings", "", env={"PIP_CONFIG_FILE": "pip.conf"}, status=2)
    assert result.stderr.startswith(message)
    assert "hunter2" not in result.stderr
