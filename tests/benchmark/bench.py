"""Runs commands in turn and prints a row of the table for each workload."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.mirror.fill import TFPROV, default_root

Command = Sequence[str | Path]
PEERS = default_root() / "clients/peers/bin"
APPLY: Command = [TFPROV, "apply", "--no-verify", "--prefix", "prefix"]


@dataclass(frozen=True)
class Tool:
    command: Command
    prepare: Callable[[], object] = lambda: None
    status: int = 0


@dataclass(frozen=True, order=True)
class Sample:
    seconds: float
    synced: float  # With `sync` after it.
    cpu: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, variables: dict[str, str], rounds: int) -> None:
        self.folder = folder
        self.rounds = rounds
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(folder / "home")} | variables
        self.variables |= {
            "TFPROV_HOME": str(folder / "cache/tfprov"),
            "PIXI_CACHE_DIR": str(folder / "cache/pixi"),
            "MAMBA_ROOT_PREFIX": str(folder / "cache/mamba"),
            "UV_CACHE_DIR": str(folder / "cache/uv"),
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def run(self, *command: str | Path) -> str:
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise RuntimeError(f"{command}: {result.stderr}")
        return result.stdout

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def delete(self, *names: str) -> None:
        for path in (self.folder / name for name in names):
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)

    def sample(self, tool: Tool) -> Sample:
        tool.prepare()
        os.sync()
        # A child of this process would count this process's memory as its own.
        timed: Command = [
            "/usr/bin/time",
            "-qo",
            self.folder / "usage",
            "-f",
            "%U %S %M",
            *tool.command,
        ]
        start = time.perf_counter()
        result = subprocess.run(
            timed, cwd=self.folder, env=self.variables, capture_output=True, check=False
        )
        seconds = time.perf_counter() - start
        os.sync()
        synced = time.perf_counter() - start
        if result.returncode != tool.status:
            raise RuntimeError(f"{tool.command}: {result.stderr.decode()}")
        user, system, kilobytes = map(float, (self.folder / "usage").read_text().split())
        return Sample(seconds, synced, user + system, kilobytes / 1000)

    def compare(self, name: str, ours: Tool, *peers: Tool, sync: bool = False) -> None:
        """The best round of each. A peer that takes twice the time of another runs only once."""
        tools = [ours, *peers]
        samples = [[self.sample(tool)] for tool in tools]
        fastest = min(own[0].seconds for own in samples[1:])
        for _ in range(self.rounds * (3 if fastest < 0.5 else 1) - 1):
            for tool, own in zip(tools, samples, strict=True):
                if tool is ours or own[0].seconds < 2 * fastest:
                    own.append(self.sample(tool))
        mine, *theirs = (min(own) for own in samples)
        peer = min(theirs)
        label = Path(peers[theirs.index(peer)].command[0]).name
        print(
            f"| {name} | {mine.seconds:.3g} | {label} {peer.seconds:.3g} "
            f"| {peer.seconds / mine.seconds:.2f} "
            f"| {mine.cpu / mine.seconds:.1f} | {mine.megabytes:.0f}, {theirs[0].megabytes:.0f} |",
            flush=True,
        )
        if sync:
            a, *others = (min(sample.synced for sample in own) for own in samples)
            print(
                f"| The same, then `sync` | {a:.3g} | {min(others):.3g} "
                f"| {min(others) / a:.1f} | | |",
                flush=True,
            )
