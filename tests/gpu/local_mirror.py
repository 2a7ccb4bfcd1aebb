"""Indexes in a folder, for a machine with no network, made of what that machine has installed."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests import packages

ROOT = Path(__file__).resolve().parents[2] / "build" / "gpu-mirror"


def _add_needs(name: str, extras: set[str], found: dict[str, set[str]]) -> None:
    name = canonicalize_name(name)
    if name in found and extras <= found[name]:
        return
    found[name] = found.get(name, set()) | extras
    for needed in map(Requirement, metadata.requires(name) or []):
        marker = needed.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ["", *extras]):
            _add_needs(needed.name, needed.extras, found)


def _repack(name: str) -> None:
    distribution = metadata.distribution(name)
    folder = ROOT / "simple" / name
    folder.mkdir(parents=True)
    file = f"{name.replace('-', '_')}-{distribution.version}-py3-none-any.whl"
    with zipfile.ZipFile(
        folder / file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as wheel:
        for path in distribution.files or []:
            source = Path(path.locate())
            if ".." not in path.parts and path.suffix != ".pyc" and source.exists():
                wheel.write(source, str(path))
    (folder / "index.html").write_text(f'<a href="{file}">{file}</a>')


def _write_channel() -> None:
    """Its Python and its nvcc are stand-ins that start the machine's own."""
    found = [("python", platform.python_version(), packages.python_files())]
    if nvcc := shutil.which("nvcc"):
        version = subprocess.check_output([nvcc, "--version"], text=True).split(", V")[1].split()[0]
        starter = packages.script(f'exec {Path(nvcc).resolve()} "$@"')
        found.append(("cuda-nvcc", version, {"bin/nvcc": starter}))
    subdir = ROOT / "conda/conda-forge/linux-64"
    subdir.mkdir(parents=True)
    records = {}
    for name, version, files in found:
        file, data, record = packages.conda(name, version, files, ending=".tar.bz2")
        records[file] = record
        (subdir / file).write_bytes(data)
    (subdir / "repodata.json").write_text(json.dumps({"packages": records}))


def variables() -> dict[str, str]:
    """Those that point tfprov at it. The first call makes it."""
    if not (ROOT / "complete").exists():
        shutil.rmtree(ROOT, ignore_errors=True)
        found: dict[str, set[str]] = {}
        for name in ("torch", "numpy", "pip", "setuptools", "wheel"):
            _add_needs(name, set(), found)
        with ThreadPoolExecutor() as threads:
            list(threads.map(_repack, found))
        _write_channel()
        (ROOT / "complete").touch()
    return {
        "TFPROV_PYPI_INDEX": str(ROOT / "simple"),
        "TFPROV_CONDA_BASE": str(ROOT / "conda"),
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
    }
