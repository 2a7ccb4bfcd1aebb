"""Fills the pool with real packages, by name, through micromamba and pip."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .server import serve
from .site import Pool, Record

REPOSITORY = Path(__file__).resolve().parents[2]
TFPROV = REPOSITORY / "build" / "tfprov"


@dataclass(frozen=True)
class Stock:
    """What the mirror holds for one example."""

    python: str
    conda: tuple[str, ...] = ()
    # One `pip download` each, so that a project can be held in several versions.
    pip: tuple[str, ...] = ()


STOCK = {
    "tf13": Stock(
        "3.5",
        pip=(
            "tensorflow==1.3.0 keras==2.1.3 protobuf<3.18 numpy<1.17 pip setuptools wheel",
            "--no-deps protobuf numpy keras==2.4.3 tensorflow==1.4.1",
            "--no-deps keras==2.0.8",
        ),
    ),
    "tf115-cuda10": Stock(
        "3.7",
        conda=("cudatoolkit=10.0", "cudnn=7.6"),
        pip=(
            "tensorflow-gpu==1.15.5 protobuf<3.21 h5py<3 pip setuptools wheel",
            "--no-deps protobuf numpy h5py gast",
        ),
    ),
    "pytorch": Stock("3.13", pip=("torch numpy pip",)),
    "science": Stock(
        "3.12",
        conda=("numpy", "scipy", "pandas", "notebook"),
        pip=("patsy pip", "--no-deps patsy==1.0.0"),
    ),
}


def default_root() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return Path(os.environ.get("TFPROV_TEST_MIRROR", cache / "tfprov-test-mirror"))


def fill(root: Path, example: str) -> None:
    """Stocks the mirror for `examples/<example>.yaml`; a second call fetches only what is new."""
    pool = Pool(root)
    stock = STOCK[example]
    manifest = REPOSITORY / "examples" / f"{example}.yaml"
    locked = _locked_packages(manifest.with_suffix(".lock"))
    done = root / f"{example}.stock"
    if not done.exists() or done.read_text() != repr(stock):
        _list_records(pool, stock, {p["name"] for p in locked if p["source"] == "conda"})
        pins = [f"{p['name']}=={p['version']}" for p in locked if p["source"] == "pypi"]
        _download_wheels(pool, stock, [" ".join(["--no-deps", *pins])] if pins else [])
        pool.publish()
        done.write_text(repr(stock))
    _download_conda_files(pool, manifest, locked)


def _locked_packages(lock: Path) -> list[Record]:
    """Those of a committed lock, which the registries' newest versions may have left behind."""
    solutions = json.loads(lock.read_text())["solutions"].values() if lock.exists() else []
    packages = [package for solution in solutions for package in solution["packages"]]
    return packages + [tool for package in packages for tool in package.get("build_with", [])]


def micromamba(pool: Pool, *arguments: str) -> str:
    command = ["micromamba", *arguments, "--json", "--override-channels", "-c", "conda-forge"]
    clients = pool.root / "clients"
    variables = {"MAMBA_ROOT_PREFIX": str(clients), "CONDA_PKGS_DIRS": str(clients / "pkgs")}
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def _list_records(pool: Pool, stock: Stock, more: set[str]) -> None:
    specs = [f"python={stock.python}", *stock.conda]
    solved = json.loads(micromamba(pool, "create", "-y", "--dry-run", "-n", "listing", *specs))
    names = sorted(more | {package["name"] for package in solved["actions"]["LINK"]})
    for record in json.loads(micromamba(pool, "search", *names))["result"]["pkgs"]:
        if record["name"] == "python":  # The client adds this; a channel's index does not have it.
            record["depends"] = [spec for spec in record["depends"] if spec != "pip"]
        pool.records[record["fn"]] = {
            key: value
            for key, value in record.items()
            if key not in ("fn", "url", "channel", "build_string") and value != ""
        }


def _download_wheels(pool: Pool, stock: Stock, more: list[str]) -> None:
    # The stack's own Python runs pip, so that tags and markers are the right ones.
    prefix = pool.root / "clients" / f"python{stock.python}"
    if not (prefix / "bin/pip").exists():
        micromamba(pool, "create", "-y", "-p", str(prefix), f"python={stock.python}", "pip")
    for line in [*stock.pip, *more]:
        pip = [str(prefix / "bin/python"), "-m", "pip", "download", "-q", "--no-cache-dir"]
        subprocess.run([*pip, "-d", pool.pypi, *line.split()], check=True, stdout=sys.stderr)


def _cached(pool: Pool, file: str) -> list[Path]:
    """Newer clients keep their downloads in a folder for each channel."""
    folders = ("", "*/*/*/*/")
    return [found for f in folders for found in (pool.root / "clients/pkgs").glob(f + file)]


def _download_conda_files(pool: Pool, manifest: Path, locked: list[Record]) -> None:
    """Fetches the conda files that tfprov picks afresh, and those of a committed lock."""
    with tempfile.TemporaryDirectory() as scratch, serve(pool.root, "rich") as server:
        copy = Path(shutil.copy(manifest, scratch))
        variables = os.environ | server.variables | {"TFPROV_HOME": f"{scratch}/home"}
        plan = subprocess.check_output([TFPROV, "plan", "--json", copy], env=variables)
    picked = {p["file"] for p in json.loads(plan)["packages"] + locked if p["source"] == "conda"}
    missing = sorted(file for file in picked if not (pool.conda / file).exists())
    for file in missing:
        spec = "{name}=={version}={build}".format(**pool.records[file])
        if not _cached(pool, file):
            micromamba(pool, "create", "-y", "--download-only", "--no-deps", "-n", "files", spec)
        os.link(_cached(pool, file)[0], pool.conda / file)
    if missing:
        pool.publish()
