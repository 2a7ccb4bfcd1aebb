"""Times tfprov beside pixi and uv against the mirror: /usr/bin/python3 -m tests.benchmark

Each tool installs the very files of tfprov's lock, with no bytecode and no checks.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .mirror.fill import REPOSITORY, TFPROV, default_root, fill, micromamba
from .mirror.server import serve
from .mirror.site import Pool

# The example that stocks the mirror, and what is installed of it.
CONDA_WORKLOADS = {
    "science": "conda: [python=3.12, numpy, scipy, pandas, notebook]",
    "tf115-cuda10": "conda: [python=3.7, cudatoolkit=10.0, cudnn=7.6]",
}
ROUNDS = 3


class Bench:
    def __init__(self, folder: Path, variables: dict[str, str]) -> None:
        self.folder = folder
        self.variables = os.environ | variables
        self.variables |= {
            "TFPROV_HOME": str(folder / "cache/tfprov"),
            "PIXI_CACHE_DIR": str(folder / "cache/pixi"),
            "UV_CACHE_DIR": str(folder / "cache/uv"),
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def run(self, *command: str | Path) -> str:
        return subprocess.check_output(
            command, cwd=self.folder, env=self.variables, stderr=subprocess.DEVNULL, text=True
        )

    def delete(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def seconds(self, command: list[str | Path], prepare: Callable[[], None], sync: bool) -> float:
        prepare()
        os.sync()
        start = time.perf_counter()
        self.run(*command)
        if sync:
            os.sync()
        return time.perf_counter() - start

    def compare(
        self,
        name: str,
        ours: list[str | Path],
        theirs: list[str | Path],
        prepare: Callable[[], None] = lambda: None,
        sync: bool = False,
    ) -> None:
        rounds = [[self.seconds(c, prepare, sync) for c in (ours, theirs)] for _ in range(ROUNDS)]
        mine, peer = (min(times) for times in zip(*rounds, strict=True))
        row = f"| {name} | {mine:.3f} | {Path(theirs[0]).name} {peer:.3f} | {peer / mine:.1f} |"
        print(row, flush=True)


APPLY: list[str | Path] = [TFPROV, "apply", "--no-verify", "--prefix", "prefix"]


def against_pixi(bench: Bench, name: str, pixi: Path) -> None:
    (bench.folder / "stack.yaml").write_text(CONDA_WORKLOADS[name])
    files = [p["file"] for p in json.loads(bench.run(TFPROV, "lock", "--json"))["packages"]]
    pins = [file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2) for file in files]
    (bench.folder / "pixi.toml").write_text(
        f'[workspace]\nchannels = ["{bench.variables["TFPROV_CONDA_BASE"]}/conda-forge"]\n'
        'platforms = ["linux-64"]\nconda-pypi-map = {}\n[dependencies]\n'
        + "".join(f'"{n}" = {{version = "=={v}", build = "{b}"}}\n' for n, v, b in pins)
    )
    bench.run(pixi, "lock")
    install: list[str | Path] = [pixi, "install"]
    for label, sync in (("cold", False), ("cold, then sync", True)):
        bench.compare(
            f"{name}: {label}",
            APPLY,
            install,
            lambda: bench.delete("cache", "prefix", ".pixi"),
            sync,
        )
    bench.run(*APPLY)
    bench.compare(f"{name}: warm", APPLY, install, lambda: bench.delete("prefix", ".pixi"))
    bench.run(*APPLY)
    bench.compare(f"{name}: unchanged", APPLY, install)
    bench.compare(f"{name}: run", [TFPROV, "run", "prefix", "--", "true"], [pixi, "run", "true"])


def against_uv(bench: Bench, uv: Path) -> None:
    """tfprov installs Python as well; uv is handed one."""
    shutil.copy(REPOSITORY / "examples/pytorch.yaml", bench.folder / "stack.yaml")
    packages = json.loads(bench.run(TFPROV, "lock", "--json"))["packages"]
    install: list[str | Path] = [uv, "pip", "install", "--no-deps", "--target", "site"]
    install += ["--python", default_root() / "clients/python3.13/bin/python"]
    install += ["--index-url", bench.variables["TFPROV_PYPI_INDEX"]]
    install += [f"{p['name']}=={p['version']}" for p in packages if p["source"] == "pypi"]
    for label, sync in (("cold", False), ("cold, then sync", True)):
        bench.compare(
            f"pytorch: {label}",
            APPLY,
            install,
            lambda: bench.delete("cache", "prefix", "site"),
            sync,
        )
    bench.run(*APPLY)
    bench.compare("pytorch: warm", APPLY, install, lambda: bench.delete("prefix", "site"))


def main() -> None:
    root = default_root()
    peers = root / "clients/peers"
    if not peers.exists():
        micromamba(Pool(root), "create", "-y", "-p", str(peers), "pixi", "uv")
    for peer in ("pixi", "uv"):
        subprocess.run([peers / "bin" / peer, "--version"], check=True)
    print("| Workload | tfprov (s) | Peer (s) | Ratio |\n| --- | --- | --- | --- |", flush=True)
    for name in (*CONDA_WORKLOADS, "pytorch"):
        fill(root, name)
        with tempfile.TemporaryDirectory(dir=root) as folder, serve(root, "rich") as server:
            bench = Bench(Path(folder), server.variables)
            if name in CONDA_WORKLOADS:
                against_pixi(bench, name, peers / "bin/pixi")
            else:
                against_uv(bench, peers / "bin/uv")


if __name__ == "__main__":
    main()
