import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests import binaries, packages, vendor


def seeds() -> dict[str, list[str | bytes]]:
    code = binaries.fatbin("sm_61", "compute_70")
    files = {"lib64/a.so": "a" * 100, "bin/b": packages.Link("../lib64/a.so")}
    link = {"filename": "a-1.tar.gz", "url": "../a", "hashes": {"sha256": "0"}, "yanked": "x"}
    record = {"name": "a", "version": "1", "depends": ['b \\"{']}
    elf = binaries.elf(
        "a.so",
        code + "int g(); int f() { return g(); }",
        "-s",
        "-Wl,-rpath,x,-z,noseparate-code",
    )
    return {
        "versions": [
            "1!2.0rc1.post2.dev3+a.1\n1.0_a",
            "a_b-1.0-1-py2.py3-none-any.whl\na",
            "a-1.zip",
        ],
        "specs": [
            "c::a[version='>=1,(<2|3.*)',build=py*]\n1.5",
            "a[x]~=1.2,!=1.3.*; os_name=='a'\n1.2",
            ">=2.4,<2.11+cu*\n2.5",
        ],
        "markers": ["(python_version < '3.4' or 'a' not in sys_platform) and extra == \"x\""],
        "setup": ["'''a'''\nimport os, a.b as c\n  from d import e\nsetup(\n  name='f',\n)\n"],
        "secrets": ["git+ssh://git:a/b@example.org/t/c?sig=d#e A_KEY=f --password g h:i@localhost"],
        "lock": [
            '{"format": "tfprov-lock", "format_version": 1, "solutions": {"a": {"requested": [],\n'
            '"stack": {}, "packages": [{"source": "pypi", "name": "a",\n'
            '<<<<<<< a\n"version": "1"\n=======\n"version": "2"\n>>>>>>> b\n}]}}}'
        ],
        "elf": [elf],
        "pe": [binaries.pe("a.dll", "KERNEL32.dll")],
        "fatbin": [bytes(map(int, code.split("{")[1].split("}")[0].split(",")))],
        "runfile": [
            b'#!/bin/sh\nskip="2"\n' + packages.tar(files, ""),
            vendor.windows_installer({"bin/a": "a"}),
        ],
        "zip": [packages.zipped(files)],
        "archive": [packages.zipped(files), packages.zipped(files, 0), packages.tar(files, "bz2")],
        "page": [
            (
                '<base href="/x/"><!-- c --><a href="a-1.zip#sha256=0" '
                'data-requires-python="&gt;=3&#46;1" data-yanked>a</a>'
            ),
            json.dumps(
                {
                    "meta": {"api-version": "1.1"},
                    "files": [link | {"size": 1, "core-metadata": {"sha256": "0"}}],
                }
            ),
        ],
        "repodata": [json.dumps({"info": {"a": 1}, "packages": {"a-1-0.tar.bz2": record}})],
        "manifest": [file.read_text() for file in Path("examples").glob("**/*.yaml")],
    }


def fuzz(build: Path, seconds: str, target: str, inputs: list[str | bytes]) -> bool:
    corpus = build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs):
        (corpus / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    options = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={build}/{target}-"]
    result = subprocess.run(
        [build / "tests/fuzzer", "-seed=1", *options, corpus],
        env=os.environ | {"FUZZ_TARGET": target},
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    done = re.search(r"Done (\d+) runs", result.stderr)
    print(
        f"{target}: {done[1]} inputs" if done else f"{target}: {result.stderr[-6000:]}", flush=True
    )
    return result.returncode == 0


with ThreadPoolExecutor(os.cpu_count()) as pool:
    runs = [pool.submit(fuzz, Path(sys.argv[1]), sys.argv[2], *entry) for entry in seeds().items()]
sys.exit(not all(run.result() for run in runs))
