"""Calls a project's PEP 517 backend. Runs on every Python from 2.7 on, hence the type comments.

Arguments: requires|build, wheel|editable, the output folder, the backend, then its search path.
"""

import importlib
import os
import re
import sys
import sysconfig
import zipfile

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401


def load(name):
    # type: (str) -> Any
    module, _, attributes = name.partition(":")
    backend = importlib.import_module(module)
    for attribute in filter(None, attributes.split(".")):
        backend = getattr(backend, attribute)
    return backend


def make_editable(path):
    # type: (str) -> None
    """For backends older than PEP 660: keeps a wheel's metadata, and points at the project."""
    with zipfile.ZipFile(path) as wheel:
        kept = {
            name: wheel.read(name)
            for name in wheel.namelist()
            if name.split("/")[0].endswith(".dist-info") or ".data/scripts/" in name
        }
    in_src = os.path.isdir("src") and any(name.endswith(".egg-info") for name in os.listdir("src"))
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in kept.items():
            wheel.writestr(name, content)
        project = os.path.basename(path).split("-")[0]
        wheel.writestr(project + ".pth", os.path.abspath("src" if in_src else ".") + "\n")


def link_without_search_path():
    # type: () -> None
    """Python's own flags name the build's prefix, which will be gone. An extension that has no
    search path of its own goes by Python's, and so finds the stack's libraries."""
    for name, compiler in (("LDSHARED", "CC"), ("LDCXXSHARED", "CXX")):
        command, own = (sysconfig.get_config_var(key) or "" for key in (name, compiler))
        if own and command.startswith(own):
            command = os.environ.get(compiler, own) + command[len(own) :]
        without = re.sub(r" -Wl,-rpath[=,](\\.|\S)*", "", command)
        if without != command:
            os.environ.setdefault(name, without)


def build_in(folder):
    # type: (str) -> None
    """setuptools keeps `build` in the project, and would pack whatever it finds there."""
    try:
        importlib.import_module("setuptools")  # It brings its own distutils.
    except ImportError:
        return
    command = importlib.import_module("distutils.command.build").build
    original = command.finalize_options

    def finalize_options(self):
        # type: (Any) -> None
        self.build_base = folder
        original(self)

    command.finalize_options = finalize_options


def main(action, kind, out, backend_name, *backend_path):
    # type: (str, str, str, str, *str) -> None
    link_without_search_path()
    sys.path[:0] = [os.path.abspath(folder) for folder in backend_path]
    backend = load(backend_name)
    if "TFPROV_BUILD_BASE" in os.environ:
        build_in(os.environ.pop("TFPROV_BUILD_BASE"))
    hook = kind if hasattr(backend, "build_" + kind) else "wheel"
    if action == "requires":
        ask = getattr(backend, "get_requires_for_build_" + hook, None)
        with open(os.path.join(out, "requires.txt"), "w") as listing:
            listing.write("\n".join(ask() if ask else []))
    else:
        wheel = getattr(backend, "build_" + hook)(out)
        if hook != kind:
            make_editable(os.path.join(out, wheel))


if __name__ == "__main__":
    main(*sys.argv[1:])
