"""`git+` requirements, from local repositories and from a loopback server."""

import os
import shutil
import subprocess

import pytest

from support.index import Response
from support.packages import wheel
from support.sources import backend_files


class Repository:
    def __init__(self, abilock):
        self.abilock, self.folder = abilock, abilock.folder / "demo.git"
        self.url = f"git+{self.folder.as_uri()}"
        self.folder.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.com"]
        return self.abilock.run("git", *identity, *arguments, cwd=self.folder).stdout.strip()

    def commit(self, version, files=None):
        project = f"[project]\nname = 'demo'\nversion = '{version}'\ndependencies = ['a=={version}']\n"
        self.abilock.write_all(self.folder, files or {"pyproject.toml": project})
        self.git("add", ".")
        self.git("commit", "-m", version)
        return self.git("rev-parse", "HEAD")

    def serve(self, index):
        """Answers through git's own CGI program, behind the index's password."""

        def answer(request):
            if not request.path.startswith("/demo.git") or index.respond(request).status == 401:
                return None
            variables = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(self.folder.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "PATH_INFO": request.path,
                "QUERY_STRING": request.target.partition("?")[2],
                "REQUEST_METHOD": request.method,
                "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            }
            done = subprocess.run(
                ["git", "http-backend"], input=request.body, env=variables, capture_output=True
            )
            head, _, body = done.stdout.partition(b"\r\n\r\n")
            return Response(200, body, dict(line.split(": ", 1) for line in head.decode().splitlines()))

        index.fault = answer


@pytest.fixture
def repository(abilock, index):
    index.add(*(wheel("a", version) for version in "123"))
    return Repository(abilock)


def test_each_kind_of_reference_is_locked_to_its_commit(abilock, repository):
    first = repository.commit("1")
    repository.git("tag", "-a", "v1", "-m", "annotated")
    repository.git("branch", "old/line")
    hidden = repository.commit("3")
    repository.git("update-ref", "refs/pull/1/head", hidden)
    repository.git("reset", "--hard", first)
    second = repository.commit("2")
    for reference, commit, version in [
        ("", second, "2"),
        ("@v1", first, "1"),
        ("@old/line", first, "1"),
        (f"@{first[:8]}", first, "1"),
        (f"@{first}", first, "1"),
        ("@refs/pull/1/head", hidden, "3"),
    ]:
        result = abilock.resolve(repository.url + reference, "--no-cache")
        assert f"demo @ {repository.url}@{commit}" in result.stdout
        assert result.pins == {"a": version}
    assert "has no branch, tag or commit `nope`" in abilock.resolve(f"{repository.url}@nope", status=2).stderr


def test_a_subdirectory_is_built_once_for_each_commit(abilock, repository):
    def commit(version):
        files = backend_files("demo", version, f"['a=={version}']")
        return repository.commit(version, {f"my lib/{name}": text for name, text in files.items()})

    line = f"demo @ {repository.url}@main#subdirectory=my%20lib"
    first = commit("1")
    cold, warm = abilock.resolve(line), abilock.resolve(line)
    assert f"@{first}#subdirectory=my%20lib" in cold.stdout
    assert ("running" in cold.stderr, "running" in warm.stderr, warm.stdout) == (True, False, cold.stdout)
    commit("2")
    assert abilock.resolve(line).pins == {"a": "2"}


def test_a_private_server_and_then_offline(abilock, repository, make_index):
    commit = repository.commit("1")
    server = make_index(auth=("me", "hunter/2"))
    repository.serve(server)
    spy = abilock.write(
        "bin/git", f'#!/bin/sh\necho "$@" >>{abilock.folder}/log\nexec {shutil.which("git")} "$@"\n'
    )
    spy.chmod(0o755)
    abilock.env["PATH"] = f"{spy.parent}:{abilock.env['PATH']}"
    abilock.write("../home/.gitconfig", "[credential]\nhelper = store\n")
    line = f"demo @ git+http://me:hunter%2F2@{server.host}/demo.git@main"

    assert "not in the cache" in abilock.resolve(line, "--offline", status=2).stderr
    refused = abilock.resolve(line.replace("2@", "3@", 1), status=2)
    online = abilock.resolve(line)
    assert f"demo @ git+{server.origin}/demo.git@{commit}" in online.stdout
    server.requests.clear()
    assert abilock.resolve(line, "--offline").stdout == online.stdout
    assert not server.requests
    stored = [path.read_bytes().decode("latin-1") for path in abilock.cache.rglob("*") if path.is_file()]
    assert "hunter" not in "".join(
        [refused.stderr, online.stdout, online.stderr, abilock.read("log"), *stored]
    )
    assert not (abilock.home / ".git-credentials").exists()


@pytest.mark.parametrize(
    "address",
    [
        "{}@--upload-pack=touch%20ran",
        "{}@a:b",
        "git+ssh://-oProxyCommand=touch%20ran/a",
        "git+ext://touch%20ran",
    ],
)
def test_outside_text_is_no_git_option(abilock, repository, address):
    repository.commit("1")
    direct = wheel("user", "1", [f"demo @ {address.format(repository.url)}"]).write(abilock.folder)
    assert "expected a" in abilock.resolve(str(direct), status=2).stderr
    assert not (abilock.folder / "ran").exists()
