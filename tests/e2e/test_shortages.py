"""Too little memory, too few processes and too few descriptors."""

import os
import resource
import shutil
import tempfile
from pathlib import Path

import pytest

from tests import packages
from tests.program import SANITIZED, TFPROV, User, statuses

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more than these limits allow")


def try_limits(lab, kind, values, words, **options):
    """Each apply must work, or else name the limit."""
    seen = set()
    for value in values:
        shutil.rmtree(lab.home, ignore_errors=True)
        (lab.folder / "stack.lock").unlink(missing_ok=True)
        process = lab.start(
            "apply", preexec_fn=lambda v=value: resource.setrlimit(kind, (v, v)), **options
        )
        error = process.communicate(timeout=60)[1]
        if process.returncode == 127:  # The loader could not start the program.
            continue
        seen.add(process.returncode)
        assert process.returncode == 0 or words in error, (value, error)
        if process.returncode == 0:
            assert statuses(lab.json("verify", "--files"))["files"] == "passed"
    assert seen == {0, 1}


@pytest.fixture
def stocked(lab):
    for name in "abcd":
        lab.conda(name, files={f"share/{name}": os.urandom(100_000)}, ending=".tar.bz2")
    lab.write("conda: [a, b, c, d]\nverify: [{run: ['true']}]")
    return lab


def test_too_few_descriptors(stocked):
    try_limits(stocked, resource.RLIMIT_NOFILE, [*range(4, 24), 100], "ulimit -n")


def test_too_little_memory(stocked):
    sizes = [megabytes << 20 for megabytes in (*range(60, 200, 10), 4000)]
    try_limits(stocked, resource.RLIMIT_AS, sizes, "ulimit -v")


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a user who has no other processes")
def test_too_few_processes():
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        user.write(packages.tar({"a": "a"}, "bz2"), "a.tar.bz2")
        user.write("archives: [{path: a.tar.bz2}]\ntarget: {gpu: none}\nverify: [{run: ['true']}]")
        for path in (user.root, user.folder):
            path.chmod(0o777)
        program = shutil.copy(TFPROV, user.root)
        limits = [1, 2, 3, 4, 50]
        try_limits(user, resource.RLIMIT_NPROC, limits, "ulimit -u", program=program, user=54321)
