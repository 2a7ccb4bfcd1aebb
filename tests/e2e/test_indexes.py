"""Python indexes as the real ones behave. S1 and the like name the cases."""

import hashlib
import json

import pytest

from tests import packages, vendor
from tests.e2e.test_catalog import plan, torch_site
from tests.e2e.test_downloads import server
from tests.mirror.services import SERVICES
from tests.program import versions


def fetched(lab, ending):
    return [line for line in lab.server.requests() if line.endswith(ending)]


def folder_index(lab, name, *wheels, checksums=False):
    for project, version in wheels:
        file, data = packages.wheel(project, version)
        link = file.replace("+", "%2B") + f"#sha256={hashlib.sha256(data).hexdigest()}" * checksums
        lab.write(data, f"{name}/{project}/{file}")
        with (lab.folder / name / project / "index.html").open("a") as page:
            page.write(f'<a href="{link}">{file}</a>')
    return f"./{name}"


@pytest.mark.parametrize("style", SERVICES)
def test_a_stack_applies_through_each_service_with_only_pips_and_condas_settings(lab_in, style):
    lab = lab_in(style).with_python()
    lab.conda("a")
    lab.wheel("b", requires=["six"])
    for version in ("1.0", "2.0"):
        lab.wheel("six", version)
    assert versions(lab.apply("conda: [a]\npip: [b]"))["six"] == "2.0"
    assert lab.python("import six; print(six.__version__)") == "2.0"
    assert {line.split()[0] for line in lab.server.connections()} == {"HTTP/2.0"}
    [solution] = json.loads((lab.folder / "stack.lock").read_text())["solutions"].values()
    assert [len(package["sha256"]) for package in solution["packages"]] == [64] * 5
    assert "s3cret" not in (lab.folder / "stack.lock").read_text()
    sources = lab.json("doctor", status=None)["sources"]
    assert [source["state"][:7] for source in sources[:2]] == ["answers"] * 2


def test_pages_share_one_connection(lab_in):
    lab = lab_in("pypi").with_python("3.12.1")
    for number in range(40):
        lab.wheel(f"p{number}")
    lab.solve(json.dumps({"pip": [f"p{number}" for number in range(40)]}))
    assert len(lab.server.requests()) > 80 and len(lab.server.connections()) <= 6


@pytest.mark.parametrize("tag", ["py3-none-any", "cp312-cp312-manylinux1_x86_64"])
def test_s1_the_source_of_a_rejected_release_is_not_fetched(lab, tag):
    lab.with_python("3.12.1").wheel("base", "1")
    lab.wheel("base", "2")
    for number in range(1, 12):
        lab.wheel("top", str(number), ["base>=2"] * (number > 1), tag=tag)
        lab.sdist("top", str(number))
    report = plan(lab, "pip: [top, base==1]")
    assert versions(report)["top"] == "1"
    assert fetched(lab, ".tar.gz") == []
    assert "build" not in {step["kind"] for step in report["steps"]}


def test_s3_s4_pytorchs_index_as_an_extra_one_hides_nothing(lab_in):
    lab = lab_in("pytorch").with_python("3.12.1")
    for project, version in [("numpy", "1.0"), ("numpy", "2.0"), ("other", "1.0")]:
        lab.wheel(project, version)
    for version in ("2.8.0", "2.8.0+cpu", "2.9.0"):
        lab.wheel("torch", version, ["numpy"])
    # By the catalog's site, and then as a copy of it under any address.
    copy = f"sources: {{pypi: [{lab.server.url}/whl/cpu, {lab.server.url}/simple]}}"
    for sources in ("", copy):
        solution = lab.solve("pip: [torch, other]\n" + sources)
        assert [solution[name] for name in ("torch", "numpy", "other")] == [
            "2.8.0+cpu",
            "2.0",
            "1.0",
        ]


@pytest.mark.parametrize("has_builds", [False, True])
def test_s4_a_private_name_is_never_taken_from_a_later_index(lab, has_builds):
    lab.with_python("3.12.1").wheel("secret", "1.0", files={"secret.py": "an impostor"})
    lab.wheel("secret", "99")
    wheels = [("secret", "1.0"), *[("torch", "2.8.0+cpu")] * has_builds]
    sources = f"sources: {{pypi: [{folder_index(lab, 'own', *wheels, checksums=True)}, default]}}"
    assert lab.solve(f"pip: [secret]\n{sources}")["secret"] == "1.0"
    assert "the first place that has it" in lab.fails(3, f"pip: [secret>1]\n{sources}")
    assert has_builds or fetched(lab, "/secret/") == []


