"""What a build gets, what has it run again, and what its failure says. The compilers here are
stand-ins; tests/real/test_builds.py has the real ones."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests import binaries, packages, vendor
from tests.packages import script
from tests.program import statuses, versions

# It builds a module with all that it has seen, after running the project's setup.py.
BACKEND = """
import importlib.metadata, os, shutil, zipfile

def build_wheel(out, config_settings=None, metadata_directory=None):
    scope = {"requires": [], "files": {}}
    exec(open("setup.py").read(), scope)
    name = open("NAME").read()
    seen = {
        "env": dict(os.environ),
        "versions": {d.name: d.version for d in importlib.metadata.distributions()},
        "programs": [p for p in ("gcc", "nvcc", "cmake", "cargo", "sh") if shutil.which(p)],
    }
    lines = ["Metadata-Version: 2.1", "Name: " + name, "Version: 1.0"]
    lines += ["Requires-Dist: " + line for line in scope["requires"]]
    file = name + "-1.0-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(out, file), "w") as wheel:
        wheel.writestr(name + ".py", "seen = " + repr(seen))
        for path, content in scope["files"].items():
            wheel.writestr(path, content)
        wheel.writestr(name + "-1.0.dist-info/METADATA", "\\n".join(lines))
        wheel.writestr(name + "-1.0.dist-info/WHEEL", "Wheel-Version: 1.0")
        wheel.writestr(name + "-1.0.dist-info/RECORD", "")
    return file
"""
CUDA_SOURCE = {"setup": "import torch\nCUDAExtension = 1", "more": {"csrc/op.cu": ""}}
TORCH = "stack: {pytorch: 2.8}\n"


def source(name="op", setup="", build=(), more=None):
    system = f"requires = {list(build)!r}\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    files = {"pyproject.toml": "[build-system]\n" + system, "backend.py": BACKEND}
    return files | {"setup.py": setup, "NAME": name} | (more or {})


def publish(lab, name="op", day="2099-01-01", **options):
    files = source(name, **options) | {"PKG-INFO": packages.metadata(name, "1.0", format="2.2")}
    file = f"{name}-1.0.tar.gz"
    lab.pool.upload_times[file] = day + "T00:00:00"
    lab.stock(file, packages.tar({f"{name}-1.0/{path}": text for path, text in files.items()}))


def write(lab, folder, **options):
    for path, text in source(**options).items():
        lab.write(text.encode(), f"{folder}/{path}")


def dated(lab, name, days, **options):
    for version, day in days.items():
        lab.pool.upload_times[lab.wheel(name, version, **options).name] = day + "T00:00:00"


def seen(lab, name="op", stack="stack.yaml"):
    return json.loads(lab.python(f"import json, {name}; print(json.dumps({name}.seen))", stack))


def builds(report):
    return {step["name"]: step["detail"] for step in report["steps"] if step["kind"] == "build"}


def tools(report, name="op"):
    [package] = [package for package in report["packages"] if package["name"] == name]
    return {tool["name"]: tool["version"] for tool in package.get("build_with", [])}


def apply(lab, text, *options):
    """The stand-in for PyTorch would not pass the catalog's checks."""
    return lab.apply(text, "--no-verify", *options)


@pytest.fixture
def lab(lab):
    lab.with_python()
    for version in ("2.8.0", "2.16.0"):
        lab.wheel("torch", version)
    for version in ("11.4.0", "13.4.0", "15.2.0"):
        lab.conda("gcc_linux-64", version, {"bin/x86_64-conda-linux-gnu-gcc": script("")})
        lab.conda("gxx_linux-64", version)
    for version in ("12.4.131", "12.8.93", "12.9.86", "13.2.51"):
        lab.conda("cuda-nvcc", version, {"bin/nvcc": script("")})
    lab.conda("cmake", "3.31.6", {"bin/cmake": script("")})
    return lab


