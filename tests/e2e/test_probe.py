"""The real probe, against stand-in CUDA libraries that compute on the CPU."""

import pytest

from tests.program import STANDIN_CUDA, statuses

MANIFEST = "stack: {cuda: 10.0}\n"


@pytest.fixture
def cuda(lab):
    library = STANDIN_CUDA.read_bytes()
    files = {f"lib/{name}.so.10.0": library for name in ("libcudart", "libcublas")}
    lab.conda("cudatoolkit", "10.0.130", files=files)
    return lab


def test_without_a_gpu_the_probe_is_skipped_and_owed(cuda):
    [check] = cuda.apply(MANIFEST)["checks"]
    assert check == {
        "name": "cuda cublas",
        "status": "skipped",
        "detail": "this machine has no GPU",
    }
    assert cuda.json("apply")["steps"] == []
    assert "no GPU" in cuda.fails(5, MANIFEST, "--require-gpu")
    cuda.with_standin_driver(gpus=2)
    assert cuda.json("status")["owed_checks"] == ["cuda cublas"]
    [check] = cuda.json("verify")["checks"]
    assert check["detail"] == "cuBLAS 10000 matches the CPU in 3 products on 2 GPUs"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("wrong", "257x129 by 129x65"),
        ("idle", "gives nan"),
        ("status", "CUBLAS_STATUS_EXECUTION_FAILED"),
        ("crash", "killed by signal 11"),
    ],
)
def test_a_bad_library_leaves_the_previous_generation_active(cuda, fault, words):
    assert statuses(cuda.with_standin_driver(gpus=1).apply(MANIFEST)) == {"cuda cublas": "passed"}
    assert words in cuda.fails(5, MANIFEST + f"env: {{STANDIN_FAULT: {fault}}}")
    assert cuda.json("status")["generation"] == 1


def test_a_stack_without_cublas_fails(lab):
    lab.with_standin_driver(gpus=1).conda("cudatoolkit", "10.0.130")
    assert "the stack has no libcudart" in lab.fails(5, MANIFEST)


def test_require_gpu_fails_for_a_stack_that_uses_none(lab):
    lab.with_standin_driver(gpus=1).conda("a")
    assert "nothing that uses a GPU" in lab.fails(5, "conda: [a]", "--require-gpu")