@pytest.mark.parametrize(
    ("status", "listed", "passes"),
    [(403, "", False), (401, "own", False), (403, "a", False), (403, "own", True)],
)
def test_s3_a_refusal_is_absence_only_if_the_index_says_so(lab, status, listed, passes):
    def answer(request):
        if request.path != "/" or not listed:
            return request.send_error(status)
        request.send_response(200)
        request.end_headers()
        request.wfile.write(f'<a href="{listed}/">{listed}</a>'.encode())

    lab.with_python("3.12.1").wheel("a")
    with server(answer) as url:
        lab.tfprov(
            "plan",
            lab.write(f"pip: [a]\nsources: {{pypi: [{url}, default]}}"),
            status=0 if passes else 4,
        )


def test_s6_a_companion_with_no_cuda_goes_with_any_build(lab):
    lab.with_python("3.8.20").wheel("torch", "1.9.0")
    lab.wheel("torchaudio", "0.9.0", ["torch==1.9.0"])
    lab.wheel("torchvision", "0.10.0", ["torch==1.9.0"])
    torch_site(lab, ("torch", "1.9.0+cu111"))
    manifest = "pip: [torch==1.9.0+cu111, torchaudio==0.9.0]"
    assert lab.solve(manifest, "--gpu", "3090")["torchaudio"] == "0.9.0"
    assert "one CUDA" in lab.fails(3, "pip: [torch==1.9.0+cu111, torchvision]", "--gpu", "3090")


def test_s7_a_makers_build_is_as_old_as_its_release(lab_in):
    lab = lab_in("pytorch").with_python("3.8.20")
    for version, year in {
        "1.9.0": 2021,
        "1.9.0+cu111": 2021,
        "1.10.0": 2022,
        "1.10.0+cu111": 2022,
    }.items():
        lab.wheel("torch", version, year=year)
    manifest = "stack: {pytorch: '<=1.10', cuda: 11.1}\nas_of: 2021-07-01"
    assert lab.solve(manifest, "--gpu", "RTX 3090")["torch"] == "1.9.0+cu111"


def test_s8_old_jaxlib_comes_from_its_archive_or_from_conda(lab):
    lab.with_python().wheel("jaxlib", "0.4.18")
    site = vendor.Site(lab)
    for version, folder, page in [
        ("0.1.59", "jax", "jax_releases.html"),
        ("0.3.25", "jax-archive/jaxlib", "index.html"),
    ]:
        file, data = packages.wheel("jaxlib", version)
        site.put(f"{folder}/{file}", data)
        site.put(f"{folder}/{page}", f'<a href="{file}">a</a><a href="jaxlib-9-py3-none-any.whl">')
        lab.apply(f"pip: [jaxlib=={version}]")
        assert lab.python("import jaxlib; print(jaxlib.__version__)") == version
    (lab.folder / "stack.lock").unlink()
    assert lab.solve("pip: [jaxlib]")["jaxlib"] == "0.4.18"

    lab.variables["TFPROV_VENDOR_BASE"] = "http://127.0.0.1:9"
    lab.conda("jaxlib", "0.3.14", depends=["python"])
    assert lab.solve("pip: [jaxlib==0.3.14]")["jaxlib"] == "0.3.14"
    assert "has not answered" in lab.fails(3, "pip: [jaxlib==0.3.25]")


def test_s12_a_yanked_release_serves_any_exact_pin_and_nothing_else(lab):
    lab.with_python("3.12.1").wheel("low", "1.0")
    lab.pool.yanked.add(lab.wheel("low", "2.0").name)
    lab.wheel("exact", requires=["low==2.0"])
    lab.wheel("loose", requires=["low>=1"])
    assert lab.solve("pip: [loose]")["low"] == "1.0"
    result = lab.tfprov("lock", lab.write("pip: [loose, exact]"))
    assert "low-2.0-py3-none-any.whl has been yanked" in result.stderr
    (lab.folder / "stack.lock").unlink()
    assert "low 2.0 cannot be used: it was yanked" in lab.fails(3, "pip: [low>1]")


