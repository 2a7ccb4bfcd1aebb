"""What the checks add to an install. The peers have none."""

from __future__ import annotations

from tests.benchmark.bench import APPLY, Bench, Tool
from tests.mirror.fill import TFPROV, manifest_text

# By the example, with its target.
STACKS = {"tf13": "none", "science": "none", "pytorch": "A100"}


def _verify(bench: Bench) -> str:
    return f"{bench.sample(Tool([TFPROV, 'verify', 'prefix'])).seconds:.2f}"


def checks(bench: Bench) -> None:
    print("\n| Example | First `verify` | Second `verify` |")
    print("| --- " * 3 + "|")
    for example, gpu in STACKS.items():
        bench.write("stack.yaml", manifest_text(example))
        bench.run(*APPLY, "--gpu", gpu)
        print(f"| `{example}` | {_verify(bench)} | {_verify(bench)} |", flush=True)
        bench.delete("prefix", "cache", "stack.lock")
