"""tfprov.exe under Wine, with real Windows Pythons and wheels, and stand-ins for NVIDIA's files."""

import functools
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests import packages, vendor
from tests.binaries import pe
from tests.program import statuses, versions
from tests.real.test_classics import HELLO, real_wheel, release_candidate
from tests.wine import WINE, compiled, dos


def test_tensorflow_1_3_then_a_change_and_a_rollback(on_windows):
    user = on_windows("windows-tf13")
    report = user.json("apply")
    assert (report["stack"]["tensorflow"], report["target"]) == ("1.3.0", "win-64/cpu")
    assert [statuses(report)[n] for n in ("libraries", "import tensorflow", "import keras")] == [
        "passed"
    ] * 3
    assert user.run("python", dos(HELLO)).endswith("b'Hello, TensorFlow!'")
    assert (user.prefix() / "msvcp140.dll").exists()
    assert user.run("pip", "check") == "No broken requirements found."

    keras = "import keras; print(keras.__version__)"
    user.tfprov("add", "project", "keras==2.0.8", "--pip")
    assert user.python(keras) == "2.0.8"
    user.tfprov("rollback")
    assert user.python(keras) == versions(report)["keras"] != "2.0.8"
    assert statuses(user.json("verify", "--files"))["files"] == "passed"


def test_a_build_finds_microsofts_compiler_or_says_how_to_get_it(on_windows):
    """With stand-ins for the installer's tool and the compiler's script."""
    user = on_windows("windows-python")
    project = packages.project("mine", "1.0") | {"setup.py": "Extension", "fast.c": ""}
    project["backend.py"] += (
        "\nif os.environ.get('VSCMD_VER') != '17':\n"
        "    sys.exit('error: Microsoft Visual C++ 14.0 or greater is required')\n"
    )
    vendor.write_tree(user.folder / "mine", project)
    manifest = "stack: {python: 3.9}\npip: [./mine]"
    assert "winget install Microsoft.VisualStudio" in user.fails(1, manifest)

    studio = Path(WINE["WINEPREFIX"], "drive_c/Program Files (x86)/Microsoft Visual Studio")
    answer = 'puts("C:/Program Files (x86)/Microsoft Visual Studio/2022");'
    files = {
        "Installer/vswhere.exe": compiled(f"#include <stdio.h>\nint main(void) {{ {answer} }}"),
        "2022/VC/Auxiliary/Build/vcvars64.bat": "@set VSCMD_VER=17\r\n",
    }
    vendor.write_tree(studio, files)
    try:
        assert statuses(user.apply(manifest))["import mine"] == "passed"
    finally:
        shutil.rmtree(studio)


def test_python_3_9_finds_dlls_and_builds_from_source_in_an_odd_folder(on_windows):
    user = on_windows("windows-python")
    user.variables |= {"TFPROV_HOME": str(user.root / "ö家한 x")}
    user.write(compiled("int answer(void) { return 42; }", "-shared"), "dlls/helper.dll")
    for name, content in packages.project("mine", "1.0").items():
        user.write(content, f"mine/{name}")
    path = dos(user.folder / "dlls")
    report = user.apply(
        f"stack: {{python: 3.9}}\npip: [numpy, '.\\mine']\nenv: {{PATH: {{append: ['{path}']}}}}"
    )
    assert statuses(report)["import numpy"] == "passed"
    assert user.python("import ctypes, mine; print(ctypes.CDLL('helper.dll').answer())") == "42"
    assert (
        "numpy"
        in user.tfprov("list", program=user.root / "ö家한 x/stacks/project/bin/pip.exe").stdout
    )

    # Outside a stack, PATH alone does not do.
    site = user.prefix() / "Lib/site-packages"
    (site / "00-tfprov-dlls.pth").unlink()
    vendor.write_tree(
        site,
        {
            "x.pyd": pe("helper.dll"),
            "x-1.dist-info/REQUESTED": "",
            "x-1.dist-info/RECORD": "x.pyd,,",
        },
    )
    user.variables["WINEPATH"] = path
    [cause] = user.json("doctor", "--python", dos(user.prefix() / "python.exe"), status=5)["causes"]
    assert "x.pyd needs helper.dll, which is only on PATH" in cause["cause"]


@functools.cache
def imports_of(version):
    """From each DLL to the functions that this TensorFlow imports from it."""
    with (
        zipfile.ZipFile(real_wheel(f"tensorflow_gpu-{version}-cp35*win_amd64.whl")) as wheel,
        tempfile.TemporaryDirectory() as folder,
    ):
        [name] = [n for n in wheel.namelist() if re.search(r"_pywrap_tensorflow\w*\.pyd$", n)]
        listing = subprocess.check_output(
            ["x86_64-w64-mingw32-objdump", "-p", wheel.extract(name, folder)], text=True
        )
    tables = re.findall(r"DLL Name: (\S+)\n.*\n((?:\t.+\n)*)", listing)
    return {dll.lower(): re.findall(r"(\w+)\n", rows) for dll, rows in tables}


