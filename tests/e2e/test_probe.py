"""The real probe, against stand-in CUDA libraries that compute on the CPU."""

import re
import shutil
import subprocess

import pytest

from tests.binaries import elf, fatbin
from tests.program import REPOSITORY, STANDIN_CUDA, TFPROV, statuses

MANIFEST = "stack: {cuda: 10.0, cudnn: 7}\n"
PROBE = ["cuda device", "cuda kernel", "cuda cublas", "cuda cudnn"]


@pytest.fixture
def cuda(lab):
    library = STANDIN_CUDA.read_bytes()
    lab.conda(
        "cudatoolkit", "10.0.130", {f"lib/lib{n}.so.10.0": library for n in ("cudart", "cublas")}
    )
    lab.conda("cudnn", "7.6.5", {"lib/libcudnn.so.7": library})
    return lab


def details(report):
    return {check["name"]: check["detail"] for check in report["checks"]}


def test_without_a_gpu_the_probe_is_skipped_and_owed(cuda):
    report = cuda.apply(MANIFEST)
    assert {(statuses(report)[n], details(report)[n]) for n in PROBE} == {
        ("skipped", "this machine has no GPU")
    }
    assert cuda.json("apply")["steps"] == []
    assert "no GPU" in cuda.fails(5, MANIFEST, "--require-gpu")
    cuda.with_standin_driver(gpus=2)
    assert set(PROBE) <= set(cuda.json("status")["owed_checks"])
    found = details(cuda.json("verify"))
    assert re.search(
        r"GPU 1 .*capability 6.1, 8192 of 16384 MiB free; [\d.]+ GB/s in", found["cuda device"]
    )
    assert found["cuda cublas"].splitlines() == [
        "cuBLAS 10000 matches the CPU in 6 shapes in fp32 and fp16 on GPU 0 (Stand-in GPU)",
        "cuBLAS 10000 matches the CPU in 6 shapes in fp32 and fp16 on GPU 1 (Stand-in GPU)",
        "loaded .tfprov/lib/libcudart.so.10.0",
        "loaded .tfprov/lib/libcublas.so.10.0",
    ]
    assert found["cuda cudnn"].startswith("cuDNN 7.6.5 matches the CPU")


@pytest.mark.parametrize(
    ("fault", "check", "cause", "remedy"),
    [
        ("cuMemcpyDtoD:idle", "device", "has changed", "driver or the card"),
        ("cublasCreate:1", "cublas", "CUBLAS_STATUS_NOT_INITIALIZED", "memory to be full"),
        ("cuMemAlloc:2", "device", "OUT_OF_MEMORY", "memory is full"),
        ("cuLaunchKernel:wrong", "kernel", "own kernel", "none of the stack's libraries"),
        ("cublasCreate:3", "cublas", "CUBLAS_STATUS_ALLOC_FAILED", "TF_FORCE_GPU_ALLOW_GROWTH"),
        ("cublasSgemm_v2/2:wrong", "cublas", "gives 65 where the CPU gives 64", "computes wrongly"),
        (
            "cublasSgemm_v2/257:nan",
            "cublas",
            "257x129 by 129x65 in fp32 on GPU 0 (Stand-in GPU): it gives nan",
            "wrongly",
        ),
        pytest.param(
            "cublasSgemm_v2/1638400:13", "cublas", "1638400x3", "later CUDA", id="f7-tall"
        ),
        pytest.param(
            "cublasSgemmStridedBatched/15:wrong",
            "cublas",
            "1000 times 15x15",
            "wrongly",
            id="f7-batched",
        ),
        ("cublasHgemm/512:wrong", "cublas", "512x512 in fp16", "computes wrongly"),
        ("cublasSgemm:idle", "cublas", "gives -nan", "computes wrongly"),
        ("cublasSgemm_v2/512:crash", "cublas", "killed by signal 11", "crashed"),
        ("cublasSgemm:hang", "cublas", "stopped at the time limit", "it hung"),
        pytest.param(
            "cublasCreate:compile", "cublas", "still compiling PTX", "over an hour", id="f6"
        ),
        pytest.param(
            "cudnnConvolutionForward:wrong", "cudnn", "while convolving", "wrongly", id="f3"
        ),
        ("cudnnConvolutionForward:8", "cudnn", "CUDNN_STATUS_EXECUTION_FAILED", "later CUDA"),
    ],
)
def test_each_fault_has_its_diagnosis_and_leaves_the_previous_generation(
    cuda, fault, check, cause, remedy
):
    cuda.with_standin_driver(gpus=1).apply(MANIFEST, "--no-verify")
    cuda.variables["CUDA_CACHE_PATH"] = str(cuda.root / "jit")
    if fault.endswith(("hang", "compile")):
        cuda.variables["TFPROV_CHECK_TIMEOUT"] = "2"
    error, _, advice = cuda.fails(5, MANIFEST + f"env: {{STANDIN_FAULT: '{fault}'}}").partition(
        "remedy:"
    )
    assert f"the check `cuda {check}` failed" in error
    assert cause in error
    assert remedy in advice
    assert cuda.json("status")["generation"] == 1


