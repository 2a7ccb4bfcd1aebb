"""Installing real stacks. Each tool gets the very files of tfprov's lock."""

from __future__ import annotations

import json
import subprocess
import time
from pathlib import Path

from tests import packages
from tests.benchmark import bundles
from tests.benchmark.bench import APPLY, PEERS, Bench, Command, Tool
from tests.mirror.fill import TFPROV
from tests.mirror.server import Server

# By the entry that stocks the mirror.
CONDA = {
    "tf115-cuda10": ("CUDA 10.0 + cuDNN 7.6", "python=3.7, cudatoolkit=10.0, cudnn=7.6"),
    "conda-tf13": ("TensorFlow 1.3", "python=3.5, tensorflow=1.3, libgfortran=3"),
    "science": ("SciPy + notebook", "python=3.12, numpy, scipy, pandas, notebook"),
}
PIXI: Command = [PEERS / "pixi", "install"]


def pixi_manifest(bench: Bench, dependencies: list[str]) -> str:
    return (
        f'[workspace]\nchannels = ["{bench.variables["TFPROV_CONDA_BASE"]}/conda-forge"]\n'
        'platforms = ["linux-64"]\nconda-pypi-map = {}\n[dependencies]\n' + "\n".join(dependencies)
    )


def _lock_both(bench: Bench, specs: str) -> dict[str, str]:
    """The manifests and locks, by file name, and micromamba's list."""
    bench.write("stack.yaml", f"conda: [{specs}]")
    bench.run(TFPROV, "lock")
    [solution] = json.loads((bench.folder / "stack.lock").read_text())["solutions"].values()
    locked = solution["packages"]
    pins = [
        f'"{p["name"]}" = {{version = "=={p["version"]}", build = "{p["build"]}"}}' for p in locked
    ]
    bench.write("pixi.toml", pixi_manifest(bench, pins))
    bench.run(PEERS / "pixi", "lock")
    urls = [f"{bench.variables['TFPROV_CONDA_BASE']}/{p['origin']}/{p['file']}" for p in locked]
    bench.write("explicit.txt", "\n".join(["@EXPLICIT", *urls]))
    return {
        name: (bench.folder / name).read_text()
        for name in ("stack.yaml", "stack.lock", "pixi.toml", "pixi.lock")
    }


def _floors(bench: Bench, title: str) -> None:
    """One thread puts the finished files on the disk, or only links to them."""
    seconds = [
        min(
            bench.sample(
                Tool(["cp", how, "prefix/current/", "copy"], lambda: bench.delete("copy"))
            ).synced
            for _ in range(bench.rounds)
        )
        for how in ("-a", "-al")
    ]
    bench.delete("copy")
    print(f"| {title}: `cp -a`, `cp -al` | | {seconds[0]:.3g}, {seconds[1]:.3g} | | | |")


def conda_stack(bench: Bench, name: str) -> None:
    title, specs = CONDA[name]
    _lock_both(bench, specs)
    mamba: Command = [
        PEERS / "micromamba",
        "create",
        "-y",
        "--no-rc",
        "--no-pyc",
        "-p",
        "./mamba",
        "-f",
        "explicit.txt",
    ]

    def tools(*caches: str) -> list[Tool]:
        return [
            Tool(APPLY, lambda: bench.delete("prefix", *caches[:1])),
            Tool(PIXI, lambda: bench.delete(".pixi", *caches[1:2])),
            Tool(mamba, lambda: bench.delete("mamba", *caches[2:])),
        ]

    bench.compare(f"{title}: cold", *tools("cache/tfprov", "cache/pixi", "cache/mamba"), sync=True)
    bench.compare(f"{title}: warm", *tools())
    _floors(bench, title)
    bench.compare(f"{title}: unchanged", Tool(APPLY), Tool(PIXI))
    bench.compare(
        f"{title}: `run -- true`",
        Tool([TFPROV, "run", "prefix", "--", "true"]),
        Tool([PEERS / "pixi", "run", "true"]),
    )
    if name == "science":
        bundles.against_conda_pack(bench, title)
        _changes(bench, title, specs)
    if name == "conda-tf13":
        _second_import(bench)


