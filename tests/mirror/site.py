"""Turns a pool of package files into the two sites that the mirror serves."""

from __future__ import annotations

import email
import hashlib
import html
import json
import os
import re
import shutil
import tarfile
import zipfile
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgpack
import zstandard

Record = dict[str, Any]
SUBDIRS = ("linux-64", "linux-aarch64", "win-64", "noarch")


class Pool:
    """Package files, and conda records that may have no file."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.conda = root / "pool" / "conda"
        self.pypi = root / "pool" / "pypi"
        self.conda.mkdir(parents=True, exist_ok=True)
        self.pypi.mkdir(parents=True, exist_ok=True)
        self._saved = root / "pool" / "records.json"
        self.records: dict[str, Record] = (
            json.loads(self._saved.read_text()) if self._saved.exists() else {}
        )
        self.yanked: set[str] = set()
        # By file name. A file that is not here goes by the date in its archive.
        self._times = root / "pool" / "upload_times.json"
        self.upload_times: dict[str, str] = (
            json.loads(self._times.read_text()) if self._times.exists() else {}
        )

    def save_times(self) -> None:
        self._times.write_text(json.dumps(self.upload_times))

    @staticmethod
    def key(subdir: str, file: str) -> str:
        """A file's name in `records` and below `conda`. Platforms may share a name."""
        return file if subdir in ("linux-64", "noarch") else f"{subdir}/{file}"

    def publish(self) -> None:
        """Rewrites the `rich` and `bare` folders beside the pool."""
        self._saved.write_text(json.dumps(self.records))
        for site in ("rich", "bare"):
            shutil.rmtree(self.root / site, ignore_errors=True)
        for subdir in SUBDIRS:
            self._publish_subdir(subdir)
        projects: dict[str, list[Path]] = defaultdict(list)
        for file in sorted(self.pypi.iterdir()):
            projects[project_of(file.name)].append(file)
        for name, files in projects.items():
            self._publish_project(name, files)

    def _publish_subdir(self, subdir: str) -> None:
        rich, bare = (self.root / s / "conda/conda-forge" / subdir for s in ("rich", "bare"))
        records = {Path(f).name: r for f, r in self.records.items() if r["subdir"] == subdir}
        flat = json.dumps({"info": {"subdir": subdir}, **by_format(records)}).encode()
        _write(bare / "repodata.json", flat)
        _write(rich / "repodata.json", flat)
        _write(rich / "repodata.json.zst", zstandard.compress(flat))

        by_name: dict[str, dict[str, Record]] = defaultdict(dict)
        for file, record in records.items():
            hashes = {k: bytes.fromhex(record[k]) for k in ("md5", "sha256") if record.get(k)}
            by_name[record["name"]][file] = record | hashes
            if (pooled := self.conda / self.key(subdir, file)).exists():
                _link(pooled, rich / file)
                _link(pooled, bare / file)
        shards = {}
        for name, own in by_name.items():
            shard = zstandard.compress(msgpack.packb(by_format(own)))
            shards[name] = hashlib.sha256(shard).digest()
            _write(rich / "shards" / f"{shards[name].hex()}.msgpack.zst", shard)
        info = {"base_url": "", "shards_base_url": "./shards/", "subdir": subdir}
        index = msgpack.packb({"version": 1, "info": info, "shards": shards})
        _write(rich / "repodata_shards.msgpack.zst", zstandard.compress(index))

    def _sha256(self, file: Path) -> str:
        """Remembered, since real wheels are large and each publication asks again."""
        status = file.stat()
        note = self.root / "pool/digests" / f"{file.name}-{status.st_size}-{status.st_mtime_ns}"
        if not note.exists() or status.st_size < 1 << 20:
            with file.open("rb") as stream:
                _write(note, hashlib.file_digest(stream, "sha256").hexdigest().encode())
        return note.read_text()

    def _publish_project(self, name: str, files: list[Path]) -> None:
        entries, anchors = [], []
        for file in files:
            for site in ("rich", "bare"):
                _link(file, self.root / site / "files" / file.name)
            sha256 = self._sha256(file)
            metadata, made = _inspect(file)
            python = email.message_from_bytes(metadata)["Requires-Python"] or ""
            entry: Record = {
                "filename": file.name,
                "url": f"../../files/{file.name}",
                "hashes": {"sha256": sha256},
                "requires-python": python or None,
                "size": file.stat().st_size,
                "upload-time": self.upload_times.get(file.name, made.isoformat())[:19] + "Z",
                "yanked": file.name in self.yanked,
            }
            if file.suffix == ".whl":
                _write(self.root / "rich/files" / f"{file.name}.metadata", metadata)
                entry["core-metadata"] = {"sha256": hashlib.sha256(metadata).hexdigest()}
            entries.append(entry)
            anchors.append(
                f'<a href="../../moved/{file.name}#sha256={sha256}"'
                + (f' data-requires-python="{html.escape(python)}"' if python else "")
                + (" data-yanked" if file.name in self.yanked else "")
                + f">{file.name}</a><br>"
            )
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": entries}
        _write(self.root / "rich/simple" / name / "index.json", json.dumps(page).encode())
        body = "<!DOCTYPE html><html><body>\n" + "\n".join(anchors) + "\n</body></html>"
        _write(self.root / "bare/simple" / name / "index.html", body.encode())


def project_of(file: str) -> str:
    """The normalised project name of a wheel or source distribution."""
    name = file.split("-")[0] if file.endswith(".whl") else file.rsplit("-", 1)[0]
    return re.sub(r"[-_.]+", "-", name).lower()


def _inspect(file: Path) -> tuple[bytes, datetime]:
    """Core metadata, and its date in the archive, which stands in for the upload time."""
    if file.suffix in (".whl", ".zip"):
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                if re.fullmatch(r"[^/]+(\.dist-info/METADATA|/PKG-INFO)", member.filename):
                    return archive.read(member), datetime(*member.date_time, tzinfo=timezone.utc)
    else:
        with tarfile.open(file) as tar:
            for entry in tar:
                if re.fullmatch(r"[^/]+/PKG-INFO", entry.name) and (data := tar.extractfile(entry)):
                    return data.read(), datetime.fromtimestamp(entry.mtime, timezone.utc)
    return b"", datetime.fromtimestamp(0, timezone.utc)


def by_format(records: dict[str, Record]) -> Record:
    return {
        "packages": {f: r for f, r in records.items() if not f.endswith(".conda")},
        "packages.conda": {f: r for f, r in records.items() if f.endswith(".conda")},
    }


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.link(source, target)
