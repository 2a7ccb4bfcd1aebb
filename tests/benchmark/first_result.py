"""From a manifest and its lock to a program's first output, with every default: checks are on."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable
from functools import partial

from tests import packages
from tests.benchmark.bench import PEERS, Bench, Command, Tool
from tests.mirror.fill import TFPROV, default_root
from tests.mirror.server import serve
from tests.mirror.site import Pool

MODEL = """
import torch
from transformers import BertConfig, BertModel
config = BertConfig(hidden_size=64, num_hidden_layers=2, num_attention_heads=2)
print(BertModel(config)(torch.tensor([[1, 2, 3]])).last_hidden_state.shape)
"""
UV = PEERS / "uv"
FILES = ("stack.yaml", "stack.lock", "pyproject.toml", "uv.lock")


class Project:
    """The same requirements for both tools. Each gets conda-forge's Python 3.13."""

    def __init__(self, bench: Bench, index: str, requirements: list[str], more: str = "") -> None:
        self.bench = bench
        bench.variables |= {
            "TFPROV_PYPI_INDEX": index,
            "UV_DEFAULT_INDEX": index,
            "UV_PYTHON": str(default_root() / "clients/python3.13/bin/python"),
        }
        listed = json.dumps(requirements)
        bench.write("stack.yaml", f"name: s\nstack: {{python: '3.13'}}\npip: {listed}\n{more}")
        bench.write(
            "pyproject.toml",
            f'[project]\nname = "s"\nversion = "1"\nrequires-python = "==3.13.*"\n'
            f"dependencies = {listed}\n[tool.uv]\n"
            "environments = [\"sys_platform == 'linux' and platform_machine == 'x86_64'\"]\n",
        )
        bench.run(TFPROV, "lock")
        bench.run(UV, "lock")
        self.texts = {name: (bench.folder / name).read_text() for name in FILES}

    def reset(self, *folders: str) -> None:
        self.bench.delete(*folders)
        for name, text in self.texts.items():
            self.bench.write(name, text)

    def before_adding(self, *commands: Command) -> Callable[[], None]:
        def prepare() -> None:
            self.reset()
            for command in commands:
                self.bench.run(*command)

        return prepare

    def compare_adding(self, title: str, package: str) -> None:
        self.bench.compare(
            title,
            Tool([TFPROV, "add", "stack.yaml", package], self.before_adding([TFPROV, "apply"])),
            Tool([UV, "add", package], self.before_adding([UV, "sync"])),
        )


def _in_turn(bench: Bench, name: str, *commands: Command) -> Command:
    """One program for the table, which names a row's peer by its file."""
    script = bench.folder / name
    script.write_text("#!/bin/sh -e\n" + "\n".join(shlex.join(map(str, c)) for c in commands))
    script.chmod(0o755)
    return [script]


def first_result(bench: Bench) -> None:
    index = bench.variables["TFPROV_PYPI_INDEX"]
    project = Project(bench, index, ["torch", "transformers"], "target: {gpu: A100}")
    run_ours: Command = [TFPROV, "run", "stack.yaml", "--", "python", "-c", MODEL]
    run_theirs: Command = [".venv/bin/python", "-c", MODEL]
    ours = _in_turn(bench, "tfprov", [TFPROV, "apply"], run_ours)
    theirs = _in_turn(bench, "uv", [UV, "sync"], run_theirs)
    for title, own, peers in (
        ("cold", ["cache/tfprov"], ["cache/uv"]),
        ("warm store, new stack", ["cache/tfprov/stacks"], []),
    ):
        bench.compare(
            f"PyTorch and transformers, first output: {title}",
            Tool(ours, partial(project.reset, *own)),
            Tool(theirs, partial(project.reset, ".venv", *peers)),
        )
    bench.compare(
        "The same, after adding a package",
        Tool(
            _in_turn(bench, "tfprov", [TFPROV, "add", "stack.yaml", "cowsay"], run_ours),
            project.before_adding([TFPROV, "apply"]),
        ),
        Tool(
            _in_turn(bench, "uv", [UV, "add", "cowsay"], run_theirs),
            project.before_adding([UV, "sync"]),
        ),
    )
    project.compare_adding("`add` alone", "cowsay")


def adding_to_a_large_stack(bench: Bench) -> None:
    """Ten times the packages and files of PyTorch and transformers."""
    pool = Pool(bench.folder / "mirror")
    for name in ("pip", "small"):
        file, data = packages.wheel(name, "1.0")
        (pool.pypi / file).write_bytes(data)
    for n in range(500):
        files = {f"p{n}/d{i % 50}/m{i}.py": f"n = {i}" for i in range(400)}
        needs = [f"p{other}" for other in (2 * n + 1, 2 * n + 2) if other < 500]
        file, data = packages.wheel(f"p{n}", "1.0", needs, files=files | {f"p{n}/__init__.py": ""})
        (pool.pypi / file).write_bytes(data)
    pool.publish()
    with serve(pool.root, "rich") as server:
        project = Project(bench, server.variables["TFPROV_PYPI_INDEX"], ["p0"])
        project.compare_adding("`add` to 500 packages with 200,000 files", "small")
