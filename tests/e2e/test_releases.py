"""Extensions that link with several releases of torch, and were built for one."""

import pytest

from support.packages import NATIVE_TAG, wheel


@pytest.fixture
def torches(index, replicas):
    for minor in (3, 4, 5):
        index.add(
            replicas.torch(f"2.{minor}.0", ["resize()", *["aoti_torch_new()"] * (minor > 3)]),
            uploaded=f"2024-0{minor}-10T00:00:00Z",
        )
    return index


LATE = "2024-12-01T00:00:00Z"


@pytest.mark.parametrize(
    ("version", "options"),
    [
        ("1", {"extras": {"exact": ["torch==2.4.0"]}}),
        ("1", {"files": {"ext/version.py": "pytorch_version = '2.4.0+cu121'\n"}}),
        ("1", {"files": {"ext/cpp_lib.json": '{"version": {"cuda": null, "torch": "2.4.0"}}'}}),
        ("1+pt24cpu", {}),
        ("1+cu12torch2.4cxx11abitrue", {}),
        ("1+cu.12.8.torch.2.4", {}),
    ],
)
def test_a_label_holds_it_to_that_minor(abilock, torches, replicas, version, options):
    torches.add(replicas.extension(version, **options), uploaded=LATE)
    assert abilock.resolve("ext").pins["torch"] == "2.4.0"
    assert "was built for `torch==2.4.*`" in abilock.resolve("ext\ntorch==2.5.0", status=1).stderr


def test_a_pages_address_is_a_label(abilock, torches, replicas):
    package = replicas.extension("1")
    torches.files[f"/dist/torch2.4/{package.filename}"] = package.data
    torches.files["/dist/torch2.4/index.html"] = f'<a href="{package.filename}">x</a>'.encode()
    assert abilock.resolve("ext", "-f", f"{torches.origin}/dist/torch2.4/index.html").pins["torch"] == "2.4.0"


def test_symbols_overrule_a_label(abilock, torches, replicas):
    torches.add(replicas.extension("1+pt23", ["resize()", "aoti_torch_new()"]), uploaded=LATE)
    assert abilock.resolve("ext").pins["torch"] == "2.5.0"


@pytest.fixture
def unsized(index, replicas):
    """A page without sizes, so that each torch may be large. `resize` is gone from 2.5 on."""
    index.formats = ("html",)
    for minor in range(3, 9):
        index.add(replicas.torch(f"2.{minor}.0", ["resize()"] * (minor < 5) + ["reshape()"] * (minor > 3)))
    return index


def torches_read(index):
    return {
        path.split("-")[1]
        for path in index.paths()
        if path.startswith("/files/torch") and path.endswith(".whl")
    }


def test_a_label_spares_reading_the_releases_that_it_rules_out(abilock, unsized, replicas):
    unsized.add(replicas.extension("1+pt23"))
    result = abilock.resolve("ext")
    assert result.pins["torch"] == "2.3.0"
    assert "needs `c10::resize()`, which 2.8.0 lacks, and was built for `torch==2.3.*`" in result.stderr
    assert torches_read(unsized) == {"2.8.0", "2.3.0"}


def test_a_false_label_spares_nothing(abilock, unsized, replicas):
    unsized.add(replicas.extension("1+pt23", ["resize()", "reshape()"]), uploaded=LATE)
    result = abilock.resolve("ext")
    assert result.pins["torch"] == "2.4.0"
    assert "which 2.5 and later lack" in result.stderr


@pytest.mark.parametrize(
    "rule",
    [
        "package: ext==1, built_for: torch==2.3.*",
        "package: [other, ext], built_for: torch, releases: {1.0: 2.3, 1.1: 2.4}",
    ],
)
def test_a_rule_is_the_last_evidence(abilock, torches, replicas, rule):
    torches.add(replicas.extension("1"), uploaded=LATE)
    abilock.write("mine.yaml", f"packages:\n  - {{{rule}}}\n")
    result = abilock.resolve("ext", "--rules", "mine.yaml")
    assert result.pins["torch"] == "2.3.0"
    assert "# inferred" in result.stdout


@pytest.mark.parametrize("between", ["", "---\n"])
@pytest.mark.parametrize("order", [("ext", "other"), ("other", "ext")])
def test_rule_files_that_were_joined_are_read_whole(abilock, torches, replicas, between, order):
    torches.add(replicas.extension("1"), uploaded=LATE)
    parts = [f"packages:\n  - {{package: {name}, built_for: torch==2.3.*}}\n" for name in order]
    assert (
        abilock.resolve("ext", "--rules", abilock.write("all.yaml", between.join(parts))).pins["torch"]
        == "2.3.0"
    )


def test_without_evidence_its_date_is_a_preference(abilock, torches, replicas):
    torches.add(replicas.extension("1"), uploaded="2024-04-05T00:00:00Z")
    assert abilock.resolve("ext").pins["torch"] == "2.4.0"
    assert "may fail at run time" in abilock.resolve("ext\ntorch==2.5.0").stderr