def test_a_build_gets_the_stacks_versions_whatever_it_asks_for(lab):
    for version in ("1.0", "2.0"):
        lab.wheel("numpy", version)
        lab.wheel("helper", version)
    publish(lab, build=["torch>=2.10", "numpy>=2", "helper"])
    report = apply(lab, TORCH + "pip: [op, numpy==1.0, helper==1.0]\ntarget: {gpu: none}")
    assert seen(lab)["versions"] == {"torch": "2.8.0", "numpy": "1.0", "helper": "1.0"}
    assert tools(report) == {} and "against numpy 1.0, torch 2.8.0" in builds(report)["op"]


def test_a_tool_that_the_stack_has_too_old_is_the_builds_own(lab):
    lab.wheel("helper", "1.0")
    lab.wheel("helper", "2.0")
    publish(lab, build=["helper>=2"])
    assert versions(lab.apply("pip: [op, helper==1.0]"))["helper"] == "1.0"
    assert seen(lab)["versions"]["helper"] == "2.0"


def test_the_bounds_of_a_built_wheel_hold(lab):
    lab.wheel("dep", "1.0")
    lab.wheel("dep", "2.0")
    publish(lab, setup="requires = ['dep<2']")
    assert versions(lab.apply("pip: [op, dep]"))["dep"] == "1.0"
    assert "dep" in lab.fails(3, "pip: [op, dep==2.0]")


def test_one_build_gets_anothers_result_and_a_tool_may_be_built(lab):
    publish(lab, "tool")
    publish(lab, "zbase")
    publish(lab, build=["tool"], setup="import zbase, tool")
    report = lab.apply("pip: [op, zbase]")
    assert set(builds(report)) == {"tool", "zbase", "op"} and "tool" not in versions(report)
    assert {"tool", "zbase"} <= set(seen(lab)["versions"])


def test_builds_that_need_each_other_are_refused(lab):
    publish(lab, "a", build=["b"])
    publish(lab, "b", build=["a"])
    for manifest in ("pip: [a]", "pip: [a, b]"):
        assert "which needs it in turn" in lab.fails(3, manifest)


@pytest.mark.parametrize("entry", ["op", "./op", "git+file://{folder}/op"])
def test_an_undeclared_import_is_learned_and_locked(lab, entry):
    setup = "__import__('yaml'); __import__('inner')"
    lab.wheel("pyyaml", files={"yaml.py": ""})
    lab.wheel("outer", files={"inner.py": ""})
    publish(lab, setup=setup)
    write(lab, "op", setup=setup)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "first"]):
        lab.tfprov("-C", "op", *command, program="git")
    report = lab.apply(f"pip: [outer, '{entry.format(folder=lab.folder)}']")
    assert [lesson["package"] for lesson in report["lessons"]] == ["pyyaml", "outer"]
    assert "pyyaml" not in versions(report)
    shutil.rmtree(lab.home)
    assert "Trying again" not in lab.tfprov("apply", "stack.yaml", "--locked").stderr


def test_cython_comes_for_its_sources_if_it_can_be_had(lab):
    publish(lab, setup="names = 'Cython', 'Extension'", more={"fast.pyx": ""})
    assert "cython" not in tools(lab.apply("pip: [op]"))
    lab.wheel("cython")
    (lab.folder / "stack.lock").unlink()
    assert "cython" in tools(lab.apply("pip: [op]"))


def test_an_unknown_module_is_never_guessed(lab):
    lab.wheel("mystery")
    publish(lab, setup="import mystery")
    assert "build: {op: {requires: [PROJECT]}}" in lab.fails(1, "pip: [op]")
    assert tools(lab.apply("pip: [op]\nbuild: {op: {requires: [mystery]}}")) == {"mystery": "1.0"}


SETUPTOOLS = {"57.0": "2021-05-01", "68.0": "2023-06-01", "90.0": "2026-12-01"}


def test_an_old_source_gets_tools_of_its_time_unless_they_fail(lab):
    dated(lab, "setuptools", SETUPTOOLS)
    publish(lab, day="2023-09-01", build=["setuptools"])
    assert tools(lab.apply("pip: [op]")) == {"setuptools": "68.0"}
    setup = "import setuptools; assert setuptools.__version__ == '90.0'"
    publish(lab, "late", day="2023-09-01", build=["setuptools"], setup=setup)
    assert tools(lab.apply("pip: [late]"), "late") == {"setuptools": "90.0"}


