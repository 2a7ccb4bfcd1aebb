"""/usr/bin/python3 -m tests.benchmark [--rounds N] [PART...]"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path

from tests.benchmark import checks, first_result, installs, locking, paced, scale, solving
from tests.benchmark.bench import PEERS, Bench
from tests.mirror.fill import default_root, fill, micromamba
from tests.mirror.server import serve
from tests.mirror.site import Pool

PARTS = (
    "first",
    "large",
    "locks",
    "six",
    *installs.CONDA,
    "pytorch",
    "capped",
    "resolve",
    "checks",
    "scale",
)
STOCK = {
    "first": ("transformers",),
    "large": ("transformers",),
    "locks": ("transformers",),
    "science": ("science-patsy", "tf115-cuda10"),
    "six": ("science-patsy",),
    "capped": ("pytorch",),
    "resolve": ("science",),
    "checks": tuple(checks.STACKS),
    "scale": (),
}


def run(part: str, folder: Path, rounds: int) -> None:
    root = default_root()
    for name in STOCK.get(part, (part,)):
        fill(root, name)
    python = root / "clients/python3.13/bin/python"
    if part == "resolve":
        solving.write_index(Pool(root), folder / "rich")
    with serve(folder if part == "resolve" else root, "rich") as server:
        bench = Bench(folder, server.variables, rounds)
        if part == "first":
            first_result.first_result(bench)
        elif part == "large":
            first_result.adding_to_a_large_stack(bench)
        elif part == "six":
            installs.six_at_once(bench, server)
        elif part == "locks":
            locking.locks(bench)
        elif part in installs.CONDA:
            installs.conda_stack(bench, part)
        elif part == "pytorch":
            installs.wheels(bench, "PyTorch", "torch", python)
        elif part == "capped":
            with paced.serve_paced(root / "rich", 25_000_000, []) as url:
                bench.variables["TFPROV_PYPI_INDEX"] = f"{url}/simple"
                installs.wheels(
                    bench, "cuFFT's wheel at 25 MB/s", "nvidia-cufft", python, cold_only=True
                )
                installs.wheels(bench, "PyTorch at 25 MB/s", "torch", python, cold_only=True)
        elif part == "resolve":
            solving.solve(bench)
        elif part == "checks":
            checks.checks(bench)
        else:
            scale.scale(bench)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tests.benchmark")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    if not (PEERS / "conda-pack").exists():
        micromamba(
            Pool(default_root()),
            "create",
            "-y",
            "-p",
            str(PEERS.parent),
            "pixi",
            "uv",
            "micromamba",
            "conda-pack",
        )
    for peer in ("pixi", "uv", "micromamba", "conda-pack"):
        [record] = PEERS.parent.glob(f"conda-meta/{peer}-[0-9]*.json")
        print(peer, json.loads(record.read_text())["version"])
    print(
        "\n| Workload | tfprov | Fastest peer | Ratio | Cores used | Peak MB: tfprov, pixi or uv |"
    )
    print("| --- " * 6 + "|", flush=True)
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory(dir=default_root()) as folder:
            run(part, Path(folder), options.rounds)


if __name__ == "__main__":
    main()
