"""Real Pythons and real setuptools, in the homes and folders that people have."""

import os

import pytest

EXTENSION = """
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", NULL, -1, NULL};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
"""
PYTHONS = {"tf13": "3.5", "python313": "3.13"}


@pytest.mark.parametrize("stock", PYTHONS)
@pytest.mark.parametrize("name", ["o'brien", "Ada Lovelace (R&D)", "zoë$", "LAB\\ada"])
def test_pip_sysconfig_and_builds_work_in_any_home(stocked, stock, name):
    user = stocked(stock)
    user.variables["TFPROV_HOME"] = str(user.root / name)
    user.variables["LANG"] = "C.UTF-8"
    user.write(EXTENSION, "mine/fast.c")
    user.write(
        "from setuptools import *\n"
        "setup(name='mine', version='1', ext_modules=[Extension('fast', ['fast.c'])])",
        "mine/setup.py",
    )
    user.apply(f"stack: {{python: {PYTHONS[stock]}}}\npip: [./mine]")
    code = "import fast, sysconfig; print(sysconfig.get_config_var('BINDIR'))"
    assert user.python(code) == str(user.prefix() / "bin")
    assert "mine" in user.run("pip", "list")


@pytest.mark.parametrize("stock", PYTHONS)
def test_a_folder_is_built_from_its_sources_alone(stocked, stock):
    user = stocked(stock)
    setup = "from setuptools import setup; setup(name='mine', version='1', packages=['mine'])"
    user.write(setup, "mine/setup.py")
    module = user.write("value = 'newer'", "mine/mine/__init__.py")
    deleted = user.write("", "mine/mine/deleted.py")
    user.write("", "mine/build/lib/mine/stale.py")
    user.apply(f"stack: {{python: {PYTHONS[stock]}}}\npip: [./mine]")

    deleted.unlink()
    module.write_text("value = 'older'")
    os.utime(module, (1_000_000_000,) * 2)
    user.tfprov("apply")
    code = "import mine, os; "
    code += "print(mine.value, [n for n in os.listdir(mine.__path__[0]) if '.py' in n])"
    assert user.run("python", "-I", "-c", code) == "older ['__init__.py']"
    assert (user.folder / "mine/build/lib/mine/stale.py").exists()
