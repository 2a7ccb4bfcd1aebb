"""Prints docs/compatibility.md from the catalog: python3 -m tests.compatibility"""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any

TFPROV = Path(__file__).resolve().parents[1] / "build" / "tfprov"
HEAD = """# Compatibility

Generated from the catalog by `python3 -m tests.compatibility`. `tfprov search NAME` shows the same
for your GPU and driver.

*cuDNN* is the oldest that a build takes. *Kernels* are compute capabilities: each also runs on
later ones of the same major version. From *PTX* on, the driver can compile for any other GPU, which
is slow and comes with a warning. A label such as `cu118` is a build from the framework's own index.
An empty cell is not known. [The catalog](catalog.md#what-has-been-checked) says which rows were
checked against real wheels."""


def _builds(name: str, platform: str) -> list[dict[str, Any]]:
    command = [str(TFPROV), "search", name, "--json", "--gpu", "none", "--platform", platform]
    builds: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["components"][0][
        "builds"
    ]
    return builds


def _table(name: str, platform: str) -> list[str]:
    lines = ["| Release | Month | Python | CUDA | cuDNN | Kernels | PTX |", "| --- " * 7 + "|"]
    for build in _builds(name, platform):
        release = build["release"].replace(">=", "").replace(",<=", " to ")
        cells = [f"{release} {build['label']}".strip(), build["date"], build["python"]]
        cells += [build["cuda"], build["cudnn"], " ".join(build["kernels"]), build["ptx"]]
        lines.append("| " + " | ".join(cells) + " |")
    return lines


def main() -> None:
    print(HEAD)
    for title in ("TensorFlow", "PyTorch", "JAX", "ONNX Runtime", "CuPy", "vLLM"):
        name = title.lower().replace(" ", "")
        for platform, system in (("linux-64", "Linux"), ("win-64", "Windows")):
            if len(table := _table(name, platform)) > 2:
                print(f"\n## {title} on {system}\n", *table, sep="\n")


if __name__ == "__main__":
    main()
