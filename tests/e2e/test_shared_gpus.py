"""GPUs that others use, that are withheld, and that are named. G1 and the like name the cases."""

import json
import subprocess

import pytest

from tests.binaries import elf, fatbin
from tests.e2e.test_catalog import plan
from tests.e2e.test_probe import MANIFEST, PROBE, cuda, details  # noqa: F401
from tests.program import STANDIN_CUDA, TFPROV, statuses, versions

# ruff: noqa: F811


def with_check(lab, script):
    """A site's check, which runs as a framework's does."""
    check = {"when": "cuda", "gpu": True, "run": ["/bin/sh", "-c", script]}
    lab.write(json.dumps({"catalog": 1, "checks": {"cuda own": check}}), "../catalog/own.yaml")
    lab.variables["TFPROV_CATALOG"] = str(lab.root / "catalog")
    return lab


def waiting(report):
    return {check["name"]: check.get("waiting_gpus", []) for check in report["checks"]}


def test_g1_g11_checks_take_little_memory_and_no_tf32_whatever_the_stack_sets(cuda):
    script = "echo $TF_FORCE_GPU_ALLOW_GROWTH $XLA_PYTHON_CLIENT_PREALLOCATE $NVIDIA_TF32_OVERRIDE"
    with_check(cuda.with_standin_driver(gpus=1), script)
    report = cuda.apply(MANIFEST + "env: {NVIDIA_TF32_OVERRIDE: 1}")
    assert details(report)["cuda own"] == "true false 0, on GPU 0 (Stand-in GPU)"
    assert cuda.run("sh", "-c", script) == "1"


@pytest.mark.parametrize("state", ["exclusive", "full", "crowded", "mps-full"])
def test_g2_a_busy_gpu_is_named_and_checked_later(cuda, state):
    with_check(cuda.with_standin_driver(gpus=3), "echo saw $CUDA_VISIBLE_DEVICES")
    cuda.variables["STANDIN_STATE"] = f"{state},free"
    report = cuda.apply(MANIFEST, "--require-gpu")
    assert {statuses(report)[name] for name in [*PROBE, "cuda own"]} == {"passed"}
    assert "GPU 0 (Stand-in GPU) is in use by others" in details(report)["cuda cublas"]
    assert details(report)["cuda own"].startswith("saw 1,")
    assert "cuda cublas" in cuda.json("status")["owed_checks"]

    # Each GPU has now passed at some time.
    cuda.variables["STANDIN_STATE"] = f"free,{state},free"
    assert not any(waiting(cuda.json("apply")).values())
    assert cuda.json("status")["owed_checks"] == []


def test_g2_with_every_gpu_busy_nothing_passes(cuda):
    with_check(cuda.with_standin_driver(gpus=2), "true").variables["STANDIN_STATE"] = "exclusive"
    report = cuda.apply(MANIFEST)
    assert {statuses(report)[name] for name in [*PROBE, "cuda own"]} == {"skipped"}
    assert "in use by others" in cuda.fails(5, MANIFEST, "--require-gpu")
    cuda.variables |= {"STANDIN_STATE": "free", "STANDIN_FAULT": "cublasSgemm:wrong"}
    assert "GPU 0" in cuda.fails(5, MANIFEST)


@pytest.mark.parametrize(("state", "status"), [("crowded,free", 0), ("free", 5)])
def test_g2_a_lack_of_memory_is_excused_only_on_a_gpu_that_others_fill(cuda, state, status):
    script = 'test "$CUDA_VISIBLE_DEVICES" = 1 || { echo CUDA out of memory >&2; false; }'
    with_check(cuda.with_standin_driver(gpus=2), script).variables["STANDIN_STATE"] = state
    cuda.tfprov("apply", cuda.write(MANIFEST), status=status)


def test_a_gpu_has_the_number_that_the_user_gave_it(cuda):
    with_check(cuda.with_standin_driver(gpus=4), "echo saw $CUDA_VISIBLE_DEVICES")
    cuda.variables |= {
        "STANDIN_STATE": "free,free,full,free",
        "STANDIN_LOG": str(cuda.root / "log"),
    }
    found = details(cuda.apply(MANIFEST + "env: {CUDA_VISIBLE_DEVICES: '2,3'}"))
    assert "GPU 2 (Stand-in GPU) is in use" in found["cuda device"]
    assert found["cuda own"] == "saw 3, on GPU 3 (Stand-in GPU)"
    assert set((cuda.root / "log").read_text().split()) == {"2", "3"}


def test_a_mig_instance_is_checked_as_the_driver_offers_it(cuda):
    with_check(cuda.with_standin_driver(gpus=2), "echo saw ${CUDA_VISIBLE_DEVICES-nothing}")
    cuda.variables["STANDIN_STATE"] = "mig"
    assert details(cuda.apply(MANIFEST))["cuda own"].startswith("saw nothing, on GPU 0")
    cuda.variables["CUDA_VISIBLE_DEVICES"] = "MIG-1"
    assert "GPU MIG-1 (Stand-in GPU MIG 1g.5gb)" in details(cuda.json("verify"))["cuda cublas"]


