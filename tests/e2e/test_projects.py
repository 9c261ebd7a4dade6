"""pyproject.toml and setup scripts as inputs: extras, groups and sources."""

import pytest

from support.packages import wheel
from support.runner import TOOLS
from support.sources import backend_files

PROJECT = """# café
[project]
name = "My.App"
version = "1.0"
dependencies = ["a<2", "absent ; os_name == 'nt'"]

[project.optional-dependencies]
Fast_Path = ["b"]
docs = ["c", "my-app[all] ; os_name == 'nt'"]
all = ["my_app[fast-path,docs]", "d"]

[dependency-groups]
lint = ["c==1"]
Dev = [{ include-group = "lint" }, "d"]
itself = ["my-app[fast-path]"]
"""


@pytest.fixture
def resolve(abilock, index):
    index.add(*(wheel(name, version) for name in "abcd" for version in "12"))

    def resolve(content, *arguments, **options):
        abilock.write("pyproject.toml", content)
        return abilock("resolve", "pyproject.toml", "-o", "-", *arguments, **options)

    return resolve


@pytest.mark.parametrize(
    ("arguments", "more"),
    [
        ("", {}),
        ("--extra fast.path", {"b": "2"}),
        ("--extra docs", {"c": "2"}),
        ("--extra all", {"b": "2", "c": "2", "d": "2"}),
        ("--all-extras", {"b": "2", "c": "2", "d": "2"}),
        ("--extra docs --python-platform linux --group dev", {"c": "1", "d": "2"}),
        ("--group pyproject.toml:itself", {"b": "2"}),
    ],
)
def test_extras_and_groups(resolve, arguments, more):
    assert resolve(PROJECT, *arguments.split()).pins == {"a": "1"} | more


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_projects_as_people_save_them(resolve, encoding):
    assert resolve(PROJECT.replace("\n", "\r\n").encode(encoding)).pins == {"a": "1"}


def test_the_file_name_in_any_case(abilock, resolve):
    abilock.write("PyProject.TOML", PROJECT)
    assert abilock("resolve", "PyProject.TOML", "-o", "-").pins == {"a": "1"}


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (PROJECT, "--extra nope", "`pyproject.toml` has no extra `nope`"),
        (PROJECT, "--group nope", "there is no dependency group `nope`"),
        (
            PROJECT.replace('"c==1"', "{include-group='dev'}"),
            "--group dev",
            ":13: the group `dev` includes itself",
        ),
        (PROJECT.replace("a<2", "a<<2"), "", "pyproject.toml:5: expected a version\n  a<<2\n    ^"),
        (PROJECT.replace('["b"]', '"b"'), "--all-extras", ":8: `Fast_Path` must be a list"),
        (PROJECT.replace('["b"]', "[1]"), "--all-extras", ":8: expected a requirement in quotes"),
        (PROJECT.replace('= "1.0"', "= one"), "", "\n  version = one\n"),
        (PROJECT + "LINT = ['b']", "--group dev", ":16: `lint` and `LINT` are the same name"),
        (PROJECT.replace("docs = ", "fast-path = "), "--all-extras", "`fast-path` are the same name"),
        (PROJECT.replace('"lint" }', '"lint", x = 1 }'), "--group dev", ":14: `include-group` must be alone"),
        ("a" + ".a" * 100_000 + " = 1", "", "nested deeper than the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults_are_named(resolve, content, arguments, message):
    assert message in resolve(content, *arguments.split(), status=2).stderr


def test_dynamic_dependencies_come_from_the_backend(abilock, resolve):
    requires = ["a<2", "b ; extra == 'x' and os_name == 'posix'", "app[x] ; extra == 'y'", "c ; extra == 'z'"]
    files = backend_files("app", "1", repr(requires), headers=[f"Provides-Extra: {extra}" for extra in "xyz"])
    abilock.write_all(".", files)
    content = files["pyproject.toml"] + "[project]\nname = 'app'\ndynamic = ['version', 'dependencies']\n"
    assert "builds are off" in resolve(content, "--no-build", status=2).stderr
    result = resolve(content, "--extra", "y")
    assert result.pins == {"a": "1", "b": "2"}
    assert "running the build backend" in result.stderr


def test_limits_in_the_uv_table(resolve):
    limits = "[tool.uv]\nconstraint-dependencies = ['b<2', 'c<2']\noverride-dependencies = ['a==2']\n"
    assert resolve(PROJECT + limits, "--extra", "fast-path").pins == {"a": "2", "b": "1"}


def test_sources_are_never_taken_from_the_index(abilock, resolve, make_index):
    other = make_index().add(wheel("c", "0.5"), wheel("d", "9"))
    for name in "ab":
        abilock.write(f"libs/{name}/pyproject.toml", f"[project]\nname = '{name}'\nversion = '0.1'\n")
    result = resolve(
        f"""{PROJECT}
[tool.uv.workspace]
members = ["libs/*"]
[tool.uv.sources]
a = {{ path = "libs/a" }}
B = {{ workspace = true }}
c = [{{ index = "other", marker = "os_name == 'posix'" }}]
d = {{ index = "other", marker = "os_name == 'nt'" }}
[[tool.uv.index]]
name = "other"
url = "{other.url}"
explicit = true
""",
        "--all-extras",
    )
    assert "libs/a" in result.stdout
    assert "-e ./libs/b" in result.stdout
    assert "c-0.5" in result.stdout or result.pins["c"] == "0.5"
    assert result.pins["d"] == "2"


@pytest.mark.parametrize("member", ["libs/app", "libs/left-out", "elsewhere"])
def test_a_workspaces_sources_hold_for_its_members(abilock, resolve, make_index, member):
    other = make_index().add(wheel("c", "0.5"), wheel("d", "0.5"))
    root = f"""[tool.uv.workspace]
members = ["libs/*"]
exclude = ["libs/left-*"]
[tool.uv.sources]
a = {{ workspace = true }}
b = {{ path = "vendor/b" }}
c = {{ index = "other" }}
d = {{ path = "absent" }}
[[tool.uv.index]]
name = "other"
url = "{other.url}"
explicit = true
"""
    is_member = member == "libs/app"
    own = "[tool.uv.sources]\nd = { index = 'other' }\n" if is_member else ""
    abilock.write("pyproject.toml", root)
    for folder in ("libs/a", "vendor/b"):
        abilock.write(f"{folder}/pyproject.toml", f"[project]\nname = '{folder[-1]}'\nversion = '0.1'\n")
    project = f"[project]\nname = 'app'\nversion = '1'\ndependencies = ['a', 'b', 'c', 'd']\n{own}"
    abilock.write(f"{member}/pyproject.toml", project)
    ours = abilock("resolve", "pyproject.toml", "-o", "-", cwd=member)
    uvs = abilock.run(TOOLS / "uv", "pip", "compile", "pyproject.toml", cwd=member)
    if is_member:
        assert uvs.pins == {"c": "0.5", "d": "0.5"}
        assert all(part in ours.stdout for part in ("-e ../../libs/a", "../../vendor/b"))
        assert all(f"{name} @ {other.origin}/files/{name}-0.5-" in ours.stdout for name in "cd")
    else:
        assert ours.pins == uvs.pins == dict.fromkeys("abcd", "2")
