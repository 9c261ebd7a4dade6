"""Serves a recording from nginx over HTTP/2 and TLS, behind a link with latency and limited bandwidth."""

import asyncio
import contextlib
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from record import JSON

ROUND_TRIP = 0.030
BYTES_PER_SECOND = 25e6  # 200 Mbit/s, shared by all connections

CONFIGURATION = """
daemon off; master_process off; pid {work}/pid; error_log {work}/errors crit;
events {{ worker_connections 4096; }}
http {{
    access_log {work}/requests; keepalive_requests 1000000;
    client_body_temp_path {work}; proxy_temp_path {work}; fastcgi_temp_path {work};
    uwsgi_temp_path {work}; scgi_temp_path {work};
    types {{ {json} json; }}
    server {{
        listen 127.0.0.1:{port} ssl http2;
        ssl_certificate {work}/cert.pem; ssl_certificate_key {work}/key.pem;
        ssl_protocols TLSv1.3; root {root}; index index.json; gzip_static on;
    }}
}}
"""


class Link:
    """A TCP relay that delays both directions and paces the server's."""

    def __init__(self, upstream: int) -> None:
        self.upstream, self.bytes, self.free_at = upstream, 0, 0.0
        self.loop = asyncio.new_event_loop()
        server = self.loop.run_until_complete(asyncio.start_server(self.relay, "127.0.0.1", 0))
        self.port: int = server.sockets[0].getsockname()[1]
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    async def pump(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, *, paced: bool) -> None:
        def deliver(data: bytes) -> None:
            if not writer.is_closing():
                writer.write(data)

        due = 0.0
        with contextlib.suppress(ConnectionError):
            while not writer.is_closing() and (data := await reader.read(1 << 16)):
                sent = self.loop.time()
                if paced:
                    self.bytes += len(data)
                    sent = self.free_at = max(self.free_at, sent) + len(data) / BYTES_PER_SECOND
                due = max(due + 1e-6, sent + ROUND_TRIP / 2)
                self.loop.call_at(due, deliver, data)
                if sent - self.loop.time() > 0.005:
                    await asyncio.sleep(sent - self.loop.time() - 0.003)
        self.loop.call_at(due + 1e-6, writer.close)

    async def relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(ROUND_TRIP)  # the TCP handshake
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.upstream)
        await asyncio.gather(
            self.pump(reader, far_writer, paced=False), self.pump(far_reader, writer, paced=True)
        )


class Replay:
    def __init__(self, work: Path, link: Link) -> None:
        self.work, self.link = work, link
        self.origin = f"https://127.0.0.1:{link.port}"
        self.certificate = work / "cert.pem"

    def traffic(self) -> tuple[int, int]:
        """Requests and bytes so far."""
        return (self.work / "requests").read_bytes().count(b"\n"), self.link.bytes


@contextlib.contextmanager
def replay(root: Path) -> Iterator[Replay]:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=replay"
        certify += " -keyout key.pem -out cert.pem -addext subjectAltName=IP:127.0.0.1"
        certify += " -addext basicConstraints=critical,CA:FALSE"
        subprocess.run(certify.split(), cwd=work, check=True, capture_output=True)
        (work / "nginx.conf").write_text(CONFIGURATION.format(work=work, port=port, root=root, json=JSON))
        nginx = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen([nginx, "-e", work / "errors", "-c", work / "nginx.conf"]) as server:
            try:
                while not (work / "pid").exists() and server.poll() is None:
                    time.sleep(0.05)
                yield Replay(work, Link(port))
            finally:
                server.terminate()