def test_an_added_package_that_has_lost_the_module_is_held_back(lab):
    dated(lab, "setuptools", {"57.0": "2021-05-01"}, files={"pkg_resources.py": ""})
    dated(lab, "setuptools", {"90.0": "2026-12-01"})
    dated(lab, "old", {"1.0": "2021-11-01"}, files={"old.py": "import pkg_resources"})
    assert versions(lab.apply("pip: [old]\nprefer: newest"))["setuptools"] == "57.0"


def test_a_folder_that_todays_tools_cannot_build_gets_earlier_ones(lab):
    dated(lab, "setuptools", SETUPTOOLS)
    setup = "import setuptools; assert setuptools.__version__ < '7', 'too new'"
    write(lab, "op", build=["setuptools"], setup=setup)
    assert tools(lab.apply("pip: [./op]")) == {"setuptools": "68.0"}
    write(lab, "op", build=["setuptools"], setup="raise ValueError('always')")
    error = lab.fails(1, "pip: [./op]")
    assert "ValueError: always" in error and "it did not help to try" in error


def test_the_environment_is_clean_but_for_proxies_and_the_manifests(lab):
    publish(lab)
    lab.variables |= {"CUDA_HOME": "/opt/cuda", "CFLAGS": "-O0", "no_proxy": "example.org"}
    report = lab.apply(
        "pip: [op]\nenv: {FLAVOUR: a, MODE: x, HF_HOME: /data}\n"
        "build: {op: {env: {MODE: z}}, '*': {env: {MODE: y, ROOT: '${prefix}'}}}"
    )
    env = seen(lab)["env"]
    assert (env["FLAVOUR"], env["MODE"], env["no_proxy"]) == ("a", "z", "example.org")
    assert not {"CUDA_HOME", "CFLAGS", "HF_HOME", "TFPROV_HOME", "FORCE_CUDA"} & set(env)
    assert env["HOME"] != lab.variables["HOME"] and env["ROOT"] == env["CONDA_PREFIX"]
    assert int(env["MAX_JOBS"]) >= 1
    assert seen(lab)["programs"] == ["sh"] and tools(report) == {}


def test_a_cuda_source_gets_the_frameworks_nvcc_and_the_targets_architectures(lab):
    publish(lab, **CUDA_SOURCE)
    report = apply(lab, TORCH + "pip: [op]\ntarget: {gpu: [RTX 4090, A100]}")
    assert tools(report) == {
        "cuda-nvcc": "12.8.93",
        "gcc_linux-64": "13.4.0",
        "gxx_linux-64": "13.4.0",
    }
    assert builds(report)["op"] == (
        "compiled with gcc 13.4.0, cuda-nvcc 12.8.93; for compute capability 8.0, 8.9; "
        "against torch 2.8.0"
    )
    env = seen(lab)["env"]
    assert (env["TORCH_CUDA_ARCH_LIST"], env["CUDAARCHS"]) == ("8.0;8.9", "80-real;89-real")
    assert (env["FORCE_CUDA"], env["CUDA_HOME"]) == ("1", env["CONDA_PREFIX"])
    assert seen(lab)["programs"] == ["gcc", "nvcc", "sh"]
    assert "cuda-nvcc" not in versions(report)

    report = apply(lab, TORCH + "pip: [op]\ntarget: {gpu: none}")
    assert seen(lab)["env"]["FORCE_CUDA"] == "0" and "cuda-nvcc" not in tools(report)


def test_a_gpu_that_is_newer_than_the_cuda_gets_what_it_can_run(lab):
    lab.conda("cuda-cudart", "12.4.127")
    publish(lab, setup="Extension = 1", more={"op.cu": ""})
    stack = "stack: {cuda: {version: 12.4, components: [cudart]}}\n"
    apply(lab, stack + "pip: [op]\ntarget: {gpu: RTX 5090}")
    assert seen(lab)["env"]["TORCH_CUDA_ARCH_LIST"] == "9.0+PTX"


