"""Everything that the manifest names is imported, with no false alarm."""

import subprocess
import sys

import pytest

from tests import packages
from tests.binaries import elf
from tests.program import statuses

BROKEN = "raise RuntimeError('broken')"


@pytest.fixture
def lab(lab):
    return lab.with_python()


def details(report):
    return {check["name"]: check["detail"] for check in report["checks"]}


def test_a_package_is_imported_by_its_real_modules(lab):
    strays = dict.fromkeys(["tests/__init__.py", "examples/one.py", "setup.py", "_own.py"], BROKEN)
    lab.wheel("py-thing", files={"thing/__init__.py": "", "thing/cli.py": BROKEN, **strays})
    lab.wheel("cloud-store", files={"cloud/store/__init__.py": "", "cloud/data/make.py": BROKEN})
    lab.conda("from-conda", files={f"{packages.SITE}/other.py": ""}, depends=["python"])
    lab.conda("tool")
    found = details(lab.apply("pip: [py-thing, cloud-store]\nconda: [from-conda, tool]"))
    assert {name: text for name, text in found.items() if name.startswith("import")} == {
        "import python": found["import python"],
        "import py-thing": "thing imports",
        "import cloud-store": "cloud.store imports",
        "import from-conda": "other imports",
    }


@pytest.mark.parametrize("path", ["a.py", "space/inner/__init__.py", "space/loose.py"])
@pytest.mark.parametrize("code", [BROKEN, "import os; os.abort()", "raise SystemExit(3)"])
def test_a_package_that_does_not_import_fails_and_leaves_the_stack(lab, path, code):
    lab.wheel("fine")
    lab.wheel("a", files={path: code})
    lab.apply("pip: [fine]")
    assert "the check `import a` failed" in lab.fails(5, "pip: [fine, a]")
    assert lab.prefix().name == "1"
    assert "import a" not in statuses(lab.apply("pip: [fine, a]\nskip_imports: [A]"))


def test_one_interpreter_serves_all_and_one_that_is_disturbed_gets_its_own(lab):
    note = f"import os; open({str(lab.root / 'pids')!r}, 'a').write('%d ' % os.getpid())\n"
    lab.wheel("a", files={"a.py": note})
    lab.wheel("b", files={"b.py": note})
    lab.wheel("c", files={"c.py": note + "import sys; assert 'a' not in sys.modules"})
    assert set(statuses(lab.apply("pip: [a, b, c]")).values()) == {"passed"}
    a, b, c, c_alone = (lab.root / "pids").read_text().split()
    assert a == b == c != c_alone


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import os; os.environ['DISPLAY']", "a display"),
        ("raise OSError('libnvidia-ml.so.1: cannot open shared object file')", "NVIDIA's driver"),
        ("import socket; raise socket.gaierror(-3, 'failure')", "the network"),
    ],
)
def test_what_the_machine_lacks_is_a_skip_with_its_reason(lab, code, reason):
    lab.wheel("a", files={"a.py": code})
    lab.wheel("b")
    report = lab.apply("pip: [a, b]")
    assert (statuses(report)["import a"], statuses(report)["import b"]) == ("skipped", "passed")
    assert f"it needs {reason}" in details(report)["import a"]


def test_a_module_that_reads_its_arguments_or_leaves_a_thread_is_no_alarm(lab):
    code = "import argparse, threading; argparse.ArgumentParser().parse_args()\n"
    lab.wheel("a", files={"a.py": code + "threading.Thread(target=threading.Event().wait).start()"})
    lab.wheel("b", files={"b.py": "raise SystemExit"})
    assert set(statuses(lab.apply("pip: [a, b]")).values()) == {"passed"}


def test_a_hang_has_a_time_limit(lab):
    lab.wheel("a", files={"a.py": "import time; time.sleep(600)"})
    lab.variables["TFPROV_CHECK_TIMEOUT"] = "2"
    error = lab.fails(5, "pip: [a]")
    assert "stopped at the time limit" in error
    assert "skip_imports" in error


