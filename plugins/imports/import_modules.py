"""Imports modules one after another. Runs on every Python from 2.7 on, hence the type comments.

Each argument is MODULE, MODULE,MODULE or MODULE:NAME. Before each it writes a mark to standard
error, and one more at the end, so whatever follows the last mark belongs to the import that failed.
"""

import os
import sys


def main():
    # type: () -> None
    entries = sys.argv[1:]
    del sys.argv[1:]  # Some modules parse them when they are imported.
    log = os.dup(2)  # Some replace it.
    for entry in entries:
        sys.stderr.flush()
        os.write(log, b"\n@tfprov: next import\n")
        module, _, name = entry.partition(":")
        try:
            exec("from " + module + " import " + name if name else "import " + module, {})
        except SystemExit as stop:  # The module is a program.
            if stop.code:
                raise
    os.write(log, b"\n@tfprov: next import\n")
    os._exit(0)  # Threads that a module has started would keep this process alive.


main()