def test_g10_an_old_cublas_is_not_refused_for_its_limit_on_fp16_batches(cuda):
    cuda.with_standin_driver(gpus=1).variables["STANDIN_CAPABILITY"] = "70"
    assert statuses(cuda.apply(MANIFEST))["cuda cublas"] == "passed"


def test_g12_each_gpu_has_its_own_time_limit(cuda):
    cuda.with_standin_driver(gpus=8).variables |= {
        "STANDIN_SECONDS": "0.8",
        "TFPROV_CHECK_TIMEOUT": "6",
    }
    assert details(cuda.apply(MANIFEST))["cuda kernel"].count("matches") == 8


class Machine:
    """Runs tfprov where /sys shows an NVIDIA card, and nothing shows a container."""

    def __init__(self, lab):
        if subprocess.run(["unshare", "-rm", "true"], check=False).returncode != 0:
            pytest.skip("this needs a mount namespace")
        self.lab = lab.with_standin_driver(gpus=1)
        lab.write("0x10de\n", "../sys/bus/pci/devices/0/vendor")
        lab.write("0x030200\n", "../sys/bus/pci/devices/0/class")
        self.script = f'mount --bind {lab.root}/sys /sys && exec "$@"'

    def tfprov(self, *arguments, status=0):
        self.lab.tfprov("--version")
        command = ["-rm", "sh", "-c", self.script, "sh", TFPROV, *arguments]
        result = self.lab.tfprov(*command, status=status, program="unshare")
        return result.stdout + result.stderr


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"SLURM_JOB_ID": "7", "STANDIN_FAULT": "cuInit:100"}, "has been given no GPU"),
        ({"container": "podman", "LD_LIBRARY_PATH": ""}, "this container has been given no GPU"),
        ({"STANDIN_STATE": "mig-empty"}, "GPU"),
        ({"STANDIN_MPS": "down"}, "shared through MPS"),
    ],
)
def test_g3_a_withheld_gpu_is_no_broken_driver(cuda, variables, reason):
    machine = Machine(cuda)
    (cuda.root / "sys/module/nvidia").mkdir(parents=True)
    cuda.variables |= variables
    for options in ([], ["--gpu", "GTX 1070"]):
        assert reason in machine.tfprov("apply", cuda.write(MANIFEST), *options)
    assert "no usable driver" not in machine.tfprov("verify")


@pytest.mark.parametrize(
    ("module", "remedy"),
    [("geforce", "only for data-centre GPUs"), ("newer", "does not suit the kernel")],
)
def test_g3_a_broken_driver_stops_only_a_stack_that_would_use_it(cuda, module, remedy):
    cuda.with_python("3.12.1").wheel("torch", "2.8.0")
    cuda.conda("a")
    cuda.variables["STANDIN_KERNEL_MODULE"] = module
    cuda.apply("conda: [a]")
    assert remedy in cuda.fails(1, "pip: [torch]", command="plan")
    assert statuses(cuda.apply(MANIFEST, "--gpu", "GTX 1070"))["cuda device"] == "skipped"
    assert remedy in cuda.tfprov("verify", status=5).stderr


@pytest.mark.parametrize(
    "change",
    [{"CUDA_VISIBLE_DEVICES": ""}, {"STANDIN_KERNEL_MODULE": "newer"}, {"STANDIN_MPS": "down"}],
)
def test_g4_a_stack_keeps_its_gpu_builds(lab, change):
    lab.with_python().with_standin_driver(gpus=1).apply("stack: {python: '*'}")
    lab.variables |= change
    assert lab.json("apply")["builds"] == "GPU"


def test_g5_cudnn_8_finds_the_libraries_that_it_opens_with_no_version(lab):
    code = (
        "void* dlopen(const char*, int); void* dlsym(void*, const char*);\n"
        'int works(void) { return dlopen("libnvrtc.so", 2) && '
        'dlsym(dlopen("libcuda.so", 2), "cuInit"); }'
    )
    files = {
        "nvidia/cudnn/lib/libcudnn_cnn_infer.so.8": elf("libcudnn_cnn_infer.so.8", code),
        "nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2": elf("libnvrtc.so.11.2"),
    }
    lab.with_python().wheel("libraries", files=files)
    lab.apply("pip: [libraries]", "--no-verify")
    assert lab.python("import ctypes; print(ctypes.CDLL('libcudnn_cnn_infer.so.8').works())") == "1"
    assert (lab.root / "driver/libcuda.so.1").resolve() == STANDIN_CUDA.resolve()


