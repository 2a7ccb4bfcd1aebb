"""Reads from real wheels what the catalog claims of them. It shares no code with tfprov."""

from __future__ import annotations

import json
import re
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

from tests.mirror.fill import WHEEL_TAGS, default_root

Findings = dict[str, Any]
_FATBIN = struct.pack("<IHH", 0xBA55ED50, 1, 16)
_LIBRARY = re.compile(rb"cu(?:dart|dnn)(?:\.so\.[0-9][0-9.]*|64_[0-9]+\.dll)")
_NOTES = ("platform/build_info.py", "torch/version.py", "cuda/cuda_config.h")


def findings(project: str, version: str, python: str, platform: str) -> Findings:
    """Of one wheel, which is downloaded the first time and not kept."""
    saved = default_root() / "findings" / f"{project}-{version}-{platform}.json"
    if not saved.exists():
        with tempfile.TemporaryDirectory() as folder:
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-cache-dir", "--no-deps"]
            pip += ["--only-binary=:all:", "--python-version", python, "-d", folder]
            later = [f"manylinux_2_{n}_x86_64" for n in range(29, 37) if platform == "linux-64"]
            pip += [f"--platform={tag}" for tag in WHEEL_TAGS[platform] + later]
            subprocess.run([*pip, f"{project}=={version}"], check=True)
            [wheel] = Path(folder).iterdir()
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(_inspect(wheel)))
    result: Findings = json.loads(saved.read_text())
    return result


def _inspect(wheel: Path) -> Findings:
    code: Counter[str] = Counter()
    libraries: set[str] = set()
    notes: list[str] = []
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            name = member.filename
            if name.endswith((*_NOTES, ".dist-info/METADATA")):
                lines = archive.read(member).decode(errors="replace").splitlines()
                notes += [line for line in lines if re.search("cud|nvidia", line, re.IGNORECASE)]
            elif member.file_size > 1 << 20 and re.search(r"\.(so|pyd|dll)\b", name):
                if re.match(r"(lib)?(cu|nv|nccl)", Path(name).name):
                    libraries.add(Path(name).name)  # NVIDIA's own, bundled.
                    continue
                image = archive.read(member)
                code += _count_code(image)
                libraries |= {found.decode() for found in _LIBRARY.findall(image)}
    return {"file": wheel.name, "code": code, "libraries": sorted(libraries), "notes": notes}


def _count_code(image: bytes) -> Counter[str]:
    """How many fatbin entries there are for each architecture, as `sm_61` or `compute_61`."""
    counts: Counter[str] = Counter()
    at = image.find(_FATBIN)
    while at >= 0:
        end = at + 16 + struct.unpack_from("<Q", image, at + 8)[0]
        at += 16
        while at + 32 <= end <= len(image):
            kind, _, header, size = struct.unpack_from("<HHIQ", image, at)
            if kind in (1, 2):
                architecture = struct.unpack_from("<I", image, at + 28)[0]
                counts[f"{'compute' if kind == 1 else 'sm'}_{architecture}"] += 1
            at += max(header + size, 1)
        at = image.find(_FATBIN, at)
    return counts