def test_a_pinned_torch_gets_the_extension_of_its_day(abilock, torches, replicas):
    torches.add(replicas.extension("1"), uploaded="2024-04-11T00:00:00Z")
    torches.add(replicas.extension("2"), uploaded="2024-05-11T00:00:00Z")
    assert abilock.resolve("ext\ntorch==2.4.0").pins["ext"] == "1"


def test_a_date_does_not_unseat_what_pins_torch(abilock, torches, replicas):
    torches.add(replicas.extension("1"), uploaded="2024-04-11T00:00:00Z")
    torches.add(wheel("app", "4", ["ext", "torch==2.4.0"]), wheel("app", "5", ["ext", "torch==2.5.0"]))
    assert abilock.resolve("app").pins["app"] == "5"


def test_the_stable_abi_has_a_minimum_and_no_maximum(abilock, torches, replicas):
    torches.add(replicas.extension("1+pt24", ["aoti_torch_new()"]), uploaded="2024-04-11T00:00:00Z")
    assert abilock.resolve("ext").pins["torch"] == "2.5.0"
    assert "aoti_torch_new" in abilock.resolve("ext\ntorch==2.3.0", status=1).stderr


def test_a_guard_in_python_code_comes_from_a_rule(abilock, index):
    index.add(wheel("mmdet", "3.3.0"), wheel("mmcv", "2.1.0"), wheel("mmcv", "2.2.0"))
    assert abilock.resolve("mmdet\nmmcv").pins["mmcv"] == "2.1.0"
    assert abilock.resolve("mmdet\nmmcv", "--no-rules").pins["mmcv"] == "2.2.0"
    assert abilock.resolve("mmdet").pins == {"mmdet": "3.3.0"}


def test_a_missing_symbol_is_told_before_a_label(abilock, torches, replicas):
    files = {
        "ext/__init__.py": "from . import _C, _ops\n",
        "ext/_ops.so": replicas.module("_ops", ["aoti_torch_new()"]),
    }
    torches.add(replicas.extension("1+pt24", files=files))
    assert "needs `aoti_torch_new`" in abilock.resolve("ext\ntorch==2.3.0", status=1).stderr


@pytest.fixture
def many(index, replicas):
    """`resize` goes in 2.4 and `reshape` in 2.7; 2.9 has both again."""
    for minor in range(2, 12):
        functions = ["resize()"] * (minor < 4 or minor == 9) + ["reshape()"] * (minor < 7 or minor == 9)
        index.add(replicas.torch(f"2.{minor}.0", functions))
    return index


@pytest.mark.parametrize(
    ("version", "wanted", "reason"),
    [
        ("1", "torch", "torch 2.9.0, not 2.11.0: ext 1 needs `c10::resize()`, which 2.10 and later lack"),
        ("1", "torch<2.9", "torch 2.3.0, not 2.8.0: ext 1 needs `c10::resize()`, which 2.4.0 to 2.8.0 lack"),
        (
            "1+pt23",
            "torch",
            "needs `c10::resize()`, which 2.4.0 to 2.8.0, 2.10.0 to 2.11.0 lack, and was built",
        ),
    ],
)
def test_releases_that_are_only_asked_for_symbols(abilock, many, replicas, version, wanted, reason):
    """The answer is the same from the wheels, from their rosters, and after damage to those."""
    many.add(replicas.extension(version, ["resize()", "reshape()"]), uploaded=LATE)
    cold = abilock.resolve(f"ext\n{wanted}")
    assert reason in cold.stderr
    assert abilock.resolve(f"ext\n{wanted}", "--offline").stdout == cold.stdout
    rosters = list(abilock.cache.glob("*/roster-*/*"))
    assert rosters
    for path in rosters:
        data = path.read_bytes()
        path.write_bytes(data[:100] + bytes(len(data) - 100))
    assert abilock.resolve(f"ext\n{wanted}", "--offline").stdout == cold.stdout


def test_a_conflict_names_symbols_where_a_label_ruled_releases_out(abilock, many, replicas):
    many.add(replicas.extension("1+pt23"))
    stderr = abilock.resolve("ext\ntorch>=2.4,<2.9", status=1).stderr
    assert "c10::resize()" in stderr
    assert "was built for" not in stderr


def test_a_shell_of_a_provider_lacks_no_symbol(abilock, index, replicas):
    index.add(replicas.torch("2.5.0", ["other()"]), wheel("torch", "2.4.0"), replicas.torch("2.3.0"))
    index.add(replicas.extension("1"), uploaded=LATE)
    assert abilock.resolve("ext").pins["torch"] == "2.4.0"


def test_releases_beyond_those_that_libraries_are_named_for_are_not_read(abilock, unsized, replicas):
    files = {f"ext/libops_torch2.{minor}.so": replicas.module("ops", ["base()"]) for minor in (3, 5)}
    files["ext/__init__.py"] = "import ctypes, torch\nctypes.CDLL(f'libops_torch{torch.__version__}.so')\n"
    unsized.add(wheel("ext", "1", ["torch"], files=files, tag=NATIVE_TAG))
    assert abilock.resolve("ext").pins["torch"] == "2.5.0"
    assert torches_read(unsized) == {"2.8.0", "2.5.0"}
    assert abilock.resolve("ext\ntorch!=2.5.0").pins["torch"] == "2.3.0"
