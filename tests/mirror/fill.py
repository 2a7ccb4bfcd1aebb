"""Fills the pool with real packages, by name, through micromamba and pip."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from platform import libc_ver

from .server import serve
from .site import Pool, Record
from .stock import STOCK, Stock

REPOSITORY = Path(__file__).resolve().parents[2]
TFPROV = REPOSITORY / "build" / "tfprov"
# What pip must be told to download for another platform.
WHEEL_TAGS = {
    "linux-64": [f"manylinux{v}_x86_64" for v in ("1", "2010", "2014", "_2_27", "_2_28")],
    "linux-aarch64": [
        f"manylinux{v}_aarch64" for v in ("2014", *(f"_2_{n}" for n in range(17, 35)))
    ],
    "win-64": ["win_amd64"],
}


def default_root() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return Path(os.environ.get("TFPROV_TEST_MIRROR", cache / "tfprov-test-mirror"))


def manifest_text(example: str) -> str:
    return STOCK[example].manifest or (REPOSITORY / "examples" / f"{example}.yaml").read_text()


def fill(root: Path, example: str) -> None:
    """Stocks the mirror for one entry of STOCK; a second call fetches only what is new."""
    stock = STOCK[example]
    for earlier in stock.after:
        fill(root, earlier)
    pool = Pool(root)
    locked = _locked_packages(REPOSITORY / "examples" / f"{example}.lock")
    done = root / f"{example.replace('/', '-')}.stock"
    if not done.exists() or done.read_text() != repr(stock):
        _list_records(pool, stock, {p["name"] for p in locked if p["source"] == "conda"})
        pins = [f"{p['name']}=={p['version']}" for p in locked if p["source"] == "pypi"]
        _download_wheels(pool, stock, [" ".join(["--no-deps", *pins])] if pins else [])
        pool.publish()
        done.write_text(repr(stock))
    if stock.platform != "win-64":
        _download_conda_files(pool, manifest_text(example), locked)
    else:  # The rest comes as wheels, some of which the tests must make.
        manifest = f"stack: {{python: {stock.python}}}\ntarget: {{platform: win-64}}\n"
        for more in ("", "conda: [vs2015_runtime]"):
            _download_conda_files(pool, manifest + more, [])


def _locked_packages(lock: Path) -> list[Record]:
    """Those of a committed lock, which the registries' newest versions may have left behind."""
    solutions = json.loads(lock.read_text())["solutions"].values() if lock.exists() else []
    return _with_tools([package for solution in solutions for package in solution["packages"]])


def micromamba(pool: Pool, *arguments: str) -> str:
    command = ["micromamba", *arguments, "--json", "--override-channels", "-c", "conda-forge"]
    clients = pool.root / "clients"
    variables = {"MAMBA_ROOT_PREFIX": str(clients), "CONDA_PKGS_DIRS": str(clients / "pkgs")}
    variables["CONDA_OVERRIDE_GLIBC"] = libc_ver()[1]  # For another processor too.
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def _list_records(pool: Pool, stock: Stock, more: set[str]) -> None:
    platform = f"--platform={stock.platform}"
    if stock.platform == "win-64":  # The client cannot solve this: there is no pip for Python 3.5.
        names = [
            "python",
            "python_abi",
            "ucrt",
            "vc",
            "vc14_runtime",
            "vcomp14",
            "vs2015_runtime",
            *stock.conda,
        ]
    else:
        specs = [platform, f"python={stock.python}", *stock.conda]
        solved = json.loads(micromamba(pool, "create", "-y", "--dry-run", "-n", "listing", *specs))
        names = sorted(more | {package["name"] for package in solved["actions"]["LINK"]})
    for record in json.loads(micromamba(pool, "search", platform, *names))["result"]["pkgs"]:
        if record["name"] == "python":  # The client adds this; a channel's index does not have it.
            record["depends"] = [spec for spec in record["depends"] if spec != "pip"]
        pool.records[pool.key(record["subdir"], record["fn"])] = {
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
        pip += ["--prefer-binary"]
        if stock.platform != "linux-64":
            pip += ["--only-binary=:all:", *(f"--platform={t}" for t in WHEEL_TAGS[stock.platform])]
        if stock.platform == "win-64":
            pip += ["--no-deps"]
        subprocess.run([*pip, "-d", pool.pypi, *line.split()], check=True, stdout=sys.stderr)


def _cached(pool: Pool, key: str) -> list[Path]:
    """Newer clients keep their downloads in a folder for each channel and platform."""
    pattern = f"*/*/*/{pool.records[key]['subdir']}/{Path(key).name}"
    folder = pool.root / "clients/pkgs"
    return [*folder.glob(pattern), *folder.glob(key)]


def _download(pool: Pool, record: Record, platform: str) -> None:
    """In two steps, since the client would not solve Python 3.5 for Windows."""
    spec = "{name}=={version}={build}".format(**record)
    found = json.loads(micromamba(pool, "search", platform, spec))["result"]["pkgs"]
    url = next(p["url"] for p in found if p["md5"] == record["md5"])
    with tempfile.TemporaryDirectory() as scratch:
        micromamba(pool, "create", "-y", "--download-only", platform, "-p", f"{scratch}/p", url)


def _download_conda_files(pool: Pool, manifest: str, locked: list[Record]) -> None:
    """Fetches the conda files that tfprov picks afresh, and those of a committed lock."""
    with tempfile.TemporaryDirectory() as scratch, serve(pool.root, "rich") as server:
        copy = Path(scratch, "stack.yaml")
        # A wheel by URL is not on the mirror, and has no say in the conda packages.
        copy.write_text(re.sub(r"  - https://.*", "", manifest))
        variables = os.environ | server.variables | {"TFPROV_HOME": f"{scratch}/home"}
        plan = subprocess.check_output([TFPROV, "plan", "--json", copy], env=variables)
    download_planned(pool, json.loads(plan), locked)


def _with_tools(packages: list[Record]) -> list[Record]:
    return packages + [tool for p in packages for tool in _with_tools(p.get("build_with", []))]


def download_planned(pool: Pool, plan: Record, locked: list[Record]) -> None:
    """Fetches the conda files of a plan, with those of its builds."""
    subdir = plan["target"].split("/")[0]
    picked = {p["file"] for p in _with_tools(plan["packages"]) + locked if p["source"] == "conda"}
    picked = {key if (key := pool.key(subdir, file)) in pool.records else file for file in picked}
    missing = sorted(file for file in picked if not (pool.conda / file).exists())
    for file in missing:
        if not _cached(pool, file):
            _download(pool, pool.records[file], f"--platform={subdir}")
        (pool.conda / file).parent.mkdir(exist_ok=True)
        os.link(_cached(pool, file)[0], pool.conda / file)
    if missing:
        pool.publish()
