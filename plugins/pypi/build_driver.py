"""Calls a project's PEP 517 backend. Runs on every Python from 2.7 on, hence the type comments.

Its argument is a JSON file of settings, which backend.cpp writes.
"""

import importlib
import json
import os
import re
import sys
import sysconfig

import build_editable
import build_target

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


def link_with_the_builds_compiler():
    # type: () -> None
    """Python's own flags name the compiler and the system root of the machine that built it."""
    for name, compiler in (("LDSHARED", "CC"), ("LDCXXSHARED", "CXX")):
        program, _, flags = (sysconfig.get_config_var(name) or "").partition(" ")
        if program and compiler in os.environ:
            flags = re.sub(r" -Wl,--sysroot=/(?!\S)| -B \S+", "", " " + flags)
            os.environ.setdefault(name, os.environ[compiler] + flags)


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


def native(text):
    # type: (Any) -> str
    """Python 2 reads JSON as unicode, which distutils refuses."""
    return text if isinstance(text, str) else text.encode("utf-8")


def main(settings):
    # type: (Any) -> None
    os.dup2(1, 2)  # One stream keeps the order of the lines.
    del sys.argv[1:]
    sys.path[:1] = [os.path.abspath(native(folder)) for folder in settings["backend_path"]]
    out = native(settings["out"])
    link_with_the_builds_compiler()
    if settings["hides_cuda"]:
        build_target.stand_in_for_the_target(settings["gpus"])
    backend = load(native(settings["backend"]))
    if settings["build_base"]:
        build_in(native(settings["build_base"]))

    # meson-python's editable wheels call the compilers on every import, and those will be gone.
    has_hook = hasattr(backend, "build_editable") and settings["backend"] != "mesonpy"
    kind = "editable" if settings["editable"] and has_hook else "wheel"
    if settings["hook"] == "requires":
        ask = getattr(backend, "get_requires_for_build_" + kind, None)
        with open(os.path.join(out, "requires.txt"), "w") as listing:
            listing.write("\n".join(ask() if ask else []))
    elif settings["hook"] == "metadata":
        getattr(backend, "prepare_metadata_for_build_wheel", lambda out: None)(out)
    elif settings["editable"]:
        build_editable.build(getattr(backend, "build_" + kind), out, kind, settings["compiles"])
    else:
        backend.build_wheel(out)


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        main(json.load(file))
