"""What is likely to work is preferred, and no preference refuses a stack."""

import pytest

from tests.program import versions

LINUX = "manylinux2014_x86_64"


@pytest.fixture
def aged(lab):
    """`app` 1 was current through 2021 and up to the first day of 2022."""
    lab.with_python("3.8.0")
    for version, year in {"1": 2021, "2": 2022, "3": 2025}.items():
        lab.wheel("app", version, ["hub", "certifi"], year=year)
    for version, year in {"1": 2020, "2": 2022, "3": 2023, "4": 2025}.items():
        lab.wheel("hub", version, ["core"], year=year)
        lab.wheel("core", version, year=year)
        lab.wheel("certifi", version, year=year)
    return lab


def picked(lab, manifest, *options):
    found = lab.solve(manifest, *options)
    return " ".join(found[name] for name in ("app", "hub", "core", "certifi"))


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        ("pip: [app==1]", "1 2 2 4"),
        ("pip: [hub, core, app==1]", "1 2 2 4"),
        ("pip: [app]", "3 4 4 4"),
        ("pip: [app==1]\nprefer: newest", "1 4 4 4"),
        ("pip: [app==1, hub>2]", "1 3 3 4"),
        ("pip: [app==1, core==4]", "1 2 4 4"),
    ],
)
def test_a_superseded_release_gets_the_dependencies_of_its_time(aged, manifest, expected):
    assert picked(aged, manifest) == expected


def test_plan_and_why_say_so(aged):
    [note] = aged.json("plan", aged.write("pip: [app==1]"))["notes"]
    assert note == "2 dependencies are from the time of app 1; `prefer: newest` takes today's"
    assert "2 is from the time of app 1, up to 2022-01-01" in aged.tfprov("why", "core").stdout


def test_a_lock_keeps_its_pins_and_an_update_by_name_takes_the_newest(aged):
    aged.tfprov("lock", aged.write("pip: [app==1]\nprefer: newest"))
    assert picked(aged, "pip: [app==1]") == "1 4 4 4"
    aged.tfprov("lock", "--update")
    assert picked(aged, "pip: [app==1]") == "1 2 2 4"
    assert versions(aged.json("lock", "stack.yaml", "--update", "core"))["core"] == "4"


def test_an_old_helper_does_not_age_what_a_new_package_needs_too(aged):
    aged.wheel("new", "1", ["app==1", "core"], year=2025)
    assert picked(aged, "pip: [new]") == "1 2 4 4"


def test_nothing_is_older_than_the_python_that_is_asked_for(aged):
    aged.conda("python", "3.11.0")
    assert picked(aged, "stack: {python: 3.11}\npip: [app==1]") == "1 3 3 4"
    assert aged.solve("pip: [app==1]")["python"] == "3.8.0"
    assert aged.solve("pip: [app]")["python"] == "3.11.0"


def test_a_dependency_is_not_built_or_sunk_for_the_sake_of_its_age(lab):
    lab.with_python("3.8.0")
    lab.wheel("app", "1", ["fast"], year=2021)
    lab.wheel("app", "2", year=2022)
    lab.wheel("fast", "1", year=2016)
    lab.wheel("fast", "2", tag=f"cp37-cp37m-{LINUX}", year=2021)
    lab.wheel("fast", "3", tag=f"cp38-cp38-{LINUX}", year=2023)
    lab.wheel("fast", "4", tag=f"cp38-cp38-{LINUX}", year=2025)
    assert lab.solve("pip: [app==1]")["fast"] == "3"


def test_an_open_python_is_one_with_wheels_for_everything(any_lab):
    any_lab.with_python("3.10.0", "3.11.0", "3.12.0", "3.13.0")
    any_lab.wheel("app", "1", ["fast"])
    any_lab.sdist("fast", "1", declared=[])
    for python in ("cp310", "cp311"):
        any_lab.wheel("fast", "1", tag=f"{python}-{python}-{LINUX}")
    assert any_lab.solve("pip: [app]")["python"] == "3.11.0"
    assert any_lab.solve("pip: [app]\nprefer: newest")["python"] == "3.11.0"
    assert any_lab.solve("stack: {python: 3.13}\npip: [app]")["python"] == "3.13.0"


def test_a_pin_beats_a_rule_that_is_only_a_preference(lab):
    lab.with_python("3.7.12").wheel("tensorflow", "1.14.0", ["numpy", "protobuf"])
    for name, version in [("numpy", "1.16.6"), ("numpy", "1.18.5"), ("protobuf", "3.20")]:
        lab.wheel(name, version)
    lab.wheel("protobuf", "4.21")
    assert lab.solve("stack: {tensorflow: 1.14}")["numpy"] == "1.16.6"
    report = lab.json("plan", lab.write("stack: {tensorflow: 1.14}\npip: [numpy==1.18.5]"))
    assert versions(report)["numpy"] == "1.18.5"
    assert "numpy 1.18.5 is taken, although tensorflow prefers numpy <1.17" in report["notes"][0]
    error = lab.fails(3, "stack: {tensorflow: 1.14}\npip: [protobuf==4.21]", command="plan")
    assert "change protobuf (stack.yaml:2) to 3.20" in error
    assert "ignore_rules: [tensorflow-protobuf]" in error


@pytest.mark.parametrize(
    ("named", "needed", "kept"),
    [
        ("opencv-python==4.1", "opencv-python-headless>=4", "opencv-python"),
        ("opencv-python-headless==4.1", "opencv-python", "opencv-python-headless"),
        ("opencv-python==4.1", "opencv-contrib-python", "opencv-contrib-python"),
    ],
)
def test_one_flavour_of_opencv_provides_the_others(lab, named, needed, kept):
    lab.with_python().wheel("app", "1", [needed])
    for flavour in ("python", "python-headless", "contrib-python"):
        for version in ("4.1", "4.6"):
            lab.wheel(f"opencv-{flavour}", version, files={"cv2.py": f"by = '{flavour}'"})
    found = versions(lab.apply(f"pip: [{named}, app]"))
    assert {name: found[name] for name in found if "opencv" in name} == {kept: "4.1"}


@pytest.mark.parametrize("last_resort", ["pre-release", "source"])
def test_a_library_does_not_sink_to_a_last_resort_for_anothers_newest_release(lab, last_resort):
    lab.with_python()
    lab.wheel("app", "1", ["array", "jit"])
    lab.wheel("array", "1")
    lab.wheel("array", "2")
    lab.wheel("jit", "2", ["array<2"], tag=f"py3-none-{LINUX}")
    if last_resort == "source":
        lab.sdist("jit", "1")
    else:
        lab.wheel("jit", "1b1")
    found = lab.solve("pip: [app]")
    assert (found["jit"], found["array"]) == ("2", "1")