def with_nvidia(user, version, cuda, cudnn):
    def hollow(dll):
        names = {*imports_of(version).get(dll, []), "cuInit"}
        return compiled(
            "".join(f"int {name}(void) {{ return 100; }}\n" for name in sorted(names)), "-shared"
        )

    site = vendor.Site(user)
    short = cuda[0] + cuda[2]
    files = {f"{n}/bin/{n}64_{short}.dll": hollow(f"{n}64_{short}.dll") for n in vendor.LIBRARIES}
    files[f"cupti/extras/CUPTI/libx64/cupti64_{short}.dll"] = hollow("cupti")
    files["Display.Driver/nvcuda.dll"] = "the driver"
    site.offer(
        "cuda", cuda, vendor.windows_installer(files), f"cuda_{cuda}_win10.exe", platform="win-64"
    )
    patch = vendor.windows_installer({k: v for k, v in files.items() if "cublas" in k})
    if cuda == "8.0.61":
        site.offer(
            "cuda-patch",
            "8.0.61.2",
            patch,
            "cuda_8.0.61.2_windows.exe",
            cuda="8.0",
            platform="win-64",
        )
    archive = vendor.cudnn_archive(cudnn, hollow(f"cudnn64_{cudnn[0]}.dll"), "win-64")
    site.offer(
        "cudnn",
        cudnn,
        archive,
        f"cudnn-{cuda[:3]}-windows10-x64-v{cudnn}.zip",
        cuda=cuda[:3],
        platform="win-64",
    )
    (user.root / "driver/nvcuda.dll").write_bytes(hollow("nvcuda.dll"))


def renamed_scipy(user):
    """PyPI has no SciPy 0.19.1 for Windows, so a later one stands in under that name."""
    source = real_wheel("scipy-1.*-cp35-*win_amd64.whl")
    version = source.name.split("-")[1]
    with zipfile.ZipFile(source) as wheel:
        files = {
            n.replace(version, "0.19.1"): wheel.read(n)
            for n in wheel.namelist()
            if not n.endswith("RECORD")
        }
    metadata = "scipy-0.19.1.dist-info/METADATA"
    files[metadata] = files[metadata].replace(f"Version: {version}".encode(), b"Version: 0.19.1")
    user.write(
        packages.zipped(files, zipfile.ZIP_STORED),
        "downloads/scipy-0.19.1-cp35-cp35m-win_amd64.whl",
    )


@pytest.mark.parametrize(
    ("name", "version", "cuda", "cudnn", "companion"),
    [
        ("tf17-keras", "1.7.1", "9.0.176", "7.0.5", "keras"),
        ("tf13-keras", "1.3.0", "8.0.61", "6.0", "keras"),
        ("tf12-tflearn", "1.2.1", "8.0.61", "5.1", "tflearn"),
        ("tf13-jupyter", "1.3.0", "8.0.61", "6.0", "jupyter"),
        ("tf012-spyder", "0.12.1", "8.0.61", "5.1", "spyder"),
    ],
)
def test_a_classic_example(on_windows, name, version, cuda, cudnn, companion):
    user = on_windows(f"windows/{name}")
    with_nvidia(user, version, cuda, cudnn)
    if name == "tf13-keras":
        renamed_scipy(user)
    if name == "tf012-spyder":
        release_candidate(user, "win_amd64")
    report = user.json("apply")
    assert [
        statuses(report)[n] for n in ("libraries", "import tensorflow", f"import {companion}")
    ] == ["passed"] * 3
    assert (
        user.python("import tensorflow as tf; print(tf.Session().run(tf.constant(2) * 3))") == "6"
    )
    variable = f"CUDA_PATH_V{cuda[0]}_{cuda[2]}"
    assert user.python(f"import os; print(os.environ['{variable}'])") == dos(user.prefix() / "cuda")
    if name != "tf13-keras":
        return
    # Without the driver, as when an image is built; then without cuDNN.
    (user.root / "driver/nvcuda.dll").unlink()
    checks = statuses(user.json("verify"))
    assert [checks[n] for n in ("libraries", "import numpy", "import tensorflow")] == [
        "skipped",
        "passed",
        "skipped",
    ]
    (user.prefix() / "cuda/bin/cudnn64_6.dll").unlink()
    assert (
        "_pywrap_tensorflow_internal.pyd needs cudnn64_6.dll, which is missing"
        in user.tfprov("verify", status=5).stdout
    )
