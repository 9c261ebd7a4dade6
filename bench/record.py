"""A loopback index that forwards to the real one and keeps what passes, as files for nginx.

Archives are kept sparse: only the ranges that some client asked for hold data.
"""

import contextlib
import gzip
import http.client
import json
import queue
import re
import ssl
import threading
import urllib.error
import zipfile
import zlib
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

JSON = "application/vnd.pypi.simple.v1+json"
BLOCK = 1 << 18


class Upstream:
    """A few kept connections to the real index, however many clients ask at once."""

    def __init__(self) -> None:
        self.context = ssl.create_default_context()
        self.idle: queue.LifoQueue[dict[str, http.client.HTTPSConnection]] = queue.LifoQueue()
        for _ in range(16):
            self.idle.put({})

    def fetch(self, url: str, headers: dict[str, str]) -> tuple[bytes, str]:
        """The body, and the address after redirects."""
        host, connections = urlsplit(url).netloc, self.idle.get()
        try:
            connection = connections.pop(host, None) or http.client.HTTPSConnection(
                host, timeout=300, context=self.context
            )
            connection.request("GET", url.partition(host)[2], headers=headers)
            response = connection.getresponse()
            body, connections[host] = response.read(), connection
        finally:
            self.idle.put(connections)
        if location := response.getheader("Location"):
            return self.fetch(urljoin(url, location), headers)
        if response.status >= 400:
            raise urllib.error.HTTPError(url, response.status, response.reason, response.msg, None)
        return body, url


class Recording:
    def __init__(self, folder: Path, index: str, *, with_metadata: bool) -> None:
        self.folder, self.index, self.upstream = folder, index, Upstream()
        self.with_metadata = with_metadata
        self.sources: dict[str, tuple[str, int]] = {}
        self.pages: dict[str, bytes] = {}
        self.locks: dict[str, threading.Lock] = {}

    def page(self, name: str) -> bytes:
        path = self.folder / "origin" / f"{name}.json"
        with self.locks.setdefault(name, threading.Lock()):
            if name in self.pages:
                return self.pages[name]
            if not path.exists():
                body, base = self.upstream.fetch(f"{self.index.rstrip('/')}/{name}/", {"Accept": JSON})
                page = json.loads(body)
                for file in page["files"]:
                    file["url"] = urljoin(base, file["url"])
                save(path, json.dumps(page).encode())
            page = json.loads(path.read_text())
            for file in page["files"]:
                self.sources[file["filename"]] = (file["url"], file["size"])
            return self.pages.setdefault(name, rewrite(page, self.folder, with_metadata=self.with_metadata))

    def read(self, filename: str, start: int, end: int) -> bytes:
        url, size = self.sources[filename]
        path, log = self.folder / "files" / filename, self.folder / "blocks" / filename
        with self.locks.setdefault(filename, threading.Lock()):
            if not log.exists():
                save(path, b"")
                save(log, b"")
            have = set(map(int, log.read_text().split()))
            missing = [block for block in range(start // BLOCK, (end - 1) // BLOCK + 1) if block not in have]
            with path.open("r+b") as file:
                file.truncate(size)
                if missing:
                    first, last = missing[0] * BLOCK, min((missing[-1] + 1) * BLOCK, size) - 1
                    file.seek(first)
                    file.write(self.upstream.fetch(url, {"Range": f"bytes={first}-{last}"})[0])
                    log.write_text(" ".join(map(str, have.union(missing))))
                file.seek(start)
                return file.read(end - start)

    def publish(self) -> None:
        """Writes each page twice: as served, and with PEP 658 metadata for the wheels that were read."""
        for wheel in (self.folder / "files").glob("*.whl"):
            metadata = wheel.with_name(wheel.name + ".metadata")
            with contextlib.suppress(zipfile.BadZipFile, zlib.error, StopIteration, EOFError):
                if not metadata.exists():
                    with zipfile.ZipFile(wheel) as archive:
                        name = next(n for n in archive.namelist() if re.fullmatch(r"[^/]+/METADATA", n))
                        save_compressed(metadata, archive.read(name))
        for origin in (self.folder / "origin").glob("*.json"):
            page = json.loads(origin.read_text())
            for tree, with_metadata in (("ranges", False), ("pep658", True)):
                text = rewrite(page, self.folder, with_metadata=with_metadata)
                save_compressed(self.folder / tree / origin.stem / "index.json", text)


def save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def save_compressed(path: Path, data: bytes) -> None:
    if not path.exists() or path.read_bytes() != data:
        save(path.with_name(path.name + ".gz"), gzip.compress(data, 4))
        save(path, data)


def rewrite(page: dict[str, list[dict[str, object]]], folder: Path, *, with_metadata: bool) -> bytes:
    files = []
    for file in page["files"]:
        name = str(file["filename"])
        has_metadata = with_metadata and (folder / "files" / f"{name}.metadata").exists()
        kept = {key: value for key, value in file.items() if "metadata" not in key}
        files.append(kept | {"url": f"/files/{name}", "core-metadata": has_metadata})
    return json.dumps(page | {"files": files}).encode()


class Server(ThreadingHTTPServer):
    request_queue_size = 512
    recording: Recording
    url: str
    has_ranges: bool
    sent: list[int]  # the size of each body; a page counts as compressed


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def send(self, status: int, body: bytes, headers: dict[str, object]) -> None:
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
            is_text = not self.server.has_ranges and "gzip" in self.headers.get("Accept-Encoding", "")
            self.server.sent.append(len(gzip.compress(body, 4) if is_text else body))

    def send_file(self, name: str) -> None:
        size = self.server.recording.sources[name][1]
        asked = self.headers.get("Range", "") if self.server.has_ranges else ""
        wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", asked)
        headers: dict[str, object] = {"Accept-Ranges": "bytes"}
        start, end = 0, size
        if wanted:
            start = int(wanted[1]) if wanted[1] else max(size - int(wanted[2]), 0)
            end = min(int(wanted[2]) + 1, size) if wanted[1] and wanted[2] else size
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        body = b"" if self.command == "HEAD" else self.server.recording.read(name, start, end)
        self.send(206 if wanted else 200, body, headers | {"Content-Length": end - start})

    def do_GET(self) -> None:
        kind, name = unquote(self.path).strip("/").split("/", 1)
        try:
            if name.endswith(".metadata"):
                self.send(200, (self.server.recording.folder / "files" / name).read_bytes(), {})
            elif kind == "files":
                self.send_file(name)
            else:
                self.send(200, self.server.recording.page(name), {"Content-Type": JSON})
        except urllib.error.HTTPError as error:
            self.send(error.code, b"", {})

    def do_HEAD(self) -> None:
        self.do_GET()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextlib.contextmanager
def recorder(folder: Path, index: str, *, has_ranges: bool = True) -> Iterator[Server]:
    """Without ranges, it offers the PEP 658 metadata that was recorded earlier."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.recording = Recording(folder, index, with_metadata=not has_ranges)
        server.url, server.has_ranges, server.sent = (
            f"http://127.0.0.1:{server.server_port}/simple",
            has_ranges,
            [],
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
    if has_ranges:
        server.recording.publish()
