"""Runs nginx on loopback."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_CONFIG = """
    daemon off;
    master_process off;
    pid "{run}/pid";
    events {{ worker_connections 2000; }}
    http {{
        client_body_temp_path "{run}"; proxy_temp_path "{run}"; fastcgi_temp_path "{run}";
        uwsgi_temp_path "{run}"; scgi_temp_path "{run}";
        log_format short '$status $request_uri';
        log_format lines '$server_protocol $connection';
        access_log "{run}/log" short;
        access_log "{run}/connections" lines;
        keepalive_requests 100000;
        sendfile on;
        types {{}}
        default_type application/octet-stream;
        server {{ {server} }}
    }}
"""


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


def make_certificate(folder: Path, days: int = 1) -> None:
    """A private authority in ca.pem, and its certificate for loopback in own.pem and key.pem."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    (folder / "names").write_text("subjectAltName=IP:127.0.0.1")
    for line in (
        f"req -x509 {key} -subj /CN=lab -keyout ca.key -out ca.pem",
        f"req {key} -subj /CN=mirror -keyout key.pem -out request",
        f"x509 -req -in request -CA ca.pem -CAkey ca.key -days {days} -extfile names -out own.pem",
    ):
        subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)


def listen_securely(run: Path, ports: list[int]) -> str:
    """The lines for HTTPS with HTTP/2. Clients must trust `run / "ca.pem"`."""
    make_certificate(run)
    lines = [f"listen 127.0.0.1:{port} ssl http2;" for port in ports]
    return (
        " ".join(lines) + f' ssl_certificate "{run}/own.pem"; ssl_certificate_key "{run}/key.pem";'
    )


@contextmanager
def nginx(run: Path, server: str) -> Iterator[None]:
    """`server` is the content of its one `server` block, and `run` a folder for its own files."""
    unpacked = Path(__file__).resolve().parents[2] / "build/nginx/usr/sbin"  # By scripts/setup.
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin:{unpacked}") or "nginx"
    (run / "nginx.conf").write_text(_CONFIG.format(run=run, server=server))
    process = subprocess.Popen([program, "-e", run / "errors", "-c", run / "nginx.conf"])
    try:
        while not (run / "pid").exists():  # Written once the port is open.
            if process.poll() is not None:
                raise RuntimeError((run / "errors").read_text())
            time.sleep(0.005)
        yield
    finally:
        process.terminate()
        process.wait()