def test_a_second_module_may_need_an_optional_dependency(lab):
    lab.wheel("a", files={"a.py": "", "a_plugin.py": "import matplotlib"})
    assert "a_plugin is optional" in details(lab.apply("pip: [a]"))["import a"]


def test_imports_lists_modules_and_names_and_is_checked_when_it_changes(lab):
    lab.wheel("a", files={"a/__init__.py": "", "a/inner.py": "there = 1"})
    lab.apply("pip: [a]")
    report = lab.apply("pip: [a]\nimports: [a.inner, 'a.inner:there']")
    assert report["generation"] == 1
    assert statuses(report)["import a.inner:there"] == "passed"
    assert "cannot import name 'gone'" in lab.fails(5, "pip: [a]\nimports: ['a.inner:gone']")
    assert "cannot be imported" in lab.fails(2, "pip: [a]\nimports: ['a; print(1)']")


def test_a_bundle_makes_the_same_imports(lab):
    lab.wheel("a", files={"a.py": BROKEN})
    lab.tfprov("pack", lab.write("pip: [a]"), "-o", "a.bundle")
    assert "`import a` failed" in lab.tfprov("apply", "a.bundle", status=5).stderr


def with_cuda_plugins(lab, *versions):
    """A package with a binary for each CUDA, which it would load only on request."""
    files = {"a/__init__.py": ""}
    for version in versions:
        needed = f"libcublas.so.{version}"
        files[f"a/cuda{version}.so"] = elf("plugin.so", needs={needed: elf(needed)})
    lab.wheel("a", files=files)
    lab.conda("blas", files={"lib/libcublas.so.12": elf("libcublas.so.12")})
    return "pip: [a]\nconda: [blas]"


def test_a_late_binary_for_another_cuda_is_found_without_a_gpu(lab):
    manifest = with_cuda_plugins(lab, 11)
    error = lab.fails(5, manifest, "--gpu", "RTX 3090")
    assert "a/cuda11.so needs libcublas.so.11, and the stack has another CUDA" in error
    assert statuses(lab.apply(manifest, "--gpu", "none"))["libraries"] == "passed"


def test_a_package_with_a_binary_for_each_cuda_is_no_alarm(lab):
    report = lab.apply(with_cuda_plugins(lab, 11, 12, 13), "--gpu", "RTX 3090")
    assert statuses(report)["libraries"] == "passed"


def test_projects_that_share_only_a_namespace_or_their_tests_do_not_conflict(lab):
    for name in "ab":
        shared = {"space/__init__.py": f"# {name}", "tests/__init__.py": name * 1000}
        lab.wheel(name, files={f"space/{name}.py": "", **shared})
    assert statuses(lab.apply("pip: [a, b]"))["modules"] == "passed"


def test_two_named_projects_with_one_module_are_refused(lab):
    for name in ("jwt", "pyjwt"):
        lab.wheel(name, files={"jwt/__init__.py": "", "jwt/api.py": f"by = {name!r}"})
    assert "jwt 1.0 and pyjwt 1.0 both write jwt/api.py" in lab.fails(5, "pip: [jwt, pyjwt]")


def test_doctor_imports_what_was_asked_for_in_any_environment(lab):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", lab.root / "venv"], check=True)
    site = lab.root / "venv" / packages.SITE
    for name, code in {"app": "from hub import gone", "hub": ""}.items():
        (site / f"{name}.py").write_text(code)
        (site / f"{name}-1.0.dist-info").mkdir()
        (site / f"{name}-1.0.dist-info/RECORD").write_text(f"{name}.py,,\n")
    (site / "app-1.0.dist-info/REQUESTED").touch()
    [cause] = lab.json("doctor", "--python", lab.root / "venv/bin/python", status=5)["causes"]
    assert cause["cause"].startswith("import app: ")
    assert cause["fix"].startswith("install a release of hub from the time of app 1.0")