def test_before_cuda_12_nvcc_comes_from_nvidias_files_with_a_gcc_that_it_accepts(lab):
    lab.conda("cudatoolkit", "10.0.130")
    lab.conda("gxx_linux-64", "7.5.0")
    publish(lab, setup="Extension = 1", more={"op.cu": ""})
    vendor.Site(lab).with_cuda("10.0.130")
    report = apply(lab, "stack: {cuda: 10.0}\npip: [op]\ntarget: {gpu: GTX 1070}")
    assert (tools(report)["cuda"], tools(report)["gxx_linux-64"]) == ("10.0.130", "7.5.0")
    assert seen(lab)["env"]["CUDA_HOME"].endswith("/tools/cuda") and "nvcc" in seen(lab)["programs"]
    assert not (lab.prefix() / "cuda").exists()


def test_settings_for_a_package_that_is_not_built_are_pointed_out(lab):
    publish(lab)
    plan = lab.json("plan", lab.write("pip: [op]\nbuild: {opp: {env: {A: 1}}}"))
    assert "`build` names opp" in plan["notes"][0]
    assert "not a name with versions" in lab.fails(2, "pip: [op]\nbuild: {op: {requires: [./a]}}")


def test_a_home_with_odd_characters_is_reached_by_a_plain_path(lab):
    lab.variables["TFPROV_HOME"] = str(lab.root / "my $home's")
    publish(lab)
    lab.apply("pip: [op]")
    assert not set(" $'") & set(seen(lab)["env"]["CONDA_PREFIX"])


def test_what_can_change_a_build_has_it_run_again_and_nothing_else_does(lab):
    publish(lab, **CUDA_SOURCE)

    def rebuilds(pytorch="2.8", gpu="RTX 4090", more="", *options):
        text = f"stack: {{pytorch: {pytorch}}}\npip: [op]\ntarget: {{gpu: {gpu}}}\n{more}"
        return list(builds(apply(lab, text, *options))) == ["op"]

    assert rebuilds() and not rebuilds(more="name: second")
    assert rebuilds(gpu="A100") and rebuilds(pytorch="2.16")
    assert rebuilds(more="env: {FORCE_CUDA: 0}") and seen(lab)["env"]["FORCE_CUDA"] == "0"
    assert rebuilds(more="build: {op: {env: {LEVEL: 1}}}")
    assert rebuilds(more="build: {op: {env: {LEVEL: 2}}}")
    assert not rebuilds(more="env: {WANDB_PROJECT: a}\nbuild: {op: {env: {MAX_JOBS: 7}}}")
    assert rebuilds("2.8", "RTX 4090", "build: {op: {env: {MAX_JOBS: 7}}}", "--rebuild", "op")
    assert seen(lab)["env"]["MAX_JOBS"] == "7"
    assert "did you mean" in lab.tfprov("apply", "--rebuild", "opp", status=2).stderr
    lab.write(TORCH + "pip: [op]\ntarget: {gpu: RTX 4090}\nenv: {LEVEL: 3}")
    assert "LEVEL has changed" in lab.tfprov("apply", "--locked", status=2).stderr


def test_a_source_that_imports_pytorch_brings_it_into_the_stack(lab):
    publish(lab, **CUDA_SOURCE)
    assert "torch" in lab.solve("pip: [op]\ntarget: {gpu: none}")


def test_a_missing_program_brings_its_toolchain(lab):
    publish(lab, setup="import subprocess; subprocess.run(['cm' + 'ake'])")
    report = lab.apply("pip: [op]")
    assert "cmake" in tools(report) and report["lessons"][0]["package"] == "cmake"


