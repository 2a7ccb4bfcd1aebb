"""The library check and `doctor`, on tiny real binaries."""

import random
import subprocess
import sys

import pytest

from tests import vendor
from tests.binaries import elf, pe
from tests.packages import SITE
from tests.program import STANDIN_CUDA, statuses

CALLER = "int helper(void); int call(void) { return helper(); }"
HELPER = elf("libhelper.so.1", "int helper(void) { return 1; }")


def extension(lab, *flags, needs=None, code=CALLER, init="from . import _fast", **files):
    module = elf(
        "_fast.so", code, *flags, needs={"libhelper.so.1": HELPER} if needs is None else needs
    )
    lab.with_python().wheel("a", files={"a/__init__.py": init, "a/_fast.so": module, **files})
    return "pip: [a]\nskip_imports: [a]\n"  # It is a library, but no real extension module.


def really_loads(lab):
    code = f"import ctypes; ctypes.CDLL('{lab.prefix()}/{SITE}/a/_fast.so')"
    return lab.tfprov("run", "--", "python", "-c", code, status=None).returncode == 0


def detail(report, name="libraries"):
    return next(check["detail"] for check in report["checks"] if check["name"] == name)


def test_a_missing_library_is_named_with_its_needer_and_package(lab):
    manifest = extension(lab, code="", needs={"libgfortran.so.3": elf("libgfortran.so.3")})
    error = lab.fails(5, manifest)
    assert f"{SITE}/a/_fast.so needs libgfortran.so.3, which is missing" in error
    assert "add `libgfortran=3` from conda" in error


@pytest.mark.parametrize("tag", ["--disable-new-dtags", "--enable-new-dtags"])
def test_an_rpath_serves_what_it_loads_and_a_runpath_does_not(lab, tag):
    middle = elf("libmiddle.so", CALLER, needs={"libhelper.so.1": HELPER})
    libraries = {"a/libs/libmiddle.so": middle}
    lab.write(HELPER, "elsewhere/libhelper.so.1")
    manifest = extension(
        lab,
        f"-Wl,{tag},-rpath,$ORIGIN/libs:{lab.folder}/elsewhere",
        code="",
        needs={"libmiddle.so": middle},
        **libraries,
    )
    lab.apply(manifest, "--no-verify")
    passed = lab.tfprov("verify", status=None).returncode == 0
    assert passed == really_loads(lab) == (tag == "--disable-new-dtags")


def test_an_optional_module_is_no_alarm(lab):
    manifest = extension(lab, init="try:\n    from . import _fast\nexcept ImportError:\n    pass")
    assert statuses(lab.apply(manifest))["libraries"] == "passed"


def test_a_missing_driver_is_a_skip_until_there_is_one(lab):
    manifest = extension(lab, code="", needs={"libcuda.so.1": elf("libcuda.so.1")})
    driver = lab.variables.pop("LD_LIBRARY_PATH")
    report = lab.apply(manifest)
    if "libcuda.so.1" not in detail(report):
        pytest.skip("this machine has a real driver")
    assert statuses(report)["libraries"] == "skipped"
    assert lab.json("apply")["steps"] == []
    lab.variables["LD_LIBRARY_PATH"] = driver
    assert statuses(lab.json("apply"))["libraries"] == "passed"


def test_a_symbol_version_that_the_library_lacks(lab):
    def helper(version):
        script = lab.write(f"{version} {{ global: helper; }};", "versions")
        return elf(
            "libhelper.so.1", "int helper(void) { return 1; }", f"-Wl,--version-script={script}"
        )

    old = {"a/libhelper.so.1": helper("HELPER_1")}
    manifest = extension(
        lab, "-Wl,-rpath,$ORIGIN", needs={"libhelper.so.1": helper("HELPER_2")}, **old
    )
    assert f"needs HELPER_2 of libhelper.so.1, which {SITE}/a/libhelper.so.1 lacks" in lab.fails(
        5, manifest
    )
    assert "and the target has glibc 2.17" in lab.fails(
        5, "stack: {python: 3}\ntarget: {glibc: 2.17}"
    )


def test_f19_an_executable_stack_on_glibc_2_41(lab):
    manifest = extension(lab, "-Wl,-z,execstack", code="", needs={}) + "target: {glibc: 2.41}\n"
    error = lab.fails(5, manifest)
    assert "a/_fast.so asks for an executable stack" in error
    line = error.split("`")[-2]
    assert statuses(lab.apply(manifest + line))["libraries"] == "passed"


def jit_link(symbol):
    return elf("libnvJitLink.so.12", f"int {symbol}(void) {{ return 1; }}")


def test_f9_the_stacks_copy_wins_over_a_decoy_which_is_named(lab):
    own = jit_link("complete_12_4")
    code = "int complete_12_4(void); int call(void) { return complete_12_4(); }"
    flags = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../nvidia/nvjitlink/lib"
    manifest = extension(
        lab,
        flags,
        code=code,
        needs={"libnvJitLink.so.12": own},
        **{"nvidia/nvjitlink/lib/libnvJitLink.so.12": own},
    )
    decoy = lab.root / "driver/libnvJitLink.so.12"
    decoy.write_bytes(jit_link("complete_12_1"))
    assert f"{decoy} is on your search path, and would shadow" in detail(lab.apply(manifest))
    assert really_loads(lab)

    # The same files without tfprov's activation, as in an environment that pip made.
    [cause] = lab.json("doctor", "--python", lab.prefix() / "bin/python", status=5)["causes"]
    assert f"{decoy} is loaded in place of {SITE}/nvidia" in cause["cause"]
    assert "lacks complete_12_4" in cause["cause"]
    assert cause["fix"] == f"take {decoy.parent} off LD_LIBRARY_PATH"


