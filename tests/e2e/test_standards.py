"""Seeded random versions, specifiers, markers, requirements and tags, against the `packaging` library."""

import os
import random
import re
import subprocess

import pytest
from packaging import tags
from packaging.markers import InvalidMarker, Marker, UndefinedComparison
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from support.runner import driver

CASES = int(os.environ.get("ABILOCK_PROPERTY_CASES", "6000"))
COMPARISONS = ["==", "!=", "<=", ">=", "<", ">", "~=", "==="]
VALUES = {
    "implementation_name": ["cpython", "pypy"],
    "implementation_version": ["3.9.1", "7.3.12", "3.13.0rc1"],
    "os_name": ["posix", "nt"],
    "platform_machine": ["x86_64", "AMD64", "arm64"],
    "platform_python_implementation": ["CPython", "PyPy"],
    "platform_release": ["", "6.1.0-13-amd64", "23.1.0", "10"],
    "platform_system": ["Linux", "Darwin"],
    "platform_version": ["", "#1 SMP", "10.0.19045"],
    "python_full_version": ["3.9.1", "3.10.0", "3.13.0rc1"],
    "python_version": ["3.9", "3.10", "3.13"],
    "sys_platform": ["linux", "win32", "darwin"],
}
EXTRAS = ["", "a", "A_b", "a.b"]


class Grammar(random.Random):
    """Small numbers make near misses likely, and `spoil` makes texts that are nearly valid."""

    def pick(self, *choices):
        return self.choice(choices)

    def maybe(self, text, chance=0.3):
        return text if self.random() < chance else ""

    def space(self):
        return self.pick("", "", " ", " \t")

    def spoil(self, text):
        if self.random() > 0.25:
            return text
        at = self.randrange(len(text) + 1)
        return (
            text[:at] + self.maybe(self.choice("01a.*-_+!=<,;()[]@'\" "), 0.7) + text[at + self.pick(0, 1) :]
        )

    def number(self):
        return self.pick("0", "0", "1", "1", "2", "01", "10", self.pick("1", "18446744073709551617"))

    def label(self, *words):
        before, after = self.pick("", ".", "-", "_"), self.maybe(self.pick(".", "-", "_"), 0.1)
        return self.maybe(before + self.choice(words) + after + self.maybe(self.number(), 0.8))

    def release(self):
        return self.maybe(self.pick("0!", "1!", "v"), 0.1) + ".".join(
            self.number() for _ in range(self.randint(1, 3))
        )

    def version(self):
        local = "+" + self.pick("1", "01", "cpu", "CPU", "cu118") + self.maybe(self.pick(".2", "-a", "_10"))
        post = self.label("post", "r", "REV") or self.maybe("-1", 0.05)
        pre = self.label("a", "b", "rc", "c", "Alpha", "beta", "pre", "preview")
        return self.release() + pre + post + self.label("dev") + self.maybe(local, 0.15)

    def clause(self):
        operand = self.pick(self.version(), self.version(), self.release(), self.release() + ".*")
        return self.space() + self.choice(COMPARISONS) + self.space() + operand + self.space()

    def specifier(self):
        return ",".join(self.clause() for _ in range(self.pick(1, 1, 1, 2)))

    def marker(self, depth=0):
        if depth < 3 and self.random() < 0.4:
            text = f"{self.marker(depth + 1)} {self.pick('and', 'or')} {self.marker(depth + 1)}"
            return self.pick(text, f"({self.space()}{text})")
        name = self.choice([*VALUES, "extra", "extra"])
        value = self.choice([*VALUES.get(name, EXTRAS), self.pick("3", "3.*", "3.9 3.10", "lin")])
        sides = [self.pick(name, name, name.replace("os_", "os.")), self.pick(f"'{value}'", f'"{value}"')]
        comparison = self.choice([*COMPARISONS[:6], "==", " in ", " not  in ", self.choice(COMPARISONS)])
        return (self.space() + comparison + self.space()).join(self.pick(sides, sides, sides[::-1]))

    def requirement(self):
        extras = self.maybe(f"[{self.space()}{self.pick('', 'a', 'A_b , c', 'x,x')}]")
        specifier = self.specifier()
        body = self.pick("", specifier, f"({specifier})", "@ https://example.com/a;b.zip ", "@file:///a ")
        parts = [
            self.pick("a", "Zope.Interface", "a--b_2", "3to2"),
            extras,
            body,
            self.maybe(f";{self.marker(2)}"),
        ]
        return "".join(self.space() + part for part in parts)


def compare(kind, questions, expect, *, read=lambda answer: answer):
    """`expect` returns None where `packaging` gives no answer to compare with."""
    text = "".join("|".join(question) + "\n" for question in questions)
    answers = subprocess.run(
        [driver("standards"), kind], input=text, capture_output=True, text=True, check=True
    )
    differences, compared = [], 0
    for question, answer in zip(questions, answers.stdout.splitlines(), strict=True):
        try:
            expected = expect(*question)
        except InvalidVersion, InvalidSpecifier, InvalidMarker, InvalidRequirement:
            expected = "invalid"
        compared += expected not in (None, "invalid")
        if expected is not None and expected != (answer if answer == "invalid" else read(answer)):
            differences.append((question, answer, expected))
    assert not sorted(differences, key=lambda difference: len(difference[0][0]))[:8]
    assert compared > len(questions) / 3


