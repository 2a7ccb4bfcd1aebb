"""Builds an editable wheel. Runs on every Python from 2.7 on, hence the type comments.

A backend leaves the binaries in the project, where every stack would share them and a failed
apply would have replaced them. So the wheel gets a copy of each, and a finder that imports it.
"""

import json
import os
import re
import sys
import zipfile

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

BINARY = re.compile(r"\.(so|pyd|dll)$|\.so\.\d")


def binaries_in_project():
    # type: () -> dict[str, Any]
    found = {}
    for folder, folders, files in os.walk("."):
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and not (folder == "." and name in ("build", "target"))
        ]
        for path in (os.path.join(folder, name) for name in files if BINARY.search(name)):
            status = os.lstat(path)
            found[path[2:].replace(os.sep, "/")] = (status.st_ino, status.st_mtime, status.st_ctime)
    return found


def place_among_packages(path):
    # type: (str) -> str
    """`src/ops/_C.so` is `ops/_C.so` if `ops` is the highest package above it."""
    parts = path.split("/")
    for start in range(len(parts) - 1):
        if os.path.exists("/".join(parts[: start + 1] + ["__init__.py"])):
            return "/".join(parts[start:])
    return path[len("src/") :] if path.startswith("src/") else path


def point_at_project(members, project):
    # type: (dict[str, bytes], str) -> dict[str, str]
    """For backends older than PEP 660. Returns where in the project each binary belongs."""
    tops = {name.split("/")[0] for name in members if name.endswith(".py")}
    in_src = any(os.path.exists(os.path.join("src", top)) for top in tops) and not any(
        os.path.exists(top) for top in tops
    )
    places = {}
    for name in list(members):
        if name.split("/")[0].endswith(".dist-info") or ".data/scripts/" in name:
            continue
        content = members.pop(name)
        if BINARY.search(name):
            members[project + ".built/" + name] = content
            places[name] = "src/" + name if in_src else name
    line = os.path.abspath("src" if in_src else ".") + "\n"
    members[project + ".pth"] = line if isinstance(line, bytes) else os.fsencode(line)
    return places


def add_finder(members, project, places):
    # type: (dict[str, bytes], str, dict[str, str]) -> None
    members[project + ".built/places.json"] = json.dumps(places, sort_keys=True).encode()
    if sys.version_info < (3, 5):
        return
    module = "_tfprov_" + re.sub(r"\W", "_", project)
    with open(os.path.join(os.path.dirname(__file__), "editable_finder.py"), "rb") as finder:
        members[module + ".py"] = finder.read()
    arguments = json.dumps([project + ".built", os.path.abspath(".")])
    members[module + ".pth"] = "import {0}; {0}.install(*{1})\n".format(module, arguments).encode()


def build(hook, out, kind, compiles):
    # type: (Any, str, str, bool) -> None
    before = binaries_in_project() if compiles else {}
    path = os.path.join(out, hook(out))
    project = os.path.basename(path).split("-")[0]
    with zipfile.ZipFile(path) as wheel:
        members = {name: wheel.read(name) for name in wheel.namelist()}
        headers = {header.filename: header for header in wheel.infolist()}
    places = {} if kind == "editable" else point_at_project(members, project)
    for name, stamp in sorted(binaries_in_project().items() if compiles else []):
        if before.get(name) != stamp:
            places[place_among_packages(name)] = name
            with open(name, "rb") as binary:
                members[project + ".built/" + place_among_packages(name)] = binary.read()
    if places:
        add_finder(members, project, places)
    with zipfile.ZipFile(path, "w", allowZip64=True) as wheel:
        for name, content in sorted(members.items()):
            wheel.writestr(headers.get(name, zipfile.ZipInfo(name)), content)
