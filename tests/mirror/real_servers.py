"""Real index software, on loopback and with no upstream, filled from the pool."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from .nginx import free_ports
from .services import Service


def _patches(repodata: Path) -> str:
    """conda-forge corrects the dependencies of its old packages in this way, and they need it."""
    published = json.loads(repodata.read_text())
    patches = {
        kind: {file: {"depends": record["depends"]} for file, record in published[kind].items()}
        for kind in ("packages", "packages.conda")
    }
    return json.dumps({"patch_instructions_version": 1, "revoke": [], "remove": [], **patches})


def _quietly(*command: str | Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(result.stdout + result.stderr)


class RealServer(Service):
    def running(self, root: Path, run: Path) -> AbstractContextManager[str]:
        """Installs, fills and starts it. Gives the nginx locations that lead there."""
        raise NotImplementedError


class Devpi(RealServer):
    LARGEST = 100_000_000  # The pool may hold other stacks' gigabytes too.

    def pip_settings(self) -> dict[str, str]:
        return {"index-url": f"{self.url}/root/lab/+simple/"}

    @contextmanager
    def running(self, root: Path, run: Path) -> Iterator[str]:
        tools = root / "clients/devpi/bin"
        if not (tools / "devpi").exists():
            _quietly(sys.executable, "-m", "venv", tools.parent)
            _quietly(tools / "pip", "install", "devpi-server", "devpi-client")
        [port] = free_ports(1)
        data = f"--serverdir={run}/devpi"
        _quietly(tools / "devpi-init", data, "--no-root-pypi")
        command: list[str | Path] = [tools / "devpi-server", data, "--offline-mode"]
        command += ["--host=127.0.0.1", f"--port={port}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None:
                    with socket.socket() as knock:
                        if knock.connect_ex(("127.0.0.1", port)) == 0:
                            break
                    time.sleep(0.1)
                client: list[str | Path] = [tools / "devpi", "--clientdir", run / "client"]
                _quietly(*client, "use", f"http://127.0.0.1:{port}")
                _quietly(*client, "login", "root", "--password=")
                _quietly(*client, "index", "-c", "root/lab", "bases=")
                files = [
                    f for f in (root / "pool/pypi").iterdir() if f.stat().st_size < self.LARGEST
                ]
                _quietly(*client, "upload", "--index=root/lab", *files)
                yield f"""location /root/ {{
                    proxy_pass http://127.0.0.1:{port}; proxy_set_header X-Outside-Url {self.url};
                }}"""
            finally:
                process.terminate()


class CondaIndex(RealServer):
    """A channel that conda-index has made from the package files themselves, with shards."""

    @contextmanager
    def running(self, root: Path, run: Path) -> Iterator[str]:
        python = root / "clients/conda-index/bin/python"
        if not python.exists():
            create = ["micromamba", "create", "-y", "--override-channels", "-c", "conda-forge"]
            _quietly(*create, "-p", python.parents[1], "conda-index")
        channel = root / "indexed/conda-forge"
        for subdir in ("linux-64", "noarch"):
            (channel / subdir).mkdir(parents=True, exist_ok=True)
            for file in (self.site / "conda/conda-forge" / subdir).iterdir():
                copy = channel / subdir / file.name
                if file.name.endswith((".conda", ".tar.bz2")) and not copy.exists():
                    os.link(file, copy)
            published = root / "bare/conda/conda-forge" / subdir / "repodata.json"
            (run / "patches" / subdir).mkdir(parents=True)
            (run / "patches" / subdir / "patch_instructions.json").write_text(_patches(published))
        patches = run / "patches.tar.bz2"
        _quietly("tar", "-cjf", patches, "-C", run / "patches", "linux-64", "noarch")
        patched = [f"--patch-generator={patches}"]
        _quietly(python, "-m", "conda_index", "--zst", "--write-shards", *patched, channel)
        yield f'location /conda/ {{ alias "{channel.parent}/"; }}'


REAL_SERVERS: dict[str, type[RealServer]] = {"devpi": Devpi, "conda-index": CondaIndex}
