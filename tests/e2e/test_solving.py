"""Choices that metadata decides."""

import pytest

from support.packages import sdist, wheel


def add(index, text, **options):
    """Each line is `name version requirement...`."""
    for name, version, *requires in map(str.split, text.strip().splitlines()):
        index.add(wheel(name, version, requires), **options)


@pytest.mark.parametrize(
    ("text", "options", "version"),
    [
        ("a", [], "2"),
        ("a>2", [], "3a1"),
        ("a", ["--pre"], "3a1"),
        ("a", ["--prerelease", "allow"], "3a1"),
        ("a>2", ["--prerelease", "disallow"], None),
        ("a>2", ["--prerelease", "explicit"], None),
        ("a>=3a1", ["--prerelease", "explicit"], "3a1"),
        ("--all-releases A\na", [], "3a1"),
        ("--all-releases b\na", [], "2"),
        ("--only-final a\na>2", [], None),
        ("--only-final :all:\na>=3a1", [], None),
        ("--only-final :all:\n--all-releases a\na", [], "3a1"),
        ("--pre\n--only-final a\na", [], "2"),
        ("--only-final a\na", ["--prerelease", "allow"], "3a1"),
        ("a", ["--resolution", "lowest"], "1"),
        ("a>3", [], None),
        ("a==4", [], "4"),
    ],
)
def test_prereleases_yanks_and_order(abilock, index, text, options, version):
    add(index, "a 1\na 2\na 3a1")
    add(index, "a 4", yanked=True)
    assert abilock.resolve(text, *options, status=0 if version else 1).pins.get("a") == version


def test_constraints_overrides_and_modes(abilock, index):
    add(index, "a 1 b<3\na 2 b<3\nb 1\nb 2\nb 3\nc 1")
    assert abilock.resolve("a", "-c", abilock.write("c.txt", "b<2\nc==1")).pins == {"a": "2", "b": "1"}
    assert abilock.resolve("a", "--override", abilock.write("o.txt", "b==3")).pins == {"a": "2", "b": "3"}
    assert abilock.resolve("a", "--override", abilock.write("o.txt", "b; python_version<'3'")).pins == {
        "a": "2"
    }
    assert abilock.resolve("a", "--resolution", "lowest-direct").pins == {"a": "1", "b": "2"}
    assert abilock.resolve("a", "--no-deps").pins == {"a": "2"}


def test_an_extra_that_conflicts_moves_its_package(abilock, index):
    index.add(wheel("a", "1", extras={"x": ["c==1"]}), wheel("a", "2", extras={"x": ["c==2"]}))
    add(index, "b 1 d\nd 1 a[x]\nc 1\nc 2")
    assert abilock.resolve("a\nb\nc==1").pins["a"] == "1"


def test_requires_python_and_binary_policy(abilock, index):
    index.add(wheel("a", "1"), sdist("a", "2"), wheel("a", "3", requires_python=">=3.99"))
    assert abilock.resolve("a").pins == {"a": "2"}
    assert abilock.resolve("a", "--only-binary", ":all:").pins == {"a": "1"}
    assert "needs Python >=3.99" in abilock.resolve("a==3", status=1).stderr


def test_a_package_that_is_rejected_often_goes_first(abilock, index):
    add(index, "base 1\nbase 2\napp 1")
    add(index, "\n".join(f"app {n} base<2" for n in range(2, 10)))
    assert abilock.resolve("base\napp").pins == {"app": "9", "base": "1"}


def test_lockstep_takes_few_rounds_and_reads_as_ranges(abilock, index):
    add(
        index,
        "url 1\nurl 2\n"
        + "\n".join(f"top {n} core=={n}\ncore {n} url>={1 + (n > 3)}" for n in range(1, 200)),
    )
    assert abilock.resolve("url<2\ntop").pins == {"core": "3", "top": "3", "url": "1"}
    assert abilock.resolve("url<2\ntop>9", status=1).stderr.splitlines()[1:5] == [
        "  requirements.txt:2 asks for `top>9`",
        "  top 10 to 199 need core within 10 to 199",
        "  core 10 to 199 need `url>=2`",
        "  requirements.txt:1 asks for `url<2`",
    ]


def test_invalid_metadata_rules_a_release_out(abilock, index):
    index.add(
        wheel("a", "1"), wheel("a", "2", ["b (>=1.0"]), wheel("a", "3", ["b @ https://example.com/b.whl"])
    )
    assert abilock.resolve("a").pins == {"a": "1"}


@pytest.mark.parametrize(
    "bounds", [">=1.0.*", "(>=1.0.*) ; extra == 'x'", ">='1.0'", ">=1.0.", "==1.0*", ">=1.0+cpu", ">=1.0<3"]
)
def test_a_wheel_that_pip_and_uv_find_invalid_is_passed_over(abilock, index, bounds):
    index.add(wheel("a", "1", ["b>=1.0,"]), wheel("a", "2", [f"b {bounds}"]), wheel("b", "1.0"))
    assert abilock.resolve("a").pins == {"a": "1", "b": "1.0"}
    assert f"its requirement `b {bounds}` is invalid" in abilock.resolve("a==2", status=1).stderr


def test_a_dead_end_below_a_capped_package_rules_out_only_what_was_tried(abilock, index):
    add(index, "top 1 mid<=2\nmid 1\nmid 2 low\nmid 3\nlow 1 gone>1\ngone 1")
    assert abilock.resolve("top").pins == {"top": "1", "mid": "1"}
