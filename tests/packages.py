"""Writes tiny packages of every format."""

import base64
import hashlib
import io
import json
import sys
import tarfile
import zipfile
from pathlib import Path

PYTHON = "{}.{}".format(*sys.version_info)
SITE = f"lib/python{PYTHON}/site-packages"
PLACEHOLDER = "/build/" + "placehold_" * 24


class Link(str):
    """Content that is a symbolic link's target."""


class Program(bytes):
    """Content with the execute bit."""


def script(text):
    return Program(b"#!/bin/sh\n" + text.encode() + b"\n")


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def tar(files, compression="gz", mtime=1_500_000_000):
    buffer = io.BytesIO()
    level = {"compresslevel": 1} if compression else {}
    with tarfile.open(fileobj=buffer, mode="w:" + compression, **level) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.mtime = mtime
            member.mode = 0o755 if isinstance(content, Program) else 0o644
            if isinstance(content, Link):
                member.type, member.linkname = tarfile.SYMTYPE, content
            else:
                member.size = len(_bytes(content))
            archive.addfile(member, io.BytesIO(_bytes(content)))
    return buffer.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED, year=2020):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0))
            mode = {Link: 0o120777, Program: 0o100755}.get(type(content), 0o100644)
            member.external_attr = mode << 16
            archive.writestr(member, _bytes(content), compression)
    return buffer.getvalue()


def conda(name, version, files, *, ending=".conda", info=None, **fields):
    """The file name, bytes and index record. A file with PLACEHOLDER in it is declared so."""
    record = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": []}
    record |= {"subdir": "noarch" if "noarch" in fields else "linux-64", **fields}
    paths = []
    for path, content in files.items():
        data = _bytes(content)
        paths.append(
            {
                "_path": path,
                "path_type": "softlink" if isinstance(content, Link) else "hardlink",
                "size_in_bytes": len(data),
                "sha256": hashlib.sha256(data).hexdigest(),
            }
        )
        if PLACEHOLDER.encode() in _bytes(content):
            mode = "binary" if b"\0" in _bytes(content) else "text"
            paths[-1] |= {"prefix_placeholder": PLACEHOLDER, "file_mode": mode}
    notes = {
        "info/index.json": json.dumps(record),
        "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}),
    }
    notes = {path: text for path, text in (notes | (info or {})).items() if text is not None}
    stem = f"{name}-{version}-{record['build']}"
    if ending == ".conda":
        import zstandard

        parts = {"metadata.json": '{"conda_pkg_format_version": 2}'}
        for part, members in (("pkg", files), ("info", notes)):
            parts[f"{part}-{stem}.tar.zst"] = zstandard.compress(tar(members, ""), 1)
        data = zipped(parts, zipfile.ZIP_STORED)
    else:
        data = tar(notes | files, "bz2")
    record |= {"sha256": hashlib.sha256(data).hexdigest(), "md5": hashlib.md5(data).hexdigest()}
    return stem + ending, data, record | {"size": len(data)}


def python_files():
    """A working Python: this one's program, set up as a virtual environment is."""
    program = Path(sys.executable).resolve()
    return {
        "bin/python": Program(program.read_bytes()),
        "pyvenv.cfg": f"home = {program.parent}\ninclude-system-site-packages = false\n",
        f"{SITE}/README": "",
    }


def metadata(name, version, requires=(), python=None, format="2.1"):
    lines = [f"Metadata-Version: {format}", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Python: {python}"] if python else []
    return "\n".join(lines + [f"Requires-Dist: {line}" for line in requires]) + "\n"


def wheel(name, version, requires=(), *, files=None, tag="py3-none-any", python=None, year=2020):
    """The file name and bytes. By default it has one module, with the version in it."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    files = dict({f"{module}.py": f"__version__ = '{version}'\n"} if files is None else files)
    files[f"{info}/METADATA"] = metadata(name, version, requires, python)
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"
    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(_bytes(content)).digest()).rstrip(b"=")
        record += f"{path},sha256={digest.decode()},{len(content)}\n"
    files.setdefault(f"{info}/RECORD", record)
    return f"{module}-{version}-{tag}.whl", zipped(files, year=year)


_BACKEND = """
import os, pathlib, sys, zipfile

def get_requires_for_build_wheel(config_settings=None):
    return {late!r}

def build_wheel(out, config_settings=None, metadata_directory=None):
    for module in {imports!r}:
        __import__(module)
    for folder in pathlib.Path(sys.prefix).resolve().parents:
        if (folder / "builds").is_file():
            with open(folder / "builds", "a") as log:
                log.write("{name}\\n")
    file = "{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(out, file), "w") as wheel:
        wheel.writestr("{name}.py", open("{name}.py").read())
        wheel.writestr("{name}-{version}.dist-info/METADATA", {metadata!r})
        wheel.writestr("{name}-{version}.dist-info/WHEEL", "Wheel-Version: 1.0")
        wheel.writestr("{name}-{version}.dist-info/RECORD", "")
    return file
"""


def project(name, version, requires=(), *, build=(), late=()):
    """A source tree with a backend of its own, which declares nothing until it is built."""
    return {
        "pyproject.toml": f"[build-system]\nrequires = {list(build)!r}\n"
        "build-backend = 'backend'\nbackend-path = ['.']\n",
        "backend.py": _BACKEND.format(
            name=name,
            version=version,
            late=list(late),
            imports=[*build, *late],
            metadata=metadata(name, version, requires),
        ),
        f"{name}.py": f"__version__ = '{version}'\n",
    }


def sdist(name, version, requires=(), *, declared=None, **options):
    """`declared` is what its requires.txt says, if it has one."""
    files = project(name, version, requires, **options)
    files["PKG-INFO"] = metadata(name, version, format="1.1")
    if declared is not None:
        files[f"{name}.egg-info/requires.txt"] = "\n".join(declared)
    return f"{name}-{version}.tar.gz", tar({f"{name}-{version}/{p}": c for p, c in files.items()})