def test_a_card_without_fp16_is_not_asked_for_it(cuda):
    cuda.with_standin_driver(gpus=1).variables |= {
        "STANDIN_CAPABILITY": "50",
        "STANDIN_FAULT": "cublasHgemm:8",
    }
    assert "6 shapes in fp32 on" in details(cuda.apply(MANIFEST))["cuda cublas"]


def test_f5_a_forced_stack_that_computes_wrongly_is_not_switched_to(cuda):
    cuda.with_standin_driver(gpus=1).conda("a")
    cuda.variables |= {"STANDIN_CAPABILITY": "86", "STANDIN_FAULT": "cublasSgemm_v2/512:nan"}
    cuda.apply("conda: [a]")
    assert "[cuda-10-gpu]" in cuda.fails(3, MANIFEST)
    assert "it gives nan" in cuda.fails(5, MANIFEST + "ignore_rules: [cuda-10-gpu]")
    assert cuda.json("status")["stack"] == {}


def test_a_verdict_counts_only_on_its_driver_and_gpus(cuda):
    def install_driver(version):
        link = cuda.root / "driver/libcuda.so.1"
        link.unlink()
        link.symlink_to(shutil.copy(STANDIN_CUDA, link.with_name(f"libcuda.so.{version}")))

    install_driver("550.54.14")
    cuda.with_standin_driver(gpus=1).apply(MANIFEST)
    cuda.apply(MANIFEST + "env: {A: b}")
    assert cuda.json("status")["owed_checks"] == []
    install_driver("550.90.07")
    change = "checked on driver 550.54.14 (CUDA 12.4) with Stand-in GPU, "
    change += "and this machine now has driver 550.90.07"
    assert change in cuda.tfprov("status").stdout
    assert set(PROBE) <= {step["name"] for step in cuda.json("apply")["steps"]}
    assert cuda.json("status")["machine_change"] == ""
    assert change in cuda.tfprov("rollback").stdout


def test_bench_times_the_probes_product(cuda):
    cuda.with_standin_driver(gpus=1).apply(MANIFEST, "--no-verify")
    speed = details(cuda.json("verify", "--bench", "300"))["cuda speed cublas"]
    assert 1e-5 < float(speed.split()[0]) < 1 and "TFLOP/s on GPU 0" in speed
    cuda.with_standin_driver(gpus=0)
    assert statuses(cuda.json("verify", "--bench"))["cuda speed cublas"] == "skipped"


def test_the_kernels_in_the_binaries_are_held_against_the_gpu(lab):
    cublas = elf(
        "libcublas.so.11", fatbin("sm_50", "sm_70") + fatbin("compute_75").replace("code", "more")
    )
    lab.conda(
        "cudatoolkit",
        "11.2.2",
        {"lib/libcudart.so.11.0": elf("libcudart.so.11.0"), "lib/libcublas.so.11": cublas},
    )
    manifest = "stack: {cuda: 11.2}"
    listed = "cuda has kernels for 5.0 7.0, and PTX for 7.5"
    assert details(lab.apply(manifest, "--gpu", "sm_52"))["libraries kernels"] == listed
    assert (
        "must compile them for A100"
        in details(lab.apply(manifest, "--gpu", "A100"))["libraries kernels"]
    )
    assert f"{listed}; none runs on GeForce GTX 1070" in lab.fails(5, manifest, "--gpu", "GTX 1070")


def test_a_library_on_the_users_path_does_not_stand_in_for_the_stacks(lab):
    lab.with_standin_driver(gpus=1).conda(
        "cudatoolkit", "10.0.130", {"lib/libcudart.so.10.0": STANDIN_CUDA.read_bytes()}
    )
    (lab.root / "driver/libcublas.so.10.0").symlink_to(STANDIN_CUDA)
    assert "there is no cublas library" in lab.fails(5, "stack: {cuda: 10.0}")


def test_require_gpu_fails_for_a_stack_that_uses_none(lab):
    lab.with_standin_driver(gpus=1).conda("a")
    assert "nothing that uses a GPU" in lab.fails(5, "conda: [a]", "--require-gpu")


def test_the_embedded_ptx_suits_cuda_8_and_is_that_of_its_source():
    ptx = (REPOSITORY / "plugins/probe/multiply.ptx").read_text()
    assert float(re.search(r"\.version (\S+)", ptx)[1]) <= 5.0 and ".target sm_30\n" in ptx
    if not shutil.which("clang++-14"):
        pytest.skip("making it again needs clang 14")
    assert subprocess.check_output(REPOSITORY / "scripts/make-ptx", text=True) == ptx


def test_the_slurm_example_trains_only_where_the_gpu_checks_pass(cuda):
    cuda.tfprov("pack", cuda.write(MANIFEST), "--gpu", "GTX 1070", "-o", "stack.bundle")
    cuda.variables["PATH"] += f":{TFPROV.parent}"
    job = [REPOSITORY / "examples/slurm/train.sbatch", "echo", "trained"]
    assert cuda.tfprov(*job, program="bash", status=5).stdout == ""
    assert (
        cuda.with_standin_driver(gpus=1).tfprov(*job, program="bash").stdout.endswith("trained\n")
    )
