"""Fills the mirror, or runs a command with the index variables pointing at it."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys

from .fill import default_root, fill
from .server import STYLES, serve
from .stock import STOCK


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.mirror", description=__doc__)
    commands = parser.add_subparsers(dest="action", required=True)
    commands.add_parser("fill").add_argument("examples", nargs="*", help=", ".join(STOCK))
    run = commands.add_parser("run")
    run.add_argument("style", choices=STYLES)
    run.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.action == "fill":
        for example in options.examples or STOCK:
            fill(default_root(), example)
        return 0
    with serve(default_root(), options.style) as server:
        return subprocess.call(options.command, env=os.environ | server.variables)


if __name__ == "__main__":
    sys.exit(main())