def test_s14_without_checksums_only_the_chosen_wheel_is_fetched_and_only_once(lab_in):
    lab = lab_in("jax").with_python("3.12.1")
    lab.wheel("base", "1")
    for number in range(1, 5):
        lab.wheel("top", str(number), ["base>=2"] * (number > 1))
    lab.write("pip: [top, base]")
    for _ in range(2):
        warnings = lab.tfprov("plan").stderr
        assert "top-1-py3-none-any.whl comes with no checksum" in warnings
    whole = [line for line in fetched(lab, ".whl") if line.startswith("200") and "/top" in line]
    assert whole == ["200 /nocuda/top-1-py3-none-any.whl"]

    lab.tfprov("lock")
    assert "top-1" not in lab.tfprov("lock", lab.write("pip: [top, base, pip]")).stderr


def test_s14_the_lock_has_the_wheel_that_a_stub_would_download(lab):
    lab.with_python().wheel("small")
    stub = {
        "PKG-INFO": packages.metadata("huge", "1.0", ["small"]),
        "pyproject.toml": "[build-system]\nrequires = ['wheel-stub']\n"
        "build-backend = 'wheel_stub.buildapi'\n"
        "[tool.wheel_stub]\nindex_url = 'https://pypi.nvidia.com/'\n",
    }
    lab.stock("huge-1.0.tar.gz", packages.tar({f"huge-1.0/{p}": c for p, c in stub.items()}))
    file, data = packages.wheel("huge", "1.0", ["small"])
    site = vendor.Site(lab)
    site.put(f"nvidia-wheels/huge/{file}", data)
    site.put("nvidia-wheels/huge/index.html", f'<a href="{file}">{file}</a>')
    assert "small" in versions(lab.apply("pip: [huge]"))
    assert file in (lab.folder / "stack.lock").read_text()
    assert lab.builds() == []


@pytest.fixture
def torches(lab):
    lab.with_python("3.12.1").wheel("nvidia-cublas-cu12")
    lab.wheel("torch", "2.8.0", ["nvidia-cublas-cu12"])
    lab.wheel("torchvision", "0.23.0", ["torch==2.8.0"])
    return lab


@pytest.mark.parametrize(
    "manifest", ["stack: {pytorch: 2.8}\npip: [torchvision]", "pip: [torchvision]"]
)
def test_a_cpu_target_gets_the_makers_build_else_condas_else_the_large_one(torches, manifest):
    def chosen(*options):
        report = plan(torches, manifest, *options)
        files = {p["name"]: p["file"] for p in report["packages"] if "torch" in p["name"]}
        return sorted(files.values()), "nvidia-cublas-cu12" in versions(report), report["notes"]

    large = ["torch-2.8.0-py3-none-any.whl", "torchvision-0.23.0-py3-none-any.whl"]
    files, has_cuda, notes = chosen("--gpu", "none")
    assert (files, has_cuda) == (large, True) and "torch 2.8.0 is the build for GPUs" in notes[0]

    # conda's PyTorch must not get a companion that was compiled against another.
    torches.conda("pytorch", "2.8.0", depends=["python"], build="cpu")
    assert chosen()[0] == large
    torches.conda("torchvision", "0.23.0", depends=["python", "pytorch 2.8.*"], build="cpu")
    from_conda = (["pytorch-2.8.0-cpu.conda", "torchvision-0.23.0-cpu.conda"], False, [])
    assert chosen() == from_conda
    torches.variables["TFPROV_VENDOR_BASE"] = "http://127.0.0.1:9"
    assert chosen() == from_conda

    torch_site(torches, ("torch", "2.8.0+cpu"), ("torchvision", "0.23.0+cpu"))
    assert chosen() == ([file.replace("-py3", "+cpu-py3") for file in large], False, [])
    assert chosen("--gpu", "H100") == (large, True, [])


def test_a_site_that_is_down_does_not_change_what_is_locked(torches):
    torch_site(torches, ("torch", "2.8.0+cpu"))
    torches.tfprov("lock", torches.write("pip: [torch]"))
    torches.variables["TFPROV_VENDOR_BASE"] = "http://127.0.0.1:9"
    assert "sites: {pytorch: URL}" in torches.fails(4, "pip: [torch, pip]", command="lock")
