"""Imports an editable project's extension modules as they were built for this stack.

tfprov installs this file. The project's own folder may hold those of another stack's build.
Runs on every Python from 3.5 on, hence the type comments.
"""

import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401


class Finder:
    def __init__(self, built, project):
        # type: (str, str) -> None
        self.built = os.path.join(os.path.dirname(__file__), built)
        self.project = project
        self.tops = {name.split(".")[0] for name in os.listdir(self.built)}

    def find_spec(self, name, path=None, target=None):
        # type: (str, Any, Any) -> Any
        if name.split(".")[0] not in self.tops:
            return None
        from importlib.machinery import EXTENSION_SUFFIXES

        for suffix in EXTENSION_SUFFIXES:
            member = name.replace(".", "/") + suffix
            if os.path.isfile(os.path.join(self.built, member)):
                from importlib.util import spec_from_file_location

                return spec_from_file_location(name, self.file_for(member))
        return None

    def file_for(self, member):
        # type: (str) -> str
        """The project's copy where it is the same, since the project may load that by path too."""
        import filecmp
        import json

        with open(os.path.join(self.built, "places.json")) as places:
            theirs = os.path.join(self.project, json.load(places)[member])
        ours = os.path.join(self.built, member)
        return theirs if os.path.isfile(theirs) and filecmp.cmp(ours, theirs, False) else ours


def install(built, project):
    # type: (str, str) -> None
    sys.meta_path.insert(0, Finder(built, project))
