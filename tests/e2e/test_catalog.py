"""What the catalog chooses, refuses and says. F1 and the like are failures that users reported."""

import json
import re
import subprocess
import sys

import pytest

from tests import packages, vendor
from tests.program import REPOSITORY, statuses, versions

LINUX = "manylinux1_x86_64"
GTX_1070 = ("--gpu", "GTX 1070")


def tensorflow(lab, version, python, requires=("numpy",), platform=LINUX, projects=None):
    abi = f"cp{python}-cp{python}" + ("m" if python in ("35", "36", "37") else "")
    for project in projects or ("tensorflow", "tensorflow-gpu"):
        lab.wheel(project, version, requires, tag=f"{abi}-{platform}")


@pytest.fixture
def old(lab):
    lab.with_python("3.5.5", "3.6.15", "3.7.12", "3.8.20", "3.12.1").wheel("numpy", "1.16.6")
    for version, python in {"1.3.0": "36", "1.7.1": "35", "1.14.0": "37", "1.15.5": "37"}.items():
        tensorflow(lab, version, python)
    lab.conda("cudatoolkit", "10.0.130")
    lab.conda("cudnn", "7.6.5", depends=["cudatoolkit 10.0.*"])
    return lab


def plan(lab, manifest, *options):
    return lab.json("plan", lab.write(manifest), *options)


def test_f1_tensorflow_1_3_gets_its_cuda_and_says_why(old):
    report = plan(old, "stack: {tensorflow: 1.3}", *GTX_1070)
    assert report["stack"] == {
        "tensorflow": "1.3.0",
        "cuda": "8.0.61",
        "cudnn": "6.0",
        "python": "3.6.15",
    }
    assert report["choices"]["cudnn"].startswith(
        "tensorflow-gpu needs cudnn 6 (its wheels were built"
    )
    assert report["choices"]["python"] == "tensorflow-gpu needs python 3.6"
    assert report["warnings"] == []
    assert "  cuda 8.0.61    tensorflow-gpu needs cuda 8.0" in old.tfprov("plan", *GTX_1070).stdout