@pytest.mark.parametrize(
    ("output", "shown", "remedy"),
    [
        ("a.cpp:3:1: error: no member 'x'", "a.cpp:3:1: error", "does not compile against"),
        (
            "a.c:1:9: fatal error: odd.h: No such file or directory",
            "odd.h",
            "package that has odd.h",
        ),
        ("g++: fatal error: Killed signal terminated program", "Killed", "MAX_JOBS: 1"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_35'", "compute_35", "architecture"),
    ],
)
def test_a_failure_shows_the_first_error_the_log_and_a_remedy_for_it(lab, output, shown, remedy):
    setup = (
        f"print('opening line'); print({output!r}); print('b.c:1:1: error: later\\n' * 99); exit(1)"
    )
    publish(lab, setup=setup)
    error = lab.fails(1, "pip: [op]")
    cause, advice = error.split("cause:")[1].split("remedy:")
    assert shown in cause and "later" not in cause and remedy in advice
    assert (
        Path(re.search(r"the whole log is (.*)", cause)[1]).read_text().startswith("opening line\n")
    )
    assert "opening line" not in error and "opening line" in lab.fails(1, "pip: [op]", "-v")


def test_a_missing_header_brings_its_library_into_the_stack(lab):
    lab.conda("zlib", files={"include/zlib.h": ""})
    setup = (
        "import os, sys\nif not os.path.exists(sys.prefix + '/include/zlib.h'):\n"
        "    exit('a.c:1:9: fatal error: zlib.h: No such file or directory')"
    )
    publish(lab, setup=setup)
    assert "zlib" in versions(lab.apply("pip: [op]"))
    assert not lab.json("apply", "--locked")["changes"]


def test_the_plan_says_that_a_build_can_download(lab):
    publish(
        lab, setup="from urllib.request import urlretrieve\nimport os; os.getenv('A_FORCE_BUILD')"
    )
    assert "can download files" in lab.json("plan", lab.write("pip: [op]"))["warnings"][0]
    lab.tfprov("apply")
    assert seen(lab)["env"]["A_FORCE_BUILD"] == "TRUE"


MODULE = """
#include <stddef.h>
extern void* PyModule_Create2(void*, int);
extern int PyModule_AddIntConstant(void*, const char*, long);
static struct {{ long count; void* rest[4]; char* name; void* doc; long size; void* more[5]; }}
    definition = {{1, {{0}}, "fast", 0, -1, {{0}}}};
void* PyInit_fast(void) {{
  void* module = PyModule_Create2(&definition, 1013);
  PyModule_AddIntConstant(module, "value", {});
  return module;
}}
"""
COMPILE = """Extension = 1
import subprocess, sys
subprocess.run(["gcc", "-shared", "-fPIC", "fast.c", "-o", sys.prefix + "/fast.so",
                "-Wl,-rpath," + sys.prefix + "/lib"], check=True)
files = {"pkg/fast.so": open(sys.prefix + "/fast.so", "rb").read(), "pkg/__init__.py": ""}
"""


@pytest.fixture
def machine(lab):
    """A mirror with no compiler, so that the machine's is used."""
    lab.pool.records = {k: r for k, r in lab.pool.records.items() if "linux-64" not in r["name"]}
    return lab


def test_a_binary_finds_libraries_in_whichever_stack_it_is_installed(machine):
    publish(machine, setup=COMPILE, more={"fast.c": MODULE.format(1)})
    report = machine.apply("pip: [op]")
    assert "a C and C++ compiler of this machine" in builds(report)["op"]
    binary = machine.prefix() / packages.SITE / "pkg/fast.so"
    assert "[$ORIGIN/../../..]" in subprocess.check_output(["readelf", "-d", binary], text=True)
    assert machine.python("from pkg import fast; print(fast.value)") == "1"
    machine.tfprov("verify")


def test_an_extension_that_does_not_load_fails_although_its_package_imports(machine):
    code = "extern long missing;" + MODULE.format("missing")
    publish(machine, setup=COMPILE, more={"fast.c": code})
    assert "undefined symbol: missing" in machine.fails(5, "pip: [op]")


def test_an_editable_project_is_built_again_when_a_compiled_source_changes(machine):
    lab, code = machine, "from pkg import fast; print(fast.value)"
    more = {"fast.c": MODULE.format(1), "pkg/__init__.py": "", "op.py": ""}
    write(lab, "op", setup=COMPILE, more=more)
    assert statuses(lab.apply("pip: [-e ./op]"))["import op"] == "passed"
    lab.write("changed = True", "op/pkg/__init__.py")
    assert not lab.json("apply")["changes"]
    lab.write(MODULE.format(2), "op/fast.c")
    assert list(builds(lab.json("apply"))) == ["op"] and lab.python(code) == "2"

    lab.write("extern long missing;" + MODULE.format("missing"), "op/fast.c")
    lab.tfprov("apply", status=5)
    assert lab.python(code) == "2"
    lab.tfprov("rollback")
    assert lab.python(code) == "1"


@pytest.mark.parametrize("obeys_nvcc", [True, False])
def test_kernels_for_another_gpu_are_compiled_again_or_fail_the_check(machine, obeys_nvcc):
    setup = COMPILE.replace('"fast.c"', '"fast.c", "right.c" if told else "wrong.c"')
    told = f"import os; told = {obeys_nvcc} and 'sm_89' in os.getenv('NVCC_APPEND_FLAGS', '')\n"
    more = {"right.c": binaries.fatbin("sm_89"), "wrong.c": binaries.fatbin("sm_70"), "op.cu": ""}
    publish(machine, setup=told + setup, more=more | {"fast.c": MODULE.format(1)})
    manifest = "pip: [op]\ntarget: {gpu: RTX 4090}"
    if obeys_nvcc:
        assert statuses(machine.apply(manifest))["compiled kernels"] == "passed"
    else:
        assert "none runs on" in machine.fails(5, manifest)


def serve_prebuilt(lab, path, file, data):
    site = lab.root / "vendor"
    lab.variables["TFPROV_VENDOR_BASE"] = str(site)
    (site / path).parent.mkdir(parents=True, exist_ok=True)
    (site / path).with_name(file).write_bytes(data)
    if path.endswith(".html"):
        (site / path).write_text(f'<a href="{file.replace("+", "%2B")}">{file}</a>')


PYTHON_TAG = "cp" + packages.PYTHON.replace(".", "")
WHEEL_TAG = f"{PYTHON_TAG}-{PYTHON_TAG}-linux_x86_64"


@pytest.mark.parametrize(
    ("name", "local", "path"),
    [
        ("torch_scatter", "pt28cu128", "pyg/torch-2.8.0+cu128.html"),
        ("mmcv", "", "openmmlab/mmcv/dist/cu128/torch2.8.0/index.html"),
        (
            "flash_attn",
            "cu12torch2.8cxx11abiTRUE",
            "github/Dao-AILab/flash-attention/releases/download/v1.0/wheel",
        ),
    ],
)
def test_a_makers_wheel_that_fits_exactly_comes_first(lab, name, local, path):
    publish(lab, name, **CUDA_SOURCE)
    file, data = packages.wheel(name, f"1.0+{local}".strip("+"), tag=WHEEL_TAG)
    serve_prebuilt(lab, path, file, data)
    manifest = f"pip: [{name}]\ntarget: {{gpu: RTX 4090}}\n"
    assert builds(apply(lab, TORCH + manifest)) == {}
    assert file in (lab.folder / "stack.lock").read_text()
    shutil.rmtree(lab.home)
    assert builds(lab.json("apply", "stack.yaml", "--locked", "--no-verify")) == {}
    assert builds(apply(lab, "stack: {pytorch: 2.16}\n" + manifest))
    assert builds(apply(lab, TORCH + manifest + f"build: {{{name}: {{env: {{LEVEL: 1}}}}}}"))


def test_a_makers_wheel_that_does_not_import_gives_way_to_a_build(lab):
    publish(lab, "torch_scatter", **CUDA_SOURCE)
    broken = {"torch_scatter.py": "raise OSError('version GLIBC_2.99 not found')"}
    wheel = packages.wheel("torch_scatter", "1.0+pt28cpu", tag=WHEEL_TAG, files=broken)
    serve_prebuilt(lab, "pyg/torch-2.8.0+cpu.html", *wheel)
    catalog = "catalog: 1\ncomponents: {pytorch: {providers: [{from: pip, package: other}]}}"
    lab.variables["TFPROV_CATALOG"] = str(lab.write(catalog, "catalog/site.yaml").parent)
    report = lab.apply("pip: [torch-scatter, torch==2.8.0]\ntarget: {gpu: none}")
    assert "torch-scatter" in builds(report) and "GLIBC_2.99" in report["lessons"][0]["reason"]