def tensorflow_2_16(lab):
    files = {"tensorflow/python/_pywrap_tensorflow_internal.so": elf("internal.so")}
    for (
        name
    ) in "cudart.so.12 cublas.so.12 cufft.so.11 cusolver.so.11 cusparse.so.12 cudnn.so.8".split():
        files[f"nvidia/{name.split('.')[0]}/lib/lib{name}"] = elf("lib" + name)
    lab.with_python().wheel("tensorflow", "2.16.1", files=files)
    lab.apply("stack: {tensorflow: 2.16}\ntarget: {gpu: GTX 1070}", "--no-verify")


def test_f10_a_library_that_tensorflow_opens_by_name(lab):
    tensorflow_2_16(lab)
    assert statuses(lab.json("verify", status=5))["libraries"] == "passed"
    lab.with_standin_driver(gpus=1)
    [cause] = lab.json("doctor", "--python", lab.prefix() / "bin/python", status=5)["causes"]
    assert (
        "tensorflow loads libcudnn.so.8, which is not on the search path, "
        f"though it is in {SITE}/nvidia" in cause["cause"]
    )
    next(lab.prefix().glob("**/libcusolver.so.11")).unlink()
    assert (
        detail(lab.json("verify", status=5))
        == "tensorflow loads libcusolver.so.11, which is missing"
    )


def test_f16_cudnn_8_3_on_windows_needs_zlib(lab):
    for name in ("cudatoolkit", "cudnn", "libzlib-wapi"):
        lab.conda(
            name, {"cudatoolkit": "11.5.0", "cudnn": "8.3.2"}.get(name, "1.3"), subdir="win-64"
        )
    assert "libzlib-wapi" in lab.solve("stack: {cudnn: 8.3}", "--platform", "win-64")

    files = {
        "python.exe": pe("KERNEL32.dll"),
        "conda-meta/cudnn-8.3.2-0.json": "{}",
        "Library/bin/ZLIBWAPI.DLL": pe(),
    }
    for part in ("", "_ops_infer", "_ops_train", "_cnn_infer", "_cnn_train"):
        files[f"Library/bin/cudnn{part}64_8.dll"] = pe(
            "api-ms-win-crt-heap-l1-1-0.dll", *["zlibwapi.dll"] * (part == "_cnn_infer")
        )
    vendor.write_tree(lab.folder / "env", files)
    assert (
        statuses(lab.json("doctor", "--python", "env/python.exe", status=None))["libraries"]
        == "passed"
    )
    (lab.folder / "env/Library/bin/ZLIBWAPI.DLL").unlink()
    [cause] = lab.json("doctor", "--python", "env/python.exe", status=5)["causes"]
    assert (
        cause["cause"]
        == "libraries: Library/bin/cudnn_cnn_infer64_8.dll needs zlibwapi.dll, which is missing"
    )
    assert "libzlib-wapi" in cause["fix"]


def test_damaged_binaries_never_crash_the_check(lab):
    rng = random.Random(4)
    files = {}
    for i in range(300):
        image = bytearray(HELPER)
        for _ in range(rng.randrange(1, 40)):
            image[rng.choice([rng.randrange(20, 1400), rng.randrange(20, len(image))])] = (
                rng.choice([0, 255, rng.randrange(256)])
            )
        files[f"module{i}.so"] = bytes(image[: rng.choice([len(image), rng.randrange(len(image))])])
    lab.with_python().wheel("a", files=files)
    assert lab.tfprov("apply", lab.write("pip: [a]"), status=None).returncode in (0, 5)


def foreign(lab, **projects):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", lab.folder / "env"], check=True)
    for name, (version, code) in projects.items():
        files = {f"{name}-{version}.dist-info/INSTALLER": "pip", f"{name.split('_')[0]}.py": code}
        vendor.write_tree(lab.folder / "env" / SITE, files)
    return ["doctor", "--python", "env/bin/python"]


def test_doctor_puts_the_causes_first_and_offers_a_manifest(lab):
    doctor = foreign(
        lab, tensorflow_gpu=("1.15.5", "raise TypeError('Descriptors')"), protobuf=("4.21.0", "")
    )
    lab.with_standin_driver(gpus=1).variables["STANDIN_CAPABILITY"] = "86"
    lines = lab.tfprov(*doctor, status=5).stdout.splitlines()
    causes = [line for line in lines if line.startswith("cause: ")]
    assert lines[0] == causes[0] and "capability 8.6 [cuda-10-gpu]" in causes[0]
    assert causes[1].startswith("cause: protobuf 4.21.0 does not suit tensorflow-gpu 1.15.5")
    assert "  fix: install protobuf <3.21" in lines
    assert lab.tfprov(*doctor, "--manifest").stdout.startswith(
        'stack:\n  tensorflow: "2.4"  # 1.15 cannot run'
    )
    assert not list((lab.folder / "env").glob("**/__pycache__"))


def test_doctor_on_a_sound_machine_probes_its_gpu(lab):
    doctor = foreign(lab)
    for name in (
        "libcudart.so.12",
        "libcublas.so.12",
        "libcudnn.so.9",
    ):  # Ahead of any that this machine has.
        (lab.root / "driver" / name).symlink_to(STANDIN_CUDA)
    report = lab.with_standin_driver(gpus=1).json(*doctor)
    assert report["causes"] == []
    assert statuses(report)["cuda kernel"] == statuses(report)["import python"] == "passed"
    lab.variables["STANDIN_FAULT"] = "cuLaunchKernel:wrong"
    assert "driver or the card" in lab.json(*doctor, status=5)["causes"][0]["fix"]
    assert "no program" in lab.tfprov("doctor", "--python", "nothing", status=2).stderr
