"""Source packages from the real index."""

import pytest

from support.runner import TOOLS

pytestmark = pytest.mark.real
BEFORE = ["--exclude-newer", "2025-01-01"]


def test_packages_without_wheels_get_the_pins_of_uv(abilock):
    wanted = "docopt==0.6.2\nfire==0.5.0\nantlr4-python3-runtime==4.9.3\nfvcore\niopath==0.1.10\n"
    ours = abilock.resolve(wanted, "--no-abi", *BEFORE)
    assert ours.pins == abilock.run(TOOLS / "uv", "pip", "compile", "requirements.txt", *BEFORE).pins


@pytest.mark.parametrize(
    ("wanted", "needed"), [("torch-sparse==0.6.18", "scipy"), ("flash-attn==2.5.8", "einops")]
)
def test_a_torch_extension_resolves_without_a_build(abilock, wanted, needed):
    result = abilock.resolve(wanted, "--python-version", "3.12", *BEFORE)
    assert {needed, "torch"} <= set(result.pins)
    assert "build against the locked torch" in result.stdout
    assert "running the build backend" not in result.stderr