def six_at_once(bench: Bench, server: Server) -> None:
    """Six cold applies with one store, beside six in turn."""
    title, specs = CONDA["science"]
    bench.write("stack.yaml", f"conda: [{specs}]")
    bench.run(TFPROV, "lock")
    for at_once in (6, 1):
        bench.delete("cache", "six")
        before, start = len(server.requests()), time.perf_counter()
        for first in range(0, 6, at_once):
            running = [
                subprocess.Popen(
                    [*APPLY[:-1], f"six/{n}"],
                    cwd=bench.folder,
                    env=bench.variables,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                for n in range(first, first + at_once)
            ]
            if any(statuses := [process.wait() for process in running]):
                raise RuntimeError(f"the applies ended with {statuses}")
        seconds = time.perf_counter() - start
        downloads = sum(line.startswith("200 ") for line in server.requests()[before:])
        disk = bench.run("du", "-smc", "cache", "six").split()[-2]
        print(
            f"| {title}: six applies, {at_once} at a time | {seconds:.3g} "
            f"| {downloads} downloads, {disk} MB on disk | | | |",
            flush=True,
        )


def _changes(bench: Bench, title: str, specs: str) -> None:
    before = _lock_both(bench, specs)
    after = _lock_both(bench, specs + ", patsy")

    def change(command: Command) -> None:
        for state in (before, after):
            for file, text in state.items():
                bench.write(file, text)
            if state is before:
                bench.run(*command)

    def go_back(command: Command) -> None:
        change(command)
        bench.run(*command)
        for file, text in before.items():
            bench.write(file, text)

    bench.compare(
        f"{title}: one package more",
        Tool(APPLY, lambda: change(APPLY)),
        Tool(PIXI, lambda: change(PIXI)),
    )
    rollback = Tool([TFPROV, "rollback", "prefix"], lambda: go_back(APPLY))
    bench.compare(f"{title}: rollback of that", rollback, Tool(PIXI, lambda: go_back(PIXI)))
    after = _lock_both(bench, "python=3.7, cudatoolkit=10.0, cudnn=7.6")
    bench.compare(
        f"{title}: rollback from another stack", rollback, Tool(PIXI, lambda: go_back(PIXI))
    )


def _second_import(bench: Bench) -> None:
    """Python writes no bytecode here, as for a user who cannot write to the stack."""
    bench.variables["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"  # Its C++ half is broken.
    bench.run(TFPROV, "verify", "prefix")
    bench.delete("mamba")
    bench.run(
        PEERS / "micromamba", "create", "-y", "--no-rc", "-p", "./mamba", "-f", "explicit.txt"
    )
    code = ["-B", "-c", "import tensorflow"]
    ours = Tool([TFPROV, "run", "prefix", "--", "python", *code])
    bench.compare(
        "A second `import tensorflow`", ours, Tool([bench.folder / "mamba/bin/python", *code])
    )


def name_only_python(bench: Bench) -> None:
    """uv is handed a Python, so tfprov gets one that is no more than a name."""
    file, data, record = packages.conda("python", "3.13.0", {"bin/python": ""}, build="0_cp313")
    channel = bench.folder / "channel/linux-64"
    channel.mkdir(parents=True, exist_ok=True)
    (channel / file).write_bytes(data)
    (channel / "repodata.json").write_text(json.dumps({"packages.conda": {file: record}}))


def wheels(bench: Bench, title: str, specs: str, python: Path, cold_only: bool = False) -> None:
    name_only_python(bench)
    bench.write("stack.yaml", f"pip: [{specs}]\nsources: {{conda: ./channel}}")
    locked = json.loads(bench.run(TFPROV, "lock", "--json"))["packages"]
    uv: list[str | Path] = [
        PEERS / "uv",
        "pip",
        "install",
        "--no-deps",
        "--target",
        "site",
        "--python",
        python,
    ]
    uv += ["--index-url", bench.variables["TFPROV_PYPI_INDEX"]]
    uv += [f"{p['name']}=={p['version']}" for p in locked if p["source"] == "pypi"]
    cold = (
        Tool(APPLY, lambda: bench.delete("prefix", "cache/tfprov")),
        Tool(uv, lambda: bench.delete("site", "cache/uv")),
    )
    bench.compare(f"{title}: cold", *cold, sync=True)
    if not cold_only:
        bench.compare(
            f"{title}: warm",
            Tool(APPLY, lambda: bench.delete("prefix")),
            Tool(uv, lambda: bench.delete("site")),
        )
        _floors(bench, title)
        bench.compare(f"{title}: from a bundle", bundles.packed(bench), cold[1], sync=True)
    bench.delete("prefix", "site", "cache", "stack.lock", "stack.bundle")
