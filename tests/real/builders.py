"""A user whose machine has no compiler and no CUDA, and whose mirror has conda's."""

import json
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.mirror.dated import DatedPool, dated_root
from tests.mirror.fill import download_planned, fill
from tests.mirror.server import serve
from tests.mirror.stock import STOCK
from tests.program import TFPROV, User

_HIDDEN = [
    folder
    for folder in ("/usr/local", "/usr/lib/gcc", "/usr/include", "/opt")
    if Path(folder).exists() and not TFPROV.is_relative_to(folder)
]
_HIDE = "".join(f"mount -t tmpfs none {folder} && " for folder in _HIDDEN) + 'exec "$@"'
_START = ["-Urm", "sh", "-c", _HIDE, "sh"]


class Builder(User):
    seconds_allowed = 4 * 3600

    def start(self, *arguments, program=TFPROV, **options):
        self.pool.publish_changes()
        return super().start(*_START, program, *arguments, program="unshare", **options)

    def stock_plan(self, text):
        plan = self.json("plan", self.write(text).name)
        download_planned(self.pool, plan, [])
        return plan

    def apply(self, text, *options):
        self.stock_plan(text)
        return super().apply(text, *options)

    def stock_source(self, name, version, python, needs=""):
        """With what it needs and with setuptools, both of its own day and of today."""
        day = self.pool.stock_source(name, version, python)
        self.pool.stock(f"{needs} setuptools wheel".strip(), python, f"--exclude-newer={day}")
        self.pool.stock(f"{needs} pip setuptools wheel".strip(), python)

    def architectures(self, binary):
        """As NVIDIA's own tool reads them."""
        other = Builder(Path(tempfile.mkdtemp(dir=self.root)), self.server.variables)
        other.pool = self.pool
        other.apply("conda: [cuda-cuobjdump]\ntarget: {gpu: none}")
        listing = other.run("cuobjdump", "--list-elf", str(binary))
        return {line.split(".")[-2] for line in listing.splitlines()}

    def locked(self, name):
        solutions = json.loads((self.folder / "stack.lock").read_text())["solutions"].values()
        return [p for solution in solutions for p in solution["packages"] if p["name"] == name]


def built(report):
    return [step["name"] for step in report["steps"] if step["kind"] == "build"]


@contextmanager
def builder(folder):
    if not shutil.which("micromamba"):
        pytest.skip("filling the mirror needs micromamba")
    if subprocess.run(["unshare", *_START, "true"], check=False).returncode != 0:
        pytest.skip("hiding the machine's compilers needs user namespaces")
    for name in STOCK:
        if name.startswith("compilers-"):
            fill(dated_root(), name)
    pool = DatedPool("3.6", "3.9", "3.10", "3.11")
    with serve(pool.root, "rich") as server:
        user = Builder(folder, server.variables)
        user.pool, user.server = pool, server
        yield user
    shutil.rmtree(folder)
