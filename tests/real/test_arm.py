"""Linux on Arm, with real packages. The Arm program runs under qemu-user."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.program import REPOSITORY, statuses, versions

ARM = REPOSITORY / "build/arm"
QEMU = Path("/usr/lib/binfmt.d/qemu-aarch64.conf")


@pytest.fixture
def arm(tmp_path_factory):
    """Starts the Arm program where the kernel hands Arm binaries to qemu, so its children run too.

    That is set up in a namespace of its own, which leaves the machine as it is.
    """
    if not (ARM / "tfprov").exists() or not QEMU.exists():
        pytest.skip("the Arm program is not built; scripts/arm does that")
    register = (
        "mount -t binfmt_misc none /proc/sys/fs/binfmt_misc && "
        f'cat {QEMU} >/proc/sys/fs/binfmt_misc/register && exec "$@"'
    )
    start = ["unshare", "-Urm", "sh", "-c", register, "sh"]
    if subprocess.run([*start, "true"], check=False).returncode != 0:
        pytest.skip("this needs user namespaces, and Linux 6.7 or later")
    program = tmp_path_factory.mktemp("arm") / "tfprov"
    command = shlex.join(["env", f"QEMU_LD_PREFIX={ARM}/root", *start, str(ARM / "tfprov")])
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    return program


def assert_numpy_works(user, arm, *arguments):
    user.tfprov("apply", *arguments, program=arm)
    out = user.tfprov("status", "--json", "project", program=arm).stdout
    report = json.loads(out)
    assert report["target"] == "linux-aarch64/cpu"
    assert statuses(report) == dict.fromkeys(
        ["libraries", "import python", "import numpy"], "passed"
    )
    code = (
        "import numpy, platform; a = numpy.ones(3); "
        "print(platform.machine(), platform.python_version()[:4], a @ a)"
    )
    result = user.tfprov("run", "project", "--", "python", "-c", code, program=arm)
    assert result.stdout == "aarch64 3.12 3.0\n"


def test_the_arm_program_applies_python_and_numpy(stocked, arm):
    user = stocked("arm-numpy")
    user.write("stack: {python: 3.12}\npip: [numpy]\n")
    assert_numpy_works(user, arm)


def test_a_bundle_from_x86_applies_on_arm(stocked, arm):
    user = stocked("arm-numpy")
    user.tfprov("pack", "-o", "arm.bundle")
    assert_numpy_works(user, arm, "arm.bundle", "--offline")


def test_pytorch_for_a_gh200_locks(stocked):
    """It takes a 3 GB download."""
    user = stocked("arm-pytorch")
    report = user.json("lock")
    assert report["target"] == "linux-aarch64/gpu/sm_90"
    assert report["stack"]["cuda"].startswith("13.")
    assert any(name.startswith("nvidia-cudnn") for name in versions(report))
    wheels = [p["file"] for p in report["packages"] if p["source"] == "pypi"]
    assert all(file.endswith(("aarch64.whl", "any.whl")) for file in wheels)
    assert user.json("plan")["warnings"] == []
    assert "for the GPU" in user.fails(
        3, "stack: {pytorch: 2.10}\ntarget: {platform: linux-aarch64, gpu: GH200}", command="plan"
    )