@pytest.mark.parametrize(
    ("stack", "options", "cause", "fix"),
    [
        ("tensorflow: 1.3, cudnn: 5.1", GTX_1070, "needs cudnn 6", "cudnn (stack.yaml:1) to 6"),
        (
            "tensorflow: 1.3, cudnn: 5.1",
            GTX_1070,
            "asks for cudnn 5.1",
            "tensorflow (stack.yaml:1) to 1.2\n",
        ),
        ("tensorflow: 1.7, cuda: 9.1", GTX_1070, "needs cuda 9.0", "cuda (stack.yaml:1) to 9.0"),
        (
            "tensorflow: 1.3",
            ("--gpu", "H100"),
            "H100 has capability 9.0",
            "stack: {tensorflow: 2.16}",
        ),
        ("tensorflow: 1.3", ("--gpu", "GTX 560"), "GTX 560 has 2.1", "target: {gpu: none}"),
        ("tensorflow: 2.17", ("--gpu", "GTX 980"), "GTX 980 has 5.2", "stack: {tensorflow: 2.16}"),
        ("cuda: 10", ("--gpu", "RTX 3090"), "capability 8.6", "stack: {cuda: 11.0}"),
        ("cuda: 11.2", ("--driver", "450.51.06"), "450.80.02 or later", "update the driver"),
        ("pytorch: 2.9", ("--gpu", "T4", "--driver", "470"), "driver 525", "stack: {pytorch: 2.7}"),
        ("pytorch: 2.5, cuda: 12.6", (), "built for cuda 12.4", "pytorch (stack.yaml:1) to 2.6"),
        ("jax: 0.6", ("--gpu", "T4", "--platform", "win-64"), "WSL2", "target: {gpu: none}"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(old, stack, options, cause, fix):
    said, _, remedy = old.fails(3, f"stack: {{{stack}}}", *options, command="plan").partition(
        "remedy:"
    )
    assert cause in said
    assert fix in remedy
    assert old.server.requests() == []


def test_a_conflict_that_only_the_solver_finds_ends_with_lines_to_paste(old):
    error = old.fails(3, "pip: [tensorflow-gpu==1.15.5]", "--gpu", "RTX 3090")
    assert "[cuda-10-gpu]" in error and "target: {gpu: none}" in error


def test_f3_the_rule_for_cudnns_minor_version_differs_by_era(old):
    assert plan(old, "stack: {tensorflow: 1.7}", *GTX_1070)["stack"]["cudnn"] == "7.0.5"
    assert "needs cudnn 7.0" in old.fails(3, "stack: {tensorflow: 1.7, cudnn: 7.3}")
    old.conda("jax", "0.7.2", depends=["python", "jaxlib"])
    old.conda("jaxlib", "0.7.2", depends=["python", "cudnn >=9.10"])
    old.conda("cudnn", "9.10.1", build_number=1)
    old.conda("cudnn", "9.13.1", track_features="ranked-last")
    assert plan(old, "stack: {jax: {from: conda}}", "--gpu", "A100")["stack"]["cudnn"] == "9.13.1"


def torch_site(lab, *wheels):
    site = vendor.Site(lab)
    for project, version in wheels:
        file, data = packages.wheel(project, version, ["torch"] * (project != "torch"))
        folder = f"pytorch/{version.partition('+')[2]}/{project}"
        site.put(f"{folder}/{file}", data)
        site.put(f"{folder}/index.html", f'<a href="{file.replace("+", "%2B")}">a</a>')
    return site


def test_f4_the_build_with_kernels_for_the_card_is_chosen(lab):
    lab.with_python("3.12.1")
    for label in ("cu126", "cu130"):
        lab.wheel("torch", f"2.9.0+{label}")
    report = plan(lab, "stack: {pytorch: 2.9}", "--gpu", "sm_61", "--driver", "580.65.06")
    assert report["stack"]["pytorch"] == "2.9.0+cu126"
    assert "and sm_61 has" in report["choices"]["pytorch"]
    assert plan(lab, "stack: {pytorch: 2.9}", "--gpu", "H100")["stack"]["pytorch"] == "2.9.0+cu130"


def test_pytorchs_own_index_is_asked_only_when_the_ordinary_build_will_not_do(lab):
    lab.with_python()
    for version in ("2.7.1", "2.8.0"):
        lab.wheel("torch", version)
    lab.wheel("torchvision", "0.24.0", ["torch"])
    torch_site(
        lab, ("torch", "2.8.0+cu126"), ("torchvision", "0.23.0+cu126"), ("torch", "2.8.0+cpu")
    )
    manifest = 'stack: {pytorch: "<=2.8"}\npip: [torchvision]\n'
    solution = versions(lab.apply(manifest, *GTX_1070, "--no-verify"))
    assert (solution["torch"], solution["torchvision"]) == ("2.8.0+cu126", "0.23.0+cu126")
    assert lab.python("import torch; print(torch.__version__)") == "2.8.0+cu126"
    assert lab.solve("pip: [torch==2.8.0+cpu]")["torch"] == "2.8.0+cpu"

    (lab.folder / "stack.lock").unlink()
    lab.variables["TFPROV_VENDOR_BASE"] = "http://127.0.0.1:9"
    assert lab.solve(manifest, "--gpu", "H100")["torch"] == "2.8.0"
    assert "sites: {pytorch: URL}" in lab.fails(4, manifest, *GTX_1070)
    assert lab.solve(manifest + "sources: {sites: {pytorch: none}}", *GTX_1070)["torch"] == "2.7.1"


def test_cuda_picks_among_builds_that_have_it_inside(lab):
    lab.with_python("3.8.20").wheel("torch", "1.7.1")
    lab.conda("cudatoolkit", "11.0.3")
    torch_site(lab, ("torch", "1.7.1+cu110"))
    report = plan(lab, "stack: {pytorch: 1.7, cuda: 11.0}")
    assert report["stack"] == {
        "pytorch": "1.7.1+cu110",
        "cuda": "11.0",
        "cudnn": "8.0",
        "python": "3.8.20",
    }
    assert "cudatoolkit" not in versions(report)


def test_jax_gets_the_newest_cuda_and_cudnn_that_the_card_runs(lab):
    lab.with_python("3.12.1").wheel("jaxlib", "0.8.2")
    lab.wheel(
        "jax", "0.8.2", ["jaxlib"] + [f"jax-cuda{n}-plugin; extra == 'cuda{n}'" for n in (12, 13)]
    )
    for major in (12, 13):
        lab.wheel(f"jax-cuda{major}-plugin", "0.8.2", [f"nvidia-cudnn-cu{major}"])
        lab.wheel(f"nvidia-cudnn-cu{major}", "9.13.0")
    lab.wheel("nvidia-cudnn-cu12", "9.10.2")
    assert "nvidia-cudnn-cu13" in lab.solve("stack: {jax: 0.8}", "--gpu", "H100")
    assert (
        lab.solve("stack: {jax: 0.8}", "--gpu", "H100", "--driver", "535")["nvidia-cudnn-cu12"]
        == "9.13.0"
    )
    assert lab.solve("stack: {jax: 0.8}", *GTX_1070)["nvidia-cudnn-cu12"] == "9.10.2"
    assert set(lab.solve("stack: {jax: 0.8}")) == {"jax", "jaxlib", "python", "pip"}


def test_early_jax_takes_its_cuda_build_from_its_own_page(lab):
    lab.with_python("3.10.9").wheel("jaxlib", "0.4.18")
    lab.wheel("jax", "0.4.13", ["jaxlib==0.4.13+cuda12.cudnn89; extra == 'cuda12_pip'"])
    file, data = packages.wheel("jaxlib", "0.4.13+cuda12.cudnn89")
    site = vendor.Site(lab)
    site.put(f"jax/cuda12/{file}", data)
    site.put("jax/jax_cuda_releases.html", f'<a href="cuda12/{file}">a</a>')
    assert lab.solve("stack: {jax: 0.4.13}", "--gpu", "A100")["jaxlib"] == "0.4.13+cuda12.cudnn89"


def test_f5_old_cuda_on_ampere_is_refused_and_each_line_offered_plans(old):
    tensorflow(old, "2.4.4", "38")
    old.conda("cudatoolkit", "11.0.3")
    old.conda("cudnn", "8.0.5", depends=["cudatoolkit 11.0.*"])
    old.wheel("nvidia-cuda-nvcc-cu11", "11.8.89")
    old.wheel("nvidia-tensorflow", "99")  # A placeholder, which must not take the name over.
    file, data = packages.wheel("nvidia-tensorflow", "1.15.5+nv22.12", tag="cp38-cp38-linux_x86_64")
    site = vendor.Site(old)
    site.put(f"nvidia/redist/nvidia-tensorflow/{file}", data)
    site.put("nvidia/redist/nvidia-tensorflow/index.html", f'<a href="{file}">a</a>')

    base = {"stack": "stack: {tensorflow: 1.15}", "target": "target: {gpu: RTX 3090}"}
    lines = re.findall(
        r"\n {10}(\w+: .*)", old.fails(3, "\n".join(base.values())).split("remedy")[1]
    )
    reports = [plan(old, "\n".join((base | {line.split(":")[0]: line}).values())) for line in lines]
    assert [(r["stack"]["tensorflow"], r["builds"]) for r in reports] == [
        ("1.15.5+nv22.12", "GPU"),
        ("2.4.4", "GPU"),
        ("2.4.4", "GPU"),
        ("1.15.5", "CPU"),
        ("1.15.5", "GPU"),
    ]
    assert "compat.v1" in lines[1]
    assert "ignored, as the manifest says: cuda 10.0.130" in reports[-1]["warnings"][0]
    assert "did you mean `cuda-10-gpu`" in old.fails(
        2, "stack: {cuda: 10}\nignore_rules: [cuda10-gpu]"
    )


def test_f6_ptx_alone_is_a_warning_and_sizes_the_cache(old):
    report = plan(old, "stack: {tensorflow: 1.14}\nignore_rules: cuda-10-gpu", "--gpu", "RTX 3090")
    assert "the driver must compile them" in report["warnings"][-1]
    assert "set CUDA_CACHE_MAXSIZE=4294967296" in [step.get("detail") for step in report["steps"]]
    assert "CUDA_CACHE" not in str(plan(old, "stack: {tensorflow: 1.14}", "--gpu", "V100"))


def test_a_release_with_a_warning_makes_way_for_its_sibling(old):
    for version in ("1.12.0", "1.12.3"):
        tensorflow(old, version, "36")
    assert plan(old, "stack: {tensorflow: 1.12}", *GTX_1070)["stack"]["tensorflow"] == "1.12.0"
    assert plan(old, "stack: {tensorflow: 1.12}", "--gpu", "K80")["stack"]["tensorflow"] == "1.12.3"


def test_f8_tensorflow_on_blackwell_is_flagged_and_still_checked(old):
    tensorflow(old, "2.20.0", "312")
    report = plan(old, "stack: {tensorflow: 2.20}", "--gpu", "sm_120")
    assert (
        "known bad" in report["warnings"][0] and "CUDA_ERROR_INVALID_PTX" in report["warnings"][0]
    )
    assert ("verify", "cuda tensorflow") in [
        (step["kind"], step["name"]) for step in report["steps"]
    ]


def test_f10_the_wheels_cuda_is_on_the_path_in_an_empty_shell(lab):
    lab.with_python().wheel("tensorflow", "2.16.1", ["nvidia-cudnn-cu12; extra == 'and-cuda'"])
    lab.wheel("nvidia-cudnn-cu12", "8.9.7", files={"nvidia/cudnn/lib/libcudnn.so.8": ""})
    lab.apply("stack: {tensorflow: 2.16}", "--gpu", "A100", "--no-verify")
    del lab.variables["LD_LIBRARY_PATH"]
    assert (
        lab.run("printenv", "LD_LIBRARY_PATH") == f"{lab.prefix()}/{packages.SITE}/nvidia/cudnn/lib"
    )


@pytest.mark.parametrize("shell", ["bash", "fish"])
def test_f11_xla_gets_ptxas_and_libdevice_and_keeps_its_flags(lab, shell):
    lab.with_python().wheel("tensorflow", "2.11.1")
    lab.conda("cudatoolkit", "11.2.2")
    lab.conda("cudnn", "8.1.0")
    files = {"nvidia/cuda_nvcc/bin/ptxas": packages.script("echo ptxas")}
    lab.wheel("nvidia-cuda-nvcc-cu11", "11.8.89", files=files)
    lab.apply("stack: {tensorflow: 2.11}", "--gpu", "T4", "--no-verify")
    lab.variables["XLA_FLAGS"] = "--a --b"
    code = lab.tfprov("env", "--shell", shell).stdout + "ptxas; printenv XLA_FLAGS"
    root = f"{lab.prefix()}/{packages.SITE}/nvidia/cuda_nvcc"
    assert (
        lab.tfprov("-c", code, program=shell).stdout
        == f"ptxas\n--a --b --xla_gpu_cuda_data_dir={root}\n"
    )


@pytest.mark.parametrize("section", ["pip", "conda"])
@pytest.mark.parametrize(
    ("release", "library", "fits", "too_new"),
    [
        pytest.param("2.4.4", "numpy", "1.19.5", "1.20.0", id="f12"),
        pytest.param("1.15.5", "h5py", "2.10.0", "3.1.0", id="f13"),
        pytest.param("1.3.0", "keras", "2.1.3", "2.1.5", id="f14"),
    ],
)
def test_a_library_is_held_to_the_frameworks_time(lab, section, release, library, fits, too_new):
    lab.with_python("3.7.12").wheel("tensorflow", release)
    for version in (fits, too_new):
        lab.wheel(library, version)
        lab.conda(library, version, depends=["python"])
    report = plan(lab, f"stack: {{tensorflow: {release}}}\n{section}: [{library}]")
    assert versions(report)[library] == fits
    assert report["choices"][library].startswith(f"tensorflow prefers {library} <")


def windows(lab, *pythons):
    for version in pythons:
        lab.conda("python", version, subdir="win-64", depends=["vs2015_runtime", "__win"])
    lab.conda("vs2015_runtime", "14.0", subdir="win-64")
    lab.wheel("pip")


def test_f17_windows_gets_the_last_tensorflow_for_its_gpu(lab):
    windows(lab, "3.10.9")
    requires = ["colorama; os_name == 'nt'", "absent; sys_platform == 'linux'"]
    for version in ("2.10.1", "2.12.0"):
        tensorflow(lab, version, "310", requires, "win_amd64", ["tensorflow"])
    lab.wheel("colorama")
    target = "\ntarget: {platform: win-64, gpu: RTX 3060}"
    report = plan(lab, 'stack: {tensorflow: "*"}' + target)
    assert report["stack"] == {
        "tensorflow": "2.10.1",
        "python": "3.10.9",
        "cuda": "11.2.2",
        "cudnn": "8.1.0.77",
    }
    assert "colorama" in versions(report)
    assert lab.json("lock")["target"] == "win-64/gpu/sm_86"
    assert "use `plan` or `lock` here" in lab.tfprov("apply", status=2).stderr
    assert "WSL2" in lab.fails(3, "stack: {tensorflow: 2.12}" + target, command="plan")
    assert "WSL2" in lab.fails(3, "pip: [tensorflow==2.12.0]" + target, command="plan")
    lab.sdist("tensorflow-gpu", "2.12.0")
    assert "a stub" in lab.fails(3, "pip: [tensorflow-gpu]" + target, command="plan")


def test_pytorch_for_windows_is_a_gpu_build_only_from_its_own_index(lab):
    windows(lab, "3.12.1")
    lab.wheel("torch", "2.5.1")
    torch_site(lab, ("torch", "2.5.1+cu124"))
    assert lab.solve("stack: {pytorch: 2.5}", "--platform", "win-64")["torch"] == "2.5.1"
    report = plan(lab, "stack: {pytorch: 2.5}", "--platform", "win-64", "--gpu", "T4")
    assert (report["stack"]["pytorch"], report["stack"]["cuda"]) == ("2.5.1+cu124", "12.4")


def test_f18_a_declared_gpu_gets_gpu_builds_where_there_is_none(lab):
    lab.with_python().conda("pytorch", "2.5.1", build="cpu", build_number=1, files={})
    lab.conda("pytorch", "2.5.1", build="cuda", build_number=2, depends=["__cuda"], files={})
    manifest = "stack: {pytorch: {from: conda}}\ntarget: {gpu: sm_90}\n"
    report = lab.apply(manifest, "--no-verify")
    assert [p["file"] for p in report["packages"]] == ["pytorch-2.5.1-cuda.conda"]
    checks = {s["name"]: s.get("detail") for s in lab.json("plan")["steps"]}
    assert checks["cuda pytorch"] == "cannot run: this machine has no GPU"
    assert statuses(lab.json("status")) == {}


def test_f28_backports_are_dropped_by_a_visible_repair(lab):
    lab.with_python("3.6.15").wheel("tensorflow", "1.4.1", ["enum34 (>=1.1.6)", "tensorboard"])
    lab.wheel("tensorboard", "1.5.0", ["futures (>=3.1.1)"])
    lab.wheel("enum34", "1.1.10")
    report = plan(lab, "stack: {tensorflow: 1.4}")
    assert not {"enum34", "futures"} & set(versions(report))
    assert [note.split(" only")[0] for note in report["notes"]] == [
        "the metadata of tensorboard 1.5.0 is repaired: it needs futures",
        "the metadata of tensorflow 1.4.1 is repaired: it needs enum34",
    ]
    assert "enum34" in lab.solve("stack: {tensorflow: 1.4}\nignore_rules: [enum34]")


def test_a_project_can_be_bound_to_an_index(lab):
    lab.with_python("3.12.1").wheel("private", "9.0")
    file, data = packages.wheel("private", "1.0")
    vendor.write_tree(
        lab.folder,
        {f"own/private/{file}": data, "own/private/index.html": f'<a href="{file}">a</a>'},
    )
    assert lab.solve("pip: [private]\nsources: {projects: {Private: ./own}}")["private"] == "1.0"


def test_why_leads_back_to_the_manifest(old):
    old.wheel("numpy", "1.21.0")
    old.write("stack: {tensorflow: 1.3}\ntarget: {gpu: GTX 1070}")
    assert old.tfprov("why", "NumPy").stdout.splitlines() == [
        "numpy 1.16.6",
        "  tensorflow-gpu needs numpy",
        "  tensorflow-gpu prefers numpy <1.17 (later NumPy prints warnings at every import "
        "[tensorflow-numpy-1.17])",
        "  tensorflow-gpu prefers numpy <1.20 (with later NumPy, recurrent layers fail on "
        "symbolic tensors [tensorflow-numpy-1.20])",
        "tensorflow-gpu 1.3.0",
        "  tensorflow comes as this package",
        "tensorflow 1.3.0",
        "  the manifest asks for tensorflow 1.3",
    ]
    assert "did you mean `numpy`" in old.tfprov("why", "stack.yaml", "nunpy", status=2).stderr
    old.apply("conda: [cudnn]", "--no-verify")
    requests = old.server.requests()
    [own, asker] = old.json("why", "project", "cudatoolkit")["chain"]
    assert (own["reasons"], asker["name"]) == (["cudnn needs cudatoolkit 10.0.*"], "cudnn")
    assert old.server.requests() == requests


def test_search_tells_what_fits(lab):
    assert re.search(r"tensorflow +1\.3 to 2\.\d+", lab.tfprov("search", "gtx1070").stdout)
    [found] = lab.json("search", "pytorch", *GTX_1070)["components"]
    fits = {(b["release"], b["cuda"]): b["fits"] for b in found["builds"]}
    assert (fits["2.8", "12.6"], fits["2.8", "12.8"]) == ("yes", "no")
    assert "Stand-in GPU" in lab.with_standin_driver(gpus=1).tfprov("search", "cuda").stdout
    assert "did you mean `pytorch`" in lab.tfprov("search", "pytorh", status=2).stderr


def test_the_compatibility_page_is_current():
    made = subprocess.check_output(
        [sys.executable, "-m", "tests.compatibility"], cwd=REPOSITORY, text=True
    )
    assert (REPOSITORY / "docs/compatibility.md").read_text() == made


@pytest.mark.parametrize(
    "example", sorted(str(p.relative_to(REPOSITORY)) for p in REPOSITORY.glob("examples/**/*.yaml"))
)
def test_every_example_is_planned(lab, example):
    lab.with_python("3.5.4", "3.6.15", "3.7.12", "3.12.1")
    windows(lab, "3.5.3", "3.6.15")
    for version in ("1.2.1", "1.3.0", "1.7.1", "1.15.5"):
        lab.wheel("tensorflow-gpu", version)
    for version in ("1.3.0", "2.20.0"):
        lab.wheel("tensorflow", version)
    for name in ("keras", "notebook", "ipykernel", "spyder", "torch", "jax", "jaxlib", "patsy"):
        lab.wheel(name)
    lab.wheel("tflearn", "0.3.2")
    lab.wheel("scipy", "0.19.1")
    for name in ("numpy", "scipy", "pandas", "notebook"):
        lab.conda(name, depends=["python"])
    for name, version, tag in [
        ("scipy", "0.19.1", "win_amd64"),
        ("tensorflow-gpu", "0.12.0rc0", "win_amd64"),
        ("tensorflow-gpu", "0.12.0rc0", "linux_x86_64"),
    ]:
        file, data = packages.wheel(name, version, tag=f"cp35-cp35m-{tag}")
        lab.write(data, f"downloads/{file}")
    if (setup := (REPOSITORY / example).with_name("setup.py")).exists():
        lab.write(setup.read_bytes(), "setup.py")
        lab.wheel("torch", "2.8.0")
        lab.wheel("setuptools", "80.0")
        lab.wheel("wheel")
    text = (REPOSITORY / example).read_text()
    report = plan(lab, text)
    assert report["target"].startswith("win-64" if "windows" in example else "linux-64")
    for name, version in re.findall(
        r"^  (tensorflow|cuda|cudnn): (?:{version: )?([\d.]+)", text, re.MULTILINE
    ):
        assert report["stack"][name].startswith(version)


def test_a_rule_with_several_conditions_is_applied_before_any_index_is_read(lab):
    lab.variables["TFPROV_CATALOG"] = str(lab.folder / "catalog")
    rule = "{when: {pytorch: 2.5, python: 3.9}, gpu: '<8', reason: it hangs there}"
    lab.write(f"catalog: 1\nrules: {{both: {rule}}}", "catalog/site.yaml")
    error = lab.fails(3, "stack: {pytorch: 2.5, python: 3.9}", "--gpu", "A100", command="plan")
    assert "it hangs there, and A100 has capability 8.0 [both]" in error
    assert lab.server.requests() == []
    lab.with_python("3.9.1", "3.10.1").wheel("torch", "2.5.1")
    assert lab.solve("stack: {pytorch: 2.5, python: 3}", "--gpu", "A100")["python"] == "3.10.1"


def test_a_check_needs_a_gpu_if_the_catalog_says_so(lab):
    lab.variables["TFPROV_CATALOG"] = str(lab.folder / "catalog")
    checks = {"burn": ", gpu: true", "cuda files": ", gpu: false", "cuda of 0.2": ""}
    lines = [f"  {name}: {{when: a, run: ['true']{gpu}}}" for name, gpu in checks.items()]
    lab.write("\n".join(["catalog: 1", "checks:", *lines]), "catalog/site.yaml")
    lab.conda("a")
    assert statuses(lab.apply("conda: [a]")) == {
        "burn": "skipped",
        "cuda files": "passed",
        "cuda of 0.2": "skipped",
    }


@pytest.mark.parametrize("is_from_0_2", [False, True])
def test_the_sbom_has_an_edge_for_a_need_and_none_for_a_limit(lab, is_from_0_2):
    lab.conda("a", depends=["b", "c"])
    lab.conda("b", constrains=["c <2"])
    lab.conda("c", "1.0")
    lab.conda("c", "2.0")
    lab.tfprov("lock", lab.write("conda: [a]"))
    lock = json.loads((lab.folder / "stack.lock").read_text())
    if is_from_0_2:
        for key in ("needed_by", "limited_by"):
            del lock["solutions"]["linux-64/cpu"][key]
        lab.write(json.dumps(lock), "stack.lock")
    bom = json.loads(lab.tfprov("export", "--format", "cyclonedx").stdout)
    names = {part["bom-ref"]: part["name"] for part in bom["components"]}
    graph = {
        names.get(node["ref"]): [names[ref] for ref in node["dependsOn"]]
        for node in bom["dependencies"]
    }
    assert graph == {None: ["a"], "a": ["b", "c"], "b": [], "c": []}
    assert [entry["name"] for entry in lab.json("why", "c")["chain"]] == ["c", "a", "b"]
