"""Source projects whose build needs nothing from an index."""

BACKEND = """
import pathlib

def get_requires_for_build_wheel(config_settings=None):
    return {asked!r}

def prepare_metadata_for_build_wheel(folder, config_settings=None):
    exec({code!r}, globals())
    info = pathlib.Path(folder, "x.dist-info")
    info.mkdir()
    lines = ["Metadata-Version: 2.1", "Name: {name}", "Version: {version}", *{headers!r}]
    (info / "METADATA").write_text("\\n".join(lines + ["Requires-Dist: " + text for text in {requires}]))
    return info.name
"""


def backend_files(name, version, requires="[]", code="", *, declared=(), asked=(), headers=()):
    """A project with a backend of its own, which runs `code` and then the expression `requires`."""
    return {
        "pyproject.toml": (
            f"[build-system]\nrequires = {list(declared)}\n"
            "build-backend = 'backend'\nbackend-path = ['tools']\n"
        ),
        "tools/backend.py": BACKEND.format(**locals()),
    }
