"""Runs the built tfprov.exe under Wine."""

import functools
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.program import REPOSITORY, User

BUILD = REPOSITORY / "build/windows"
TFPROV_EXE = BUILD / "tfprov.exe"
STANDIN_DLL = BUILD / "tests/libstandin_cuda.dll"
WINE = {
    "WINEPREFIX": str(BUILD / "wine"),
    "WINEDEBUG": "-all",
    "LANG": "C.UTF-8",
    "WINEDLLOVERRIDES": "winedbg.exe=d",
}


@contextmanager
def wine_server():
    """Started apart, or its services would hold the first test's pipes open."""
    quiet = {"env": os.environ | WINE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "-k"], **quiet)
    subprocess.run(["wineserver", "-p"], **quiet)
    subprocess.run(["wineboot"], check=True, **quiet)
    subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, **quiet)
    yield
    subprocess.run(["wineserver", "-k"], **quiet)


def dos(path):
    return "Z:" + str(path).replace("/", "\\")


@functools.cache
def compiled(code, *flags):
    with tempfile.TemporaryDirectory() as folder:
        libraries = Path((TFPROV_EXE.parent / "libraries").read_text().strip())
        gcc = libraries / "tools/bin/x86_64-w64-mingw32-gcc"
        command = [gcc, "-s", "-o", "out.exe", "-xc", "-", "-xnone", *flags]
        subprocess.run(command, input=code, text=True, cwd=folder, check=True)
        return Path(folder, "out.exe").read_bytes()


class OnWindows(User):
    def start(self, *arguments, program=TFPROV_EXE, **options):
        own = self.variables
        self.variables = (
            own
            | WINE
            | {k: dos(v) for k, v in own.items() if k.startswith("TFPROV_") and v.startswith("/")}
        )
        try:
            return super().start(
                program,
                *arguments,
                program="wine",
                **{"encoding": "utf-8", "errors": "replace"} | options,
            )
        finally:
            self.variables = own

    def tfprov(self, *arguments, status=0, program=TFPROV_EXE):
        return super().tfprov(*arguments, status=status, program=program)

    def with_standin_driver(self, gpus=0):
        """With no GPU, there is no driver either."""
        driver = self.root / "driver/nvcuda.dll"
        driver.parent.mkdir(exist_ok=True)
        driver.unlink(missing_ok=True)
        if gpus:
            driver.write_bytes(STANDIN_DLL.read_bytes())
        self.variables |= {"WINEPATH": dos(driver.parent), "STANDIN_GPUS": str(gpus)}
        return self

    def prefix(self, stack="stack.yaml"):
        return Path(self.json("status", stack)["prefix"][2:].replace("\\", "/"))
