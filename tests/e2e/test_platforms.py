"""Planning, locking and packing for Linux on Arm, from another processor."""

import json
import struct

import pytest

from tests.binaries import elf
from tests.program import REPOSITORY, versions

ARM = ("--platform", "linux-aarch64")
GH200 = (*ARM, "--gpu", "GH200")


@pytest.fixture
def both(lab):
    lab.with_python("3.12.1").conda("python", "3.12.2", subdir="linux-aarch64")
    return lab


def files(lab, manifest, *options):
    report = lab.json("plan", lab.write(manifest), *options)
    return {package["name"]: package["file"] for package in report["packages"]}


def test_wheel_tags_markers_and_conda_records_follow_the_platform(both):
    needs = ["b; platform_machine == 'aarch64'", "c; platform_machine == 'x86_64'"]
    for tag in ("manylinux2014_aarch64", "manylinux2014_x86_64", "manylinux_2_99_aarch64"):
        both.wheel("a", "1.0", needs, tag=f"cp312-cp312-{tag}")
    both.wheel("b")
    both.wheel("c")
    found = files(both, "pip: [a]", *ARM)
    assert found["a"] == "a-1.0-cp312-cp312-manylinux2014_aarch64.whl"
    assert found["python"].startswith("python-3.12.2")
    assert set(found) == {"python", "pip", "a", "b"}
    assert set(files(both, "pip: [a]")) == {"python", "pip", "a", "c"}


def test_conda_is_told_the_processor(both):
    both.conda("tool", "2.0", subdir="linux-aarch64", depends=["__archspec 1 x86_64"])
    both.conda("tool", "1.0", subdir="linux-aarch64", depends=["__archspec 1 aarch64"])
    assert both.solve("conda: [tool]", *ARM) == {"tool": "1.0"}


def test_a_project_with_no_wheel_for_arm_says_so(both):
    both.wheel("a", tag="cp312-cp312-manylinux2014_x86_64")
    assert "for CPython on Linux on Arm" in both.fails(3, "pip: [a]", *ARM, command="plan")


def test_it_locks_and_packs_but_does_not_apply(both):
    both.write("stack: {python: 3.12}")
    both.tfprov("lock")
    both.tfprov("pack", "-o", "arm.bundle", *ARM)
    lock = json.loads((both.folder / "stack.lock").read_text())
    assert set(lock["solutions"]) == {"linux-64/cpu", "linux-aarch64/cpu"}
    assert versions(both.json("plan", "arm.bundle"))["python"] == "3.12.2"
    for arguments in (ARM, ["arm.bundle"]):
        error = both.tfprov("apply", *arguments, status=2).stderr
        assert "the target is linux-aarch64, and this is linux-64" in error


def test_nothing_is_built_here_for_another_processor(both):
    both.sdist("a", declared=[])
    both.write("pip: [a]")
    error = both.tfprov("pack", "-o", "arm.bundle", *ARM, status=2).stderr
    assert "pack on linux-aarch64" in error
    assert both.builds() == []


def test_pytorch_has_gpu_builds_for_arm_only_from_2_11(both):
    for version in ("2.10.0", "2.11.0"):
        both.wheel("torch", version, tag="cp312-cp312-manylinux_2_28_aarch64")
    assert both.solve("stack: {pytorch: 2.10}", *ARM)["torch"] == "2.10.0"
    assert both.solve("stack: {pytorch: 2}", *GH200)["torch"] == "2.11.0"
    error = both.fails(3, "stack: {pytorch: 2.10}", *GH200, command="plan")
    assert "there is only pytorch 2.11.0 (for the GPU)" in error
    error = both.fails(3, "stack: {pytorch: 2.11}", *ARM, "--gpu", "T4", command="plan")
    assert "its kernels are for capabilities 8.0, 9.0" in error


def test_tensorflow_for_arm_is_for_the_cpu(both):
    both.wheel("tensorflow", "2.19.0", tag="cp312-cp312-manylinux2014_aarch64")
    assert both.solve("stack: {tensorflow: 2.19}", *ARM)["tensorflow"] == "2.19.0"
    error = both.fails(3, "stack: {tensorflow: 2.19}", *GH200, command="plan")
    assert "wheels for Arm are for the CPU only" in error


def test_nvidias_archives_for_arm_are_the_sbsa_ones(both):
    facts = REPOSITORY.parent / "shared/facts"
    if not facts.exists():
        pytest.skip("NVIDIA's manifests are not at hand")
    manifest = (
        f"stack: {{cuda: {{version: 12.8, from: vendor}}, cudnn: 9.8}}\nsources: {{files: {facts}}}"
    )
    found = files(both, manifest, *GH200)
    assert {"cuda", "cudnn", "libcublas"} < set(found)
    assert all("-linux-sbsa-" in file for file in found.values())


def test_a_library_for_another_processor_does_not_count(lab):
    helper = elf("libhelper.so.1")
    for_arm = helper[:18] + struct.pack("<H", 183) + helper[20:]
    lab.write(for_arm, "libhelper.so.1")
    module = elf("_fast.so", "", f"-Wl,-rpath,{lab.folder}", needs={"libhelper.so.1": helper})
    files = {"a/__init__.py": "from . import _fast", "a/_fast.so": module}
    lab.with_python().wheel("a", files=files)
    assert "needs libhelper.so.1" in lab.fails(5, "pip: [a]")


def test_an_unknown_platform_is_refused_with_the_known_ones(lab):
    error = lab.fails(2, "conda: [a]", "--platform", "osx-arm64", command="plan")
    assert "use linux-64, linux-aarch64 or win-64" in error
