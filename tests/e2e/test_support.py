"""The other tests mean something only if real installers accept what the harness builds and serves."""

import pytest

from support.packages import NATIVE_TAG, wheel


@pytest.mark.parametrize(("installer", "page_format"), [("pip", "html"), ("uv", "json")])
def test_a_compiled_wheel_installs_and_runs(abilock, index, compiler, installer, page_format):
    library = compiler.library("libanswer.so.1", "int answer(void) { return 42; }")
    module = compiler.extension("fast", "int answer(void);", "answer()", links=[library], rpath="$ORIGIN/lib")
    index.formats = (page_format,)
    index.add(
        wheel("answer", "1.0", files={"lib/libanswer.so.1": library}, tag=NATIVE_TAG),
        wheel("fast", "1.0", extras={"all": ["answer"]}, files={module.name: module}, tag=NATIVE_TAG),
    )
    index.add(wheel("answer", "2.0"), yanked="empty")
    python = abilock.venv()
    abilock.install(python, "fast[all]", installer=installer)
    assert abilock.run(python, "-c", "import fast; print(fast.call())").stdout == "42\n"
