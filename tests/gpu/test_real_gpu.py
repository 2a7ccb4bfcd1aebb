"""Whole stacks on a real GPU, with no network: the PyTorch and CUDA wheels that this Python has
are packed again, applied, and verified."""

import shutil
import subprocess
import sys

import pytest

from tests.gpu import local_mirror
from tests.program import REPOSITORY, User, statuses

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture
def user(tmp_path):
    yield User(tmp_path, local_mirror.variables())
    shutil.rmtree(tmp_path)


def test_pytorch_and_the_probe_on_the_gpu(user):
    report = user.apply('stack: {pytorch: "*"}\npip: [numpy]', "--require-gpu")
    print(user.tfprov("status").stdout)
    assert report["target"] == "linux-64/gpu/sm_{}{}".format(*torch.cuda.get_device_capability())
    assert set(statuses(report).values()) == {"passed"}
    assert {"cuda kernel", "cuda cublas", "cuda cudnn", "cuda pytorch"} < set(statuses(report))
    print(user.tfprov("verify", "--bench").stdout)
    assert user.json("apply")["steps"] == []

    user.variables["CUDA_VISIBLE_DEVICES"] = ""
    assert statuses(user.json("verify"))["cuda cublas"] == "skipped"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_an_operator_that_is_built_for_this_gpu_runs_on_it(user):
    shutil.copytree(REPOSITORY / "examples/operator", user.folder, dirs_exist_ok=True)
    report = user.apply('stack: {pytorch: "*"}\npip: [numpy, -e .]', "--require-gpu")
    print(user.tfprov("status").stdout)
    assert statuses(report)["compiled kernels"] == "passed"
    code = (
        "import torch; from scaled_add import scaled_add\n"
        "x, y = torch.randint(99, (2, 100_003), device='cuda').float()\n"
        "print(scaled_add(x, y, 3).is_cuda, torch.equal(scaled_add(x, y, 3), x + 3 * y))"
    )
    assert user.python(code) == "True True"


HOG = """
import sys, torch
free, _ = torch.cuda.mem_get_info()
held = torch.empty(free - (int(sys.argv[1]) << 20), dtype=torch.uint8, device="cuda")
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("mebibytes_left", [3000, 700, 60])
def test_a_gpu_whose_memory_another_process_holds_fails_nothing(user, mebibytes_left):
    command = [sys.executable, "-c", HOG, str(mebibytes_left)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hog:
        assert hog.stdout.readline() == "ready\n"
        report = user.apply('stack: {pytorch: "*"}\npip: [numpy]')
        print(f"With {mebibytes_left} MiB left:", user.tfprov("status").stdout, sep="\n")
        assert mebibytes_left < 3000 or statuses(report)["cuda pytorch"] == "passed"
        assert hog.poll() is None
    assert set(statuses(user.json("apply")).values()) == {"passed"}