@pytest.fixture
def grammar():
    return Grammar(440)


def test_versions(grammar):
    def expect(text, other):
        a, b = Version(text), Version(other)
        return f"{a}|{a.is_prerelease:d}|{(a > b) - (a < b)}"

    compare(
        "version", [(grammar.spoil(grammar.version()), grammar.version()) for _ in range(CASES * 4)], expect
    )


def test_specifiers(grammar):
    def question():
        text = grammar.specifier()
        release = re.search(r"(\d+!)?\d+(\.\d+)*", text)[0]
        endings = ["", ".0", ".1", "a1", "a1.post1", ".dev0", ".post0", ".post1.dev1", ".post2+cpu", "+1"]
        exact = re.search(r"[^\s=<>~!][^\s,*]*", text)[0].rstrip(".")
        near = [release + ending for ending in endings] + [exact, exact.partition("+")[0] + "+cpu"]
        return (grammar.spoil(text), *(str(Version(each)) for each in [*near, grammar.version()]))

    def expect(text, *versions):
        specifier = SpecifierSet(text)
        return "".join(f"{specifier.contains(version, prereleases=True):d}" for version in versions)

    compare("specifier", [question() for _ in range(CASES)], expect)


def test_markers(grammar):
    def question():
        return (
            grammar.spoil(grammar.marker()),
            grammar.choice(EXTRAS),
            *map(grammar.choice, VALUES.values()),
        )

    def expect(text, extra, *values):
        try:
            return f"{Marker(text).evaluate(dict(zip(VALUES, values, strict=True), extra=extra)):d}" * 2
        except UndefinedComparison:
            return None

    compare("marker", [question() for _ in range(CASES)], expect)


def test_requirements(grammar):
    def normal(clause):
        version = clause.version.removesuffix(".*")
        return (
            clause.operator,
            clause.version[len(version) :],
            version if clause.operator == "===" else Version(version),
        )

    def parts(requirement):
        extras = {canonicalize_name(extra) for extra in requirement.extras}
        return canonicalize_name(requirement.name), extras, set(map(normal, requirement.specifier))

    def expect(text):
        requirement = Requirement(text)
        if any(name.endswith("_") for name in (requirement.name, *requirement.extras)):
            return "invalid"  # by PEP 508, although `packaging` lets it pass
        return *parts(requirement), requirement.url or "", requirement.marker

    def read(answer):
        text, url, marker = answer.split("|")
        return *parts(Requirement(text)), url, Marker(marker) if marker else None

    compare("requirement", [(grammar.spoil(grammar.requirement()),) for _ in range(CASES)], expect, read=read)


PLATFORMS = {
    "macos": list(tags.mac_platforms((13, 0), "arm64")),
    "x86_64-apple-darwin": list(tags.mac_platforms((13, 0), "x86_64")),
    "arm64-apple-ios": list(tags.ios_platforms((13, 0), "arm64-iphoneos")),
    "aarch64-linux-android": list(tags.android_platforms(24, "arm64_v8a")),
    "windows": ["win_amd64"],
    "aarch64-manylinux2014": ["linux_aarch64", "manylinux_2_17_aarch64", "manylinux2014_aarch64"],
    "x86_64-unknown-linux-musl": ["linux_x86_64", *(f"musllinux_1_{minor}_x86_64" for minor in (2, 1, 0))],
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_tags(grammar, platform):
    def question(minor, abi):
        def some(*choices):
            return ".".join(sorted({grammar.choice(choices) for _ in range(grammar.randint(1, 2))}))

        def wheel():
            pythons = some(
                "py2", "py3", "py37", "cp32", "cp37", "cp315", "pp310", f"cp3{minor}", f"py3{minor}"
            )
            abis = some("none", "none", "abi3", "abi3t", abi, abi, "cp37m", "cp313t")
            other = grammar.choice(grammar.choice(list(PLATFORMS.values())))
            return (
                f"a-1-{pythons}-{abis}-{some('any', other, *grammar.choices(PLATFORMS[platform], k=2))}.whl"
            )

        return (platform, str(minor), abi, *(wheel() for _ in range(CASES // 20)))

    def expect(platform, minor, abi, *wheels):
        version, systems = (3, int(minor)), PLATFORMS[platform]
        supported = [
            *tags.cpython_tags(version, [abi], systems),
            *tags.compatible_tags(version, f"cp3{minor}", systems),
        ]
        ranks = {tag: rank for rank, tag in enumerate(supported)}
        found = ([ranks[tag] for tag in parse_wheel_filename(wheel)[3] if tag in ranks] for wheel in wheels)
        return "".join(f"{min(each, default=-1)} " for each in found)

    pythons = [(6, "cp36m"), (7, "cp37m"), (10, "cp310"), (13, "cp313t"), (15, "cp315"), (15, "cp315t")]
    compare("tags", [question(*python) for python in pythons], expect)
