"""Large public CUDA extensions, built on a machine whose own compilers and CUDA are hidden."""

import re

import pytest

from tests.program import statuses
from tests.real.builders import builder

STACK = "stack: {python: 3.11, pytorch: 2.8}\ntarget: {gpu: RTX 4090}\n"


@pytest.fixture
def user(tmp_path):
    with builder(tmp_path) as user:
        user.pool.stock("torch==2.8.0 numpy pip setuptools wheel", "3.11")
        user.pool.stock("setuptools wheel", "3.11", "--exclude-newer=2025-08-01")
        yield user


def installed(user, pattern):
    return next(user.prefix().glob(f"lib/*/site-packages/{pattern}"))


def test_torch_scatter_has_its_kernels_and_computes(user):
    user.stock_source("torch-scatter", "2.1.2", "3.11")
    report = user.apply(STACK + "pip: [torch-scatter]")
    assert statuses(report)["compiled kernels"] == "passed"
    assert user.architectures(installed(user, "torch_scatter/_scatter_cuda.so")) == {"sm_89"}
    code = (
        "import torch, torch_scatter\n"
        "values, groups = torch.tensor([1., 5., 2.]), torch.tensor([0, 0, 1])\n"
        "print(torch_scatter.scatter_max(values, groups)[0].tolist())"
    )
    assert user.python(code) == "[5.0, 2.0]"


def test_flash_attention_compiles_its_first_objects_for_the_target(user):
    """Its whole build takes hours on a few cores, so this ends it after two kernels."""
    user.stock_source("flash-attn", "2.8.3.post2", "3.11", "einops psutil ninja packaging")
    user.stock_plan(STACK + "pip: [flash-attn]")
    commands = []
    with user.start("apply", "-v") as process:
        for line in process.stderr:
            print(line[:200], end="")
            if re.match(r"\[\d+/\d+\] .*nvcc ", line):
                commands.append(line)
            assert "FAILED" not in line
            if len(commands) == 2:
                process.terminate()
                break
    assert len(commands) == 2
    for command in commands:
        # Its kernels for 8.0 are those that it runs on every GPU of that generation.
        assert re.findall(r"code=(\w+)", command) == ["sm_80"]
        assert "/tools/bin/nvcc" in command and "--threads 1" in command
