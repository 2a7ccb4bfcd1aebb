"""A module is compiled once on a machine, and never taken for another."""

import shutil
from pathlib import Path

import pytest

from tests import packages
from tests.program import statuses

# Whether importing has to compile it.
COMPILES = """
import sys
seen = []
sys.addaudithook(lambda event, what: event == "compile" and seen.append(str(what[1])))
import lib.late
print(any(name.endswith("late.py") for name in seen))
"""


@pytest.fixture
def lab(lab):
    for version in ("1", "2"):
        late = f"version = {version}\ndef fail():\n    raise ValueError"
        lab.wheel("lib", version, files={"lib/__init__.py": "", "lib/late.py": late})
    lab.wheel("small")
    return lab.with_python()


def test_new_generations_and_stacks_have_the_bytecode_and_name_their_own_files(lab):
    lab.apply("pip: [lib]")
    assert lab.python(COMPILES) == "True"
    for text in ("pip: [lib, small]", "name: second\npip: [lib]"):
        lab.apply(text)
        assert lab.python(COMPILES) == "False"
        file = lab.python("import lib.late; print(lib.late.fail.__code__.co_filename)")
        assert Path(file) == lab.prefix() / packages.SITE / "lib/late.py"
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"


def test_versions_of_equal_size_and_time_are_kept_apart(lab):
    for version in ("1", "2", "1"):
        lab.apply(f"pip: [lib=={version}]")
        assert lab.python("import lib.late; print(lib.late.version)") == version


def test_a_module_that_names_its_prefix_is_never_taken_for_another_stacks(lab):

    path = f"{packages.SITE}/placed/__init__.py"
    files = {path: f"home = '{packages.PLACEHOLDER}'"}
    lab.conda("placed", files=files, depends=["python"])
    for name in ("one", "two", "six"):
        lab.apply(f"name: {name}\nconda: [placed]")
        assert lab.python("import placed; print(placed.home)") == str(lab.prefix())


def test_a_stack_works_without_the_store_and_gc_takes_the_bytecode(lab):
    lab.apply("pip: [lib==1]")
    store = Path(lab.variables["TFPROV_HOME"]) / "store"
    before = set(store.glob("caches/*/*/*.pyc"))
    lab.apply("pip: [lib==2]")
    lab.tfprov("gc", "--keep", "0", "--keep-days", "0")
    assert any(not file.exists() for file in before)
    shutil.rmtree(store)
    assert lab.python("import lib.late; print(lib.late.version)") == "2"


@pytest.mark.parametrize("text", ["pip: [lib]", "pip: [lib, small]"])
def test_damaged_bytecode_is_named_and_repaired(lab, text):
    lab.apply("pip: [lib]")
    [file] = (lab.prefix() / packages.SITE / "lib/__pycache__").glob("*.pyc")
    file.write_bytes(file.read_bytes()[:30])
    assert "--repair" in lab.tfprov("verify", status=5).stderr
    lab.apply(text, "--repair")
    assert lab.python("import lib; print('whole')") == "whole"


def test_a_stack_in_a_folder_of_its_own_keeps_its_bytecode_there(lab):
    lab.apply("pip: [lib]", "--prefix", str(lab.root / "elsewhere"))
    cache = lab.root / "elsewhere/current" / packages.SITE / "lib/__pycache__"
    assert not cache.is_symlink() and list(cache.iterdir())


def test_a_site_stack_is_compiled_whole(lab):
    lab.apply("pip: [lib]", "--site")
    assert lab.python(COMPILES, stack="project") == "False"
