"""Libraries that are built for one CUDA get it, and share it with the frameworks."""

import pytest

from tests.program import statuses, versions

A100 = ("--gpu", "A100")


@pytest.fixture
def cudas(lab):
    """CUDA 11, 12 and 13 from conda, each with its cuDNN."""
    lab.with_python("3.11.0")
    lab.conda("cudatoolkit", "11.8.0")
    lab.conda("cudnn", "8.9.7", depends=["cudatoolkit 11.*"])
    for version, cudnn in (("12.6.0", "9.10.0"), ("13.0.0", "9.13.0")):
        libraries = ("libcublas", "libcufft", "libcurand", "libcusolver", "libcusparse")
        for name in ("cuda-version", "cuda-cudart", "cuda-cudart-dev", "cuda-nvrtc", *libraries):
            same = [] if name == "cuda-version" else [f"cuda-version {version}"]
            lab.conda(name, version, depends=same)
        lab.conda("cudnn", cudnn, depends=[f"cuda-version {version}"])
    for version in ("1.18.0", "1.26.0", "1.32.0"):
        lab.wheel("onnxruntime", version)
        lab.wheel("onnxruntime-gpu", version)
    for major in (11, 12, 13):
        lab.wheel(f"cupy-cuda{major}x", "13.6.0")
    return lab


@pytest.mark.parametrize(
    ("manifest", "options", "package", "cuda"),
    [
        ("stack: {onnxruntime: '*'}", A100, "onnxruntime-gpu 1.32.0", "13.0.0"),
        ("stack: {onnxruntime: '*'}", ("--gpu", "GTX 1070"), "onnxruntime-gpu 1.26.0", "12.6.0"),
        ("stack: {onnxruntime: '*', cuda: 11}", A100, "onnxruntime-gpu 1.18.0", "11.8.0"),
        ("stack: {onnxruntime: '*'}", ("--gpu", "none"), "onnxruntime 1.32.0", None),
        ("pip: [onnxruntime]", A100, "onnxruntime 1.32.0", None),
        ("stack: {cupy: '*'}", A100, "cupy-cuda13x 13.6.0", "13.0.0"),
        ("stack: {cupy: '*'}", (*A100, "--driver", "535"), "cupy-cuda12x 13.6.0", "12.6.0"),
        ("pip: [cupy-cuda11x]", A100, "cupy-cuda11x 13.6.0", "11.8.0"),
    ],
)
def test_a_library_gets_the_cuda_that_it_is_built_for(cudas, manifest, options, package, cuda):
    report = cudas.json("plan", cudas.write(manifest), *options)
    name, version = package.split()
    assert (versions(report)[name], report["stack"].get("cuda")) == (version, cuda)


def test_vllm_chooses_pytorch_and_has_kernels_for_the_card(lab):
    lab.with_python()
    lab.wheel("torch", "2.6.0")
    lab.wheel("torch", "2.11.0")
    lab.wheel("torch", "2.12.0")
    lab.wheel("vllm", "0.8.5", ["torch==2.6.0"])
    lab.wheel("vllm", "0.20.2", ["torch==2.11.0"])
    lab.wheel("vllm", "0.0.1")
    manifest = "stack: {pytorch: '*', vllm: '*'}\nsources: {sites: {pytorch: none}}"
    assert lab.solve(manifest, *A100)["vllm"] == "0.20.2"
    assert lab.solve(manifest, "--gpu", "V100")["vllm"] == "0.8.5"
    assert "built for CUDA 13" in lab.fails(3, "stack: {vllm: 0.20}", "--gpu", "V100")


def test_triton_is_checked_only_where_it_is_asked_for(lab):
    lab.with_python()
    lab.wheel("triton", "3.2.0")
    lab.wheel("torch", "2.6.0", ["triton"])
    for names, is_checked in (("torch", False), ("torch, triton", True)):
        report = lab.apply(f"pip: [{names}]\nskip_imports: [torch]", *A100, "--no-verify")
        assert versions(report)["triton"] == "3.2.0"
        assert ("cuda triton" in statuses(lab.json("verify", status=None))) == is_checked


def test_tensorflow_and_pytorch_share_one_cuda_or_are_refused(lab):
    def cuda(major, condition=""):
        runtime = "nvidia-cuda-runtime" + "-cu12" * (major == 12)
        return [name + condition for name in (runtime, f"nvidia-cudnn-cu{major}")]

    lab.with_python()
    for major in (12, 13):
        runtime, cudnn = cuda(major)
        lab.wheel(runtime, f"{major}.0.1")
        lab.wheel(cudnn, "9.20.0")
        lab.wheel("nvidia-cublas" + "-cu12" * (major == 12), f"{major}.0.1")
    lab.wheel("tensorflow", "2.20.0", cuda(12, "; extra == 'and-cuda'"))
    lab.wheel("torch", "2.10.0", cuda(12))
    lab.wheel("torch", "2.11.0", cuda(13))
    manifest = "stack: {tensorflow: 2.20, pytorch: '%s'}\nsources: {sites: {pytorch: none}}"
    assert lab.solve(manifest % "*", *A100)["torch"] == "2.10.0"
    assert "pytorch (stack.yaml:1) to 2.10" in lab.fails(3, manifest % "2.11", *A100)
