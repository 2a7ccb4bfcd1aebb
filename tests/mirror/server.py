"""Serves a published pool on loopback, in one of several styles."""

from __future__ import annotations

import json
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote

from .nginx import free_ports, listen_securely, nginx
from .real_servers import REAL_SERVERS
from .services import SERVICES, Service

RICH = """
    location /simple/ {
        index index.json;
        gzip on;
        gzip_types *;
        default_type application/vnd.pypi.simple.v1+json;
    }
"""
PLAIN = {
    "rich": RICH,
    "bare": """
        etag off;
        max_ranges 0;
        if_modified_since off;
        location /simple/ { default_type text/html; }
        location /moved/ { rewrite ^/moved/(.*)$ /files/$1 redirect; }
    """,
}
STYLES = (*PLAIN, *SERVICES, *REAL_SERVERS)


@dataclass
class Server:
    style: str
    url: str
    log: Path
    variables: dict[str, str]  # The environment that points tfprov here.

    def requests(self) -> list[str]:
        """`STATUS PATH` of every request so far."""
        return self.log.read_text().splitlines()

    def connections(self) -> set[str]:
        """`PROTOCOL NUMBER` of every connection so far."""
        return set(self.log.with_name("connections").read_text().splitlines())


def plain_variables(url: str) -> dict[str, str]:
    return {
        "TFPROV_PYPI_INDEX": f"{url}/simple",
        "TFPROV_CONDA_BASE": f"{url}/conda",
        "TFPROV_VENDOR_BASE": f"{url}/vendor",
    }


def _configure_clients(service: Service, run: Path) -> dict[str, str]:
    """As an administrator would set up pip and conda. Nothing is said to tfprov itself, but that
    the makers' sites are here too."""
    # Blank values cancel those of this machine's own pip.conf.
    pip = dict.fromkeys(("extra-index-url", "find-links", "no-index", "proxy"), "")
    pip |= {"index-url": f"{service.url}/nowhere", "cert": f"{run}/ca.pem"} | service.pip_settings()
    (run / "pip.conf").write_text("[global]\n" + "".join(f"{k} = {v}\n" for k, v in pip.items()))
    conda = service.conda_settings() | {"ssl_verify": f"{run}/ca.pem"}
    (run / "condarc").write_text(json.dumps(conda))
    return plain_variables(service.url) | {
        "TFPROV_PYPI_INDEX": "",
        "TFPROV_CONDA_BASE": "",
        "PIP_CONFIG_FILE": f"{run}/pip.conf",
        "CONDARC": f"{run}/condarc",
    }


@contextmanager
def _act(service: Service) -> Iterator[int]:
    """Gives the port on which the service answers nginx."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            headers = {name.title(): value for name, value in self.headers.items()}
            answer = service.answer(unquote(self.path.split("?")[0]), headers)
            self.send_response(answer.status)
            if answer.file:
                self.send_header("X-Accel-Redirect", "/.site" + quote(answer.file))
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(answer.body)))
            self.end_headers()
            self.wfile.write(answer.body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    class Backend(ThreadingHTTPServer):
        request_queue_size = 256

    with Backend(("127.0.0.1", 0), Handler) as backend:
        threading.Thread(target=backend.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield backend.server_port
        finally:
            backend.shutdown()


@contextmanager
def serve(root: Path, style: str) -> Iterator[Server]:
    """`rich` and `bare` are plain HTTP. The others are HTTPS with HTTP/2."""
    with ExitStack() as stack:
        run = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ports = free_ports(2)
        if style in PLAIN:
            url = f"http://127.0.0.1:{ports[0]}"
            block = f'listen 127.0.0.1:{ports[0]}; root "{root / style}"; {PLAIN[style]}'
            variables = plain_variables(url)
        else:
            url, storage = (f"https://127.0.0.1:{port}" for port in ports)
            block = listen_securely(run, ports)
            if style in SERVICES:
                service = SERVICES[style](root / "rich", url, storage)
            else:
                service = real = REAL_SERVERS[style](root / "rich", url, storage)
                block += stack.enter_context(real.running(root, run))
            block += f"""
                location /.site/ {{ internal; alias "{root}/rich/"; }}
                location / {{ proxy_pass http://127.0.0.1:{stack.enter_context(_act(service))}; }}
            """
            variables = _configure_clients(service, run)
        stack.enter_context(nginx(run, block))
        yield Server(style, url, run / "log", variables)
