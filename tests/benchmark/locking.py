"""Locking with an empty cache, against an index that is 50 ms away."""

from __future__ import annotations

import json
import random

from tests import packages
from tests.benchmark.bench import PEERS, Bench, Command, Tool
from tests.benchmark.distant import serve_distant
from tests.benchmark.installs import name_only_python
from tests.mirror.fill import TFPROV, default_root
from tests.mirror.site import Pool

RELEASES = 600
PROJECTS = 4000


def _stock(pool: Pool) -> None:
    def add(name: str, version: str, *requires: str) -> None:
        file, data = packages.wheel(name, version, requires)
        (pool.pypi / file).write_bytes(data)

    # As with boto3: each release needs its own release of the core, whose needs change seldom.
    for version in ("1.0", "2.0"):
        add("transport", version)
    for n in range(RELEASES):
        add("sdk", f"1.{n}.0", f"core>=1.{n}.0,<1.{n + 1}.0")
        add("core", f"1.{n}.0", "transport>=2" if n >= 50 else "transport")
    rng = random.Random(0)
    for n in range(PROJECTS):
        needs = {f"p{rng.randrange(n)}>=1" for _ in range(min(n, 2))}
        for major in range(1, 4):
            add(f"p{n}", f"{major}.0", *sorted(needs))
    pool.publish()


def _compare(bench: Bench, title: str, index: str, requirements: list[str]) -> None:
    bench.write(
        "stack.yaml",
        f"pip: {json.dumps(requirements)}\nsources: {{conda: ./channel, pypi: '{index}'}}",
    )
    bench.write("requirements.in", "\n".join([*requirements, "pip"]))
    uv: Command = [
        *(PEERS / "uv", "pip", "compile", "-q", "requirements.in", "-o", "requirements.txt"),
        *("--python", default_root() / "clients/python3.13/bin/python", "--index-url", index),
    ]
    bench.compare(
        title,
        Tool([TFPROV, "lock"], lambda: bench.delete("stack.lock", "cache/tfprov")),
        Tool(uv, lambda: bench.delete("requirements.txt", "cache/uv")),
    )
    [solution] = json.loads((bench.folder / "stack.lock").read_text())["solutions"].values()
    ours = {f"{p['name']}=={p['version']}" for p in solution["packages"] if p["source"] == "pypi"}
    theirs = {
        line for line in (bench.folder / "requirements.txt").read_text().split() if "==" in line
    }
    if differences := {line for line in ours ^ theirs if not line.startswith("pip==")}:
        raise RuntimeError(f"the two have chosen differently: {differences}")


def locks(bench: Bench) -> None:
    pool = Pool(bench.folder / "mirror")
    file, data = packages.wheel("pip", "25.0")
    (pool.pypi / file).write_bytes(data)
    _stock(pool)
    name_only_python(bench)
    with serve_distant(pool.root / "rich", 0.05) as (url, authority):
        bench.variables["SSL_CERT_FILE"] = str(authority)
        for title, requirements in {
            "600 releases, held back by an old pin": ["sdk", "transport==1.0"],
            "600 releases, held back by a narrow range": ["sdk", "core>=1.100,<1.103"],
            "400 requirements": [f"p{n}" for n in range(400)],
            "4,000 requirements": [f"p{n}" for n in range(PROJECTS)],
        }.items():
            _compare(bench, f"Lock: {title}", f"{url}/simple", requirements)
