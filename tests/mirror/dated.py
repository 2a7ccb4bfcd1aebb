"""Stocks a pool with what a requirement meant on some day, with the true upload times."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from .fill import default_root, fill, micromamba
from .site import Pool, Record

UV = default_root() / "clients/uv/bin/uv"


def dated_root() -> Path:
    """A pool of its own, since its many versions would change what the other tests get."""
    return default_root() / "dated"


class DatedPool(Pool):
    def __init__(self, *pythons: str) -> None:
        for python in pythons:
            fill(dated_root(), f"python{python}")
        super().__init__(dated_root())
        if not UV.exists():
            micromamba(Pool(default_root()), "create", "-y", "-p", str(UV.parents[1]), "uv")
        self.has_changed = False

    def python(self, version: str) -> Path:
        return self.root / f"clients/python{version}/bin/python"

    def stock(self, requirements: str, python: str, *options: str) -> list[Record]:
        """`options` go to uv, which chooses the versions. Returns what it chose."""
        note = (
            self.root / "sets" / sha256(repr([requirements, python, options]).encode()).hexdigest()
        )
        if note.exists():
            known: list[Record] = json.loads(note.read_text())
            return known
        command = [str(UV), "pip", "compile", "-q", "-", "--format=pylock.toml", *options]
        lock = subprocess.check_output(
            [*command, f"--python={self.python(python)}", f"--cache-dir={self.root}/uv"],
            input="\n".join(requirements.split()),
            text=True,
        )
        packages = tomllib.loads(lock)["packages"]
        with ThreadPoolExecutor(3) as threads:
            chosen = list(threads.map(lambda p: self._download(p, python), packages))
        self.save_times()
        note.parent.mkdir(exist_ok=True)
        note.write_text(json.dumps(chosen))
        self.has_changed = True
        return chosen

    def stock_with_its_time(self, name: str, version: str, python: str, others: str = "") -> None:
        """A release, the next one, and all that it needs on that one's day and today."""
        [successor] = self.stock(
            f"{name}>{version}", python, "--no-deps", "--resolution=lowest-direct"
        )
        requirements = f"{name}=={version} {others}".strip()
        self.stock(f"{requirements} setuptools", python, f"--exclude-newer={successor['day']}")
        self.stock(f"{requirements} pip setuptools wheel", python)

    def stock_source(self, name: str, version: str, python: str) -> str:
        """A source distribution alone, none of whose code is run. Returns its day."""
        settings = self.root / "uv.toml"
        settings.write_text(f"[[dependency-metadata]]\nname = '{name}'\nversion = '{version}'\n")
        options = ["--no-deps", f"--no-binary={name}", f"--config-file={settings}"]
        day: str = self.stock(f"{name}=={version}", python, *options)[0]["day"]
        return day

    def _download(self, package: Record, python: str) -> Record:
        wheels = package.get("wheels", [])
        files = wheels or [package["sdist"]]
        times = {unquote(f["url"].rsplit("/", 1)[1]): f["upload-time"].isoformat() for f in files}
        self.upload_times |= times
        if not any((self.pypi / name).exists() for name in times):
            pip = [str(self.python(python)), "-m", "pip", "download", "-q", "--no-cache-dir"]
            pip += ["--no-deps", "--only-binary" if wheels else "--no-binary", package["name"]]
            pin = "{name}=={version}".format(**package)
            variables = os.environ | {"WANTED_RELEASE": pin}
            if not wheels:
                pip += ["--use-pep517", "--no-build-isolation"]
                variables["PYTHONPATH"] = str(Path(__file__).with_name("stub"))
            command = [*pip, "-d", str(self.pypi), pin]
            subprocess.run(command, check=True, stdout=sys.stderr, env=variables)
        return {
            "name": package["name"],
            "version": package["version"],
            "day": min(times.values())[:10],
        }

    def publish_changes(self) -> None:
        if self.has_changed:
            self.publish()
        self.has_changed = False
