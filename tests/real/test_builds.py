"""Real sources, built on a machine whose own compilers and CUDA are hidden."""

import shutil

import pytest

from tests.program import REPOSITORY, statuses, versions
from tests.real.builders import Builder, builder, built

CPU = "target: {gpu: none}\n"
OPERATOR = REPOSITORY / "examples/operator"
COMPUTE = (
    "import torch; from scaled_add import scaled_add\n"
    "print(scaled_add(torch.ones(2), torch.tensor([1., 2.]), 3).tolist())"
)


@pytest.fixture
def user(tmp_path):
    with builder(tmp_path) as user:
        yield user


def test_f35_gym_is_built_with_the_tools_of_its_time(user):
    user.stock_source("gym", "0.21.0", "3.10", "numpy cloudpickle")
    user.pool.stock("setuptools wheel", "3.10", "--exclude-newer=2022-05-01")
    user.pool.stock("numpy", "3.10", "--exclude-newer=2022-02-17")
    report = user.apply(CPU + "stack: {python: 3.10}\npip: [gym==0.21]")
    assert not [step for step in report["steps"] if "gcc" in step["name"] and "64" in step["name"]]
    user.python("import gym; e = gym.make('CartPole-v1'); e.reset(); e.step(0)")


def test_f40_pycocotools_sees_the_manifests_cython(user):
    user.pool.stock("numpy cython", "3.6")
    user.stock_source("pycocotools", "2.0.0", "3.6")
    user.pool.stock("setuptools wheel", "3.6", "--exclude-newer=2019-06-01")
    user.apply(CPU + "stack: {python: 3.6}\npip: [numpy, Cython, pycocotools==2.0.0]")
    area = "mask.area(mask.encode(numpy.ones((3, 4, 1), 'uint8', order='F')))[0]"
    assert user.python(f"import numpy; from pycocotools import mask; print({area})") == "12"
    assert not list(user.prefix().glob("bin/*gcc"))


BEAM_NEEDS = (
    "crcmod dill>=0.3.1.1,<0.3.2 fastavro<2 future<1 grpcio<2 hdfs<3 httplib2<0.20 numpy<1.21 "
    "pymongo<4 oauth2client<5 protobuf<4 pyarrow<6 pydot<2 python-dateutil pytz requests "
    "typing-extensions<4 avro-python3<1.10,!=1.9.2 orjson<4 cython"
)


def test_apache_beam_of_2021(user):
    user.stock_source("apache-beam", "2.34.0", "3.9", BEAM_NEEDS)
    user.pool.stock("setuptools wheel isort pycodestyle", "3.9", "--exclude-newer=2021-05-01")
    user.apply(CPU + "stack: {python: 3.9}\npip: [apache-beam==2.34.0]")
    code = "import apache_beam as beam; print([1, 2, 3] | beam.Map(lambda x: x * x))"
    assert user.python(code) == "[1, 4, 9]"


CMAKE_PROJECT = {
    "pyproject.toml": "[build-system]\nrequires = ['scikit-build-core']\n"
    "build-backend = 'scikit_build_core.build'\n[project]\nname = 'mixed'\nversion = '1.0'\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.15)\nproject(mixed Fortran)\n"
    "add_executable(from-fortran main.f90)\n"
    "install(TARGETS from-fortran DESTINATION ${SKBUILD_SCRIPTS_DIR})\n",
    "main.f90": "print '(I0)', 6 * 7\nend\n",
}
RUST_PROJECT = {
    "pyproject.toml": "[build-system]\nrequires = ['maturin']\nbuild-backend = 'maturin'\n",
    "Cargo.toml": "[package]\nname = 'from-rust'\nversion = '1.0.0'\nedition = '2021'\n",
    "src/main.rs": 'fn main() { println!("{}", 6 * 7); }\n',
}


@pytest.mark.parametrize(
    ("files", "program"), [(CMAKE_PROJECT, "from-fortran"), (RUST_PROJECT, "from-rust")]
)
def test_other_toolchains_come_from_conda_too(user, files, program):
    user.pool.stock("scikit-build-core maturin pip", "3.11")
    for name, text in files.items():
        user.write(text, f"mine/{name}")
    user.apply(CPU + "stack: {python: 3.11}\npip: [./mine]")
    assert user.run(program) == "42"


def test_an_operator_is_built_for_each_gpu_and_pytorch_and_travels_in_a_bundle(user):
    for torch in ("torch==2.8.0", "torch==2.16.0"):
        user.pool.stock(f"{torch} numpy pip setuptools wheel", "3.11")
    shutil.copytree(OPERATOR, user.folder, dirs_exist_ok=True)

    def manifest(pytorch, gpu, more="", entry="-e ."):
        stack = f"stack: {{python: 3.11, pytorch: {pytorch}}}"
        return f"{stack}\npip: [numpy, {entry}]\ntarget: {{gpu: {gpu}}}\n{more}"

    def check(text, architecture, cudart):
        report = user.apply(text)
        assert built(report) == ["scaled-add"]
        assert statuses(report)["compiled kernels"] == "passed"
        assert user.python(COMPUTE) == "[4.0, 7.0]"
        binary = user.python("import scaled_add._C as c; print(c.__file__)")
        assert user.architectures(binary) == {architecture}
        assert cudart in open(binary, "rb").read()
        assert not (user.prefix() / "bin/nvcc").exists()

    check(manifest("2.8", "RTX 4090"), "sm_89", b"libcudart.so.12")
    user.write(manifest("2.8", "RTX 4090", "name: second"), "second.yaml")
    assert built(user.json("apply", "second.yaml")) == []
    check(manifest("2.8", "A100"), "sm_80", b"libcudart.so.12")
    check(manifest("2.16", "A100"), "sm_80", b"libcudart.so.13")
    # The other stack still runs its own build, although the folder now has another.
    assert user.python(COMPUTE, "second.yaml") == "[4.0, 7.0]"
    variable = "build: {scaled-add: {env: {TORCH_CUDA_ARCH_LIST: 8.0;9.0}}}"
    assert built(user.stock_plan(manifest("2.16", "A100", variable))) == ["scaled-add"]
    user.apply(manifest("2.16", "A100", variable, entry="."))
    binary = next(user.prefix().glob("lib/*/site-packages/scaled_add/_C*.so"))
    assert user.architectures(binary) == {"sm_80", "sm_90"}

    user.tfprov("pack", "stack.yaml", "-o", user.root / "stack.bundle")
    other = Builder(user.root / "other")
    other.pool = user.pool
    report = other.json("apply", user.root / "stack.bundle")
    assert built(report) == []
    assert other.python(COMPUTE, report["name"]) == "[4.0, 7.0]"


def test_pytorch_compiles_at_run_time_in_a_stack_with_nvcc(user):
    user.pool.stock("torch==2.8.0 numpy pip setuptools wheel", "3.11")
    shutil.copytree(OPERATOR / "csrc", user.folder / "csrc")
    stack = "stack: {python: 3.11, pytorch: 2.8, cuda: {components: [nvcc]}}"
    report = user.apply(stack + "\npip: [numpy]\ntarget: {gpu: RTX 4090}")
    assert versions(report)["cuda-nvcc"].startswith("12.8.")
    result, binary = user.python(
        "import torch; from torch.utils.cpp_extension import load\n"
        "m = load('m', ['csrc/operator.cc', 'csrc/kernel.cu'], extra_cflags=['-DWITH_CUDA'])\n"
        "print(m.scaled_add(torch.ones(1), torch.ones(1), 2).item(), m.__file__)"
    ).split()
    assert result == "3.0" and user.architectures(binary) == {"sm_89"}
