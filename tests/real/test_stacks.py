"""The examples, on real packages from the mirror."""

import json
import shutil

import pytest

from tests.mirror.server import STYLES
from tests.program import REPOSITORY, snapshot, statuses, versions


def test_tensorflow_1_3(example):
    user = example("tf13")
    report = user.json("apply", "--locked")
    assert report["stack"] == {"python": "3.5.5", "tensorflow": "1.3.0"}
    assert versions(report)["keras"] == "2.1.3"
    assert statuses(report)["import keras"] == "passed"
    assert user.run("python", REPOSITORY / "examples/hello.py") == "b'Hello, TensorFlow!'"
    assert user.run("pip", "check") == "No broken requirements found."

    requests = user.server.requests()
    assert user.json("apply")["steps"] == []
    assert user.server.requests() == requests

    current = user.home / "stacks/project/current"
    before = snapshot(current)
    changed = user.json("add", "project", "keras==2.0.8")
    assert versions(changed) == versions(report) | {"keras": "2.0.8"}
    user.tfprov("rollback")
    assert snapshot(current) == before

    manifest = (user.folder / "stack.yaml").read_text()
    user.fails(5, manifest + "verify: [{run: [python, -c, 'import torch']}]\n")
    url = f"{user.server.url}/files/html5lib-0.9999999.tar.gz"
    user.fails(4, manifest + f"archives: [{{url: '{url}', sha256: '{'0' * 64}'}}]\n")
    assert snapshot(current) == before

    user.write("stack: {python: 3.5}", "../second/stack.yaml")
    assert "keras" not in versions(user.json("apply", "../second/stack.yaml"))
    assert snapshot(current) == before
    assert statuses(user.json("verify", "--files"))["files"] == "passed"


@pytest.mark.parametrize("example", [s for s in STYLES if s not in ("rich", "bare")], indirect=True)
def test_the_readmes_example_through_each_service(example):
    user = example("tf13")
    user.tfprov("apply", "--locked")
    assert user.run("python", REPOSITORY / "examples/hello.py") == "b'Hello, TensorFlow!'"
    (user.folder / "stack.lock").unlink()
    stack = user.json("apply")["stack"]
    assert stack == {"keras": "2.1.3", "python": "3.5.5", "tensorflow": "1.3.0"}


def test_tensorflow_1_3_without_its_lock(example):
    user = example("tf13")
    (user.folder / "stack.lock").unlink()
    solution = versions(user.json("plan"))
    assert [solution[name] for name in ("keras", "numpy", "protobuf")] == [
        "2.1.3",
        "1.16.6",
        "3.17.3",
    ]


def test_tensorflow_1_15_with_cuda_10(example):
    user = example("tf115-cuda10")
    report = user.json("apply")
    assert (report["stack"]["cuda"], report["stack"]["cudnn"]) == ("10.0.130", "7.6.5.32")
    assert versions(report)["tensorflow-gpu"] == "1.15.5"
    checks = statuses(report)
    assert checks["import tensorflow"] == "passed"
    assert checks["cuda cublas"] == checks["cuda tensorflow"] == "skipped"
    # TensorFlow loads these by name, as a program outside the stack's Python would have to.
    loaded = user.run(
        "/usr/bin/python3",
        "-c",
        "import ctypes\n"
        "for name in 'cudart cublas cufft curand cusolver cusparse'.split():\n"
        "    ctypes.CDLL(f'lib{name}.so.10.0')\n"
        "print(ctypes.CDLL('libcudnn.so.7').cudnnGetVersion())",
    )
    assert loaded == "7605"


def test_current_pytorch(example):
    user = example("pytorch")
    report = user.json("apply")
    assert {
        p["source"] for p in report["packages"] if "torch" in p["name"] or "cud" in p["name"]
    } == {"pypi"}
    assert statuses(report)["import pytorch"] == "passed"
    gradient = (
        "import torch; x = torch.ones(1, requires_grad=True); (3 * x).backward(); print(x.grad)"
    )
    assert user.python(gradient) == "tensor([3.])"


def test_a_pip_package_uses_condas_numpy(example):
    user = example("science")
    packages = [(p["name"], p["source"]) for p in user.json("apply")["packages"]]
    assert [entry for entry in packages if entry[0] in ("numpy", "patsy")] == [
        ("numpy", "conda"),
        ("patsy", "pypi"),
    ]
    assert user.python("import patsy; print(patsy.dmatrix('x', {'x': [1, 2]}).shape)") == "(2, 2)"
    assert user.json("plan", user.write("stack: {python: 3.12}"))["notes"] == []
    assert user.run("jupyter", "notebook", "--version")[0].isdigit()
    assert user.run("pip", "check") == "No broken requirements found."
    listed = user.tfprov("list", "--json", "-p", user.prefix(), program=shutil.which("micromamba"))
    assert "scipy" in json.dumps(json.loads(listed.stdout))


def test_a_compiled_extension_uses_the_stacks_library(stocked):
    user = stocked("tf13")
    extension = "Extension('own', ['own.c'], libraries=['tcl8.6'])"
    user.write(
        f"from setuptools import *\nsetup(name='own', ext_modules=[{extension}])", "own/setup.py"
    )
    user.write("void Tcl_Finalize(void); void f(void) { Tcl_Finalize(); }", "own/own.c")
    user.apply("stack: {python: 3.5}\npip: [./own]")
    [library] = user.prefix().glob("lib/python3.5/site-packages/own*.so")
    maps = user.python(
        f"import ctypes; ctypes.CDLL('{library}'); print(open('/proc/self/maps').read())"
    )
    assert f"{user.prefix()}/lib/libtcl8.6.so" in maps


def test_uninstalling_by_hand_leaves_other_stacks_their_bytecode(stocked):
    user = stocked("tf13")
    user.tfprov("apply")
    [cache] = user.prefix().glob("lib/python3.5/site-packages/werkzeug/__pycache__")
    folder = cache.resolve()
    user.python("import werkzeug")
    user.run("python", "-m", "pip", "uninstall", "-y", "werkzeug")
    assert not cache.parent.exists() and folder.is_dir()
