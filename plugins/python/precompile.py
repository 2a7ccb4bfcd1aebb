"""Compiles every module below a folder. Runs on every Python from 2.7 on."""

import compileall
import sys

if sys.version_info >= (3, 5):
    compileall.compile_dir(sys.argv[1], maxlevels=50, quiet=2, workers=0)
else:
    compileall.compile_dir(sys.argv[1], maxlevels=50, quiet=1)
