"""Runs the built tfprov as a user would, in a home of its own."""

import hashlib
import json
import os
import subprocess
import textwrap
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
TFPROV = Path(os.environ.get("TFPROV_PROGRAM", REPOSITORY / "build" / "tfprov"))
SANITIZED = "ASAN_OPTIONS" in os.environ
# scripts/stress sets it, for every case where the usual run takes a seeded few.
THOROUGH = "TFPROV_THOROUGH" in os.environ
STANDIN_CUDA = REPOSITORY / "build" / "tests" / "libstandin_cuda.so"
FAULTS = REPOSITORY / "build" / "tests" / "libstandin_faults.so"


class User:
    seconds_allowed = 900

    def __init__(self, root, variables=None):
        self.root = root
        self.folder = root / "project"
        self.home = root / "home"
        self.folder.mkdir(parents=True)
        self.variables = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(root / "user"),
            "TFPROV_HOME": str(self.home),
            "TFPROV_SITE": str(root / "site"),
            # Until a test says otherwise, there are no indexes at all.
            "TFPROV_PYPI_INDEX": str(root / "nowhere"),
            "TFPROV_CONDA_BASE": str(root / "nowhere"),
            "TFPROV_VENDOR_BASE": str(root / "nowhere"),
            **{
                k: v
                for k, v in os.environ.items()
                if k.startswith("OPENBLAS_") or "SAN_OPTIONS" in k
            },
            **(variables or {}),
        }

    def with_standin_driver(self, gpus=0):
        """So that no test depends on the GPUs of the machine that runs it."""
        (self.root / "driver").mkdir(exist_ok=True)
        if not (self.root / "driver/libcuda.so.1").exists():
            (self.root / "driver/libcuda.so.1").symlink_to(STANDIN_CUDA)
        self.variables |= {"LD_LIBRARY_PATH": str(self.root / "driver"), "STANDIN_GPUS": str(gpus)}
        return self

    def with_fault(self, fault=""):
        """See tests/standin/faults.cpp."""
        self.variables |= {"LD_PRELOAD": str(FAULTS), "FAULT": fault}
        return self

    def write(self, text, name="stack.yaml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def start(self, *arguments, program=TFPROV, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [program, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=self.variables, **pipes | options)

    def tfprov(self, *arguments, status=0, program=TFPROV):
        process = self.start(*arguments, program=program)
        out, err = process.communicate(timeout=self.seconds_allowed)
        assert status in (None, process.returncode), f"exit {process.returncode}\n{out}{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, status=0):
        return json.loads(self.tfprov(arguments[0], "--json", *arguments[1:], status=status).stdout)

    def apply(self, text, *options):
        return self.json("apply", self.write(text).name, *options)

    def fails(self, status, text, *options, command="apply"):
        """What tfprov says of a manifest that it must refuse. Every error has a remedy."""
        error = self.tfprov(command, self.write(text).name, *options, status=status).stderr
        assert "\n  remedy: " in error
        return error

    def solve(self, text, *options):
        return versions(self.json("plan", self.write(text).name, *options))

    def run(self, *command, stack="stack.yaml"):
        return self.tfprov("run", stack, "--", *command).stdout.strip()

    def python(self, code, stack="stack.yaml"):
        return self.run("python", "-c", code, stack=stack)

    def prefix(self, stack="stack.yaml"):
        return Path(self.json("status", stack)["prefix"])


def versions(report):
    return {package["name"]: package["version"] for package in report["packages"]}


def statuses(report):
    return {check["name"]: check["status"] for check in report["checks"]}


def snapshot(folder):
    """Every path under a folder, with its mode and content."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            if path.is_symlink():
                content = os.readlink(path)
            else:
                content = path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()
            found[str(path.relative_to(folder))] = (path.lstat().st_mode, content)
    return found