NAMES = {
    "3.5": ["Tesla K40m", "GeForce GTX TITAN Black", "gt710"],
    "5.0": ["GTX 960M", "Quadro K2200", "GTX 750 Ti"],
    "6.1": ["TITAN X (Pascal)", "1080ti", "GeForce GTX 1060 with Max-Q Design", "P40"],
    "7.0": ["Tesla V100-SXM2-32GB", "v100", "Tesla V100S-PCIE-32GB"],
    "7.5": ["GTX 1650", "Quadro RTX 6000", "NVIDIA T400 4GB", "2080 Super", "T4"],
    "8.0": ["NVIDIA A100-SXM4-80GB", "NVIDIA A100 80GB PCIe MIG 1g.10gb", "A800", "GRID A100D-40C"],
    "8.6": [
        "8.6",
        "sm86",
        "A5000",
        "NVIDIA A10G",
        "RTX 3050Ti Laptop GPU",
        "rtxa6000",
        "NVIDIA A10-24Q",
    ],
    "8.9": [
        "4090",
        "RTX 4080",
        "RTX4090D",
        "L40",
        "NVIDIA RTX 4000 SFF Ada Generation",
        "6000 Ada",
    ],
    "9.0": ["H20", "NVIDIA H20-3e", "H800", "NVIDIA H100 80GB HBM3", "sm_90a", "GH200 144G HBM3e"],
    "10.0": ["10.0", "NVIDIA B200", "GB200"],
    "12.0": ["5070 Ti", "RTX PRO 6000", "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition"],
}


@pytest.mark.parametrize("capability", NAMES)
def test_g6_a_gpu_is_known_as_it_is_printed_and_as_it_is_shortened(lab, capability):
    for name in NAMES[capability]:
        assert lab.json("search", "--gpu", name)["gpus"][0].endswith(f" {capability})"), name


def test_g6_no_guess_crosses_architectures(lab):
    def error(name):
        return lab.tfprov("search", "--gpu", name, status=2).stderr

    assert "did you mean `GeForce RTX 4090`" in error("RXT 4090")
    for name in ("RTX 6070 Ti", "RTX 4090 Rubin", "R300", "8.66"):
        assert "did you mean" not in error(name)
    assert "`Quadro RTX 6000` (7.5), `RTX 6000 Ada` (8.9)" in error("RTX 6000")


def test_g7_pytorch_1_12_on_capability_8_9_comes_with_its_limit(lab):
    lab.with_python("3.10.9").wheel("torch", "1.12.1+cu116")
    [warning] = plan(lab, "stack: {pytorch: 1.12}", "--gpu", "RTX 4090")["warnings"]
    assert "compiles as it runs" in warning
    assert plan(lab, "stack: {pytorch: 1.12}", "--gpu", "RTX 3090")["warnings"] == []


@pytest.mark.parametrize(
    ("manifest", "memory"), [("stack: {pytorch: 2.8}", "16384"), ("pip: [torch]", "2048,24576")]
)
def test_g8_an_old_display_card_has_no_veto(lab, manifest, memory):
    lab.with_python("3.12.1").with_standin_driver(gpus=2).wheel("torch", "2.8.0")
    lab.variables |= {"STANDIN_CAPABILITY": "35,89", "STANDIN_MEMORY": memory}
    report = plan(lab, manifest)
    assert report["target"] == "linux-64/gpu/sm_89"
    assert "not for GPU 0 (Stand-in GPU), so run it with CUDA_VISIBLE_DEVICES=1" in report["reason"]
    error = lab.fails(3, manifest, "--gpu", "GT 710", "--gpu", "RTX 4090")
    assert 'target: {gpu: "8.9"}  # for GeForce RTX 4090 alone' in error


def test_g8_only_the_gpus_that_the_stack_is_for_are_checked(cuda):
    cuda.with_standin_driver(gpus=2).variables["STANDIN_CAPABILITY"] = "89,61"
    found = details(cuda.apply(MANIFEST))["cuda device"]
    assert "GPU 1" in found and "GPU 0" not in found


@pytest.mark.parametrize("platform", ["linux-64", "win-64"])
def test_g9_tensorflow_1_12_gets_cudnn_and_the_patch_of_cuda_9(lab, platform):
    lab.conda("python", "3.6.15", subdir=platform)
    lab.wheel("pip")
    tag = "win_amd64" if platform == "win-64" else "manylinux1_x86_64"
    lab.wheel("tensorflow-gpu", "1.12.0", tag=f"cp36-cp36m-{tag}")
    solution = lab.solve("stack: {tensorflow: 1.12}", "--platform", platform, "--gpu", "RTX 2080")
    assert (solution["cuda-patch"], solution["cudnn"]) == ("9.0.176.4", "7.6.5.32")


def test_a_release_that_is_newer_than_the_catalog_is_judged_by_its_own_kernels(lab):
    def release(version, architecture):
        kernels = elf("libnew.so", fatbin(architecture))
        lab.wheel(
            "torch", version, files={"torch/__init__.py": "", "torch/moved/libnew.so": kernels}
        )

    lab.with_python()
    release("9.1.0", "sm_90")
    manifest = "stack: {pytorch: '>=9'}\nskip_imports: [torch]"
    assert "none runs on A100" in lab.fails(5, manifest, "--gpu", "A100")
    release("9.0.0", "sm_80")
    report = lab.apply(manifest, "--gpu", "A100")
    assert versions(report)["torch"] == "9.0.0"
    assert statuses(report)["libraries kernels"] == "passed"

    # Where the newest known release has dropped a card, a later one is not even fetched.
    lab.wheel("torch", "2.7.1")
    (lab.folder / "stack.lock").unlink()
    assert lab.solve("stack: {pytorch: '*'}", "--gpu", "GTX 1070")["torch"] == "2.7.1"
