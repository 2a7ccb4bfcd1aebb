"""A failed check teaches the solver, and the lock keeps the lesson."""

import json

import pytest

from tests.binaries import elf
from tests.program import versions

APP = "pip: [app]\n"


def stock_hub(lab):
    """`app` is the newest of its name, and came out before `hub` dropped what it uses."""
    lab.with_python()
    lab.wheel("app", "1.0", ["hub"], files={"app.py": "from hub import fetch"}, year=2024)
    lab.wheel("hub", "0.1", files={"hub.py": "fetch = 1"}, year=2023)
    lab.wheel("hub", "0.2", files={"hub.py": "fetch = 1"}, year=2024)
    for minor in range(3, 6):
        lab.wheel("hub", f"0.{minor}", year=2025)
    return lab


@pytest.fixture
def hub(lab):
    return stock_hub(lab)


def test_what_is_too_new_is_held_back_and_the_lesson_is_kept(hub):
    result = hub.tfprov("apply", hub.write(APP))
    assert (
        "Checking import app ... failed: ImportError: cannot import name 'fetch'" in result.stderr
    )
    assert "Trying hub 0.2, the newest when app 1.0 was current\n" in result.stderr
    assert (hub.folder / "stack.yaml").read_text() == APP
    assert str(hub.root) not in (hub.folder / "stack.lock").read_text()
    [lesson] = hub.json("plan")["lessons"]
    assert lesson["package"] == "hub"
    assert "cannot import name 'fetch' from 'hub'" in lesson["reason"]
    assert "note: hub is held to when app 1.0 was current" in hub.tfprov("plan").stdout
    assert "learned when `import app` failed" in hub.tfprov("why", "hub").stdout
    assert hub.json("apply")["steps"] == []
    assert versions(hub.json("lock", "--update"))["hub"] == "0.2"
    assert [g["generation"] for g in hub.json("history")["generations"]] == [1]


def test_a_lesson_goes_with_its_cause(hub):
    hub.apply(APP)
    hub.wheel("app", "2.0", ["hub"], year=2026)
    hub.tfprov("lock", "--update")
    report = hub.json("plan")
    assert (versions(report)["hub"], report["lessons"]) == ("0.5", [])


def test_without_dates_it_steps_back_by_releases(any_lab):
    assert versions(stock_hub(any_lab).apply(APP))["hub"] == "0.2"


def test_what_the_manifest_pins_is_not_moved(hub):
    hub.apply(APP)
    error = hub.fails(5, "pip:\n- app\n- hub==0.5\n")
    assert "cannot import name 'fetch'" in error
    assert "app (stack.yaml:2), or an earlier one of hub (stack.yaml:3)" in error
    assert hub.python("import hub; print(hub.fetch)") == "1"


def test_a_locked_apply_a_saved_plan_and_a_bundle_never_learn(hub):
    hub.tfprov("lock", hub.write(APP))
    lock = (hub.folder / "stack.lock").read_text()
    hub.tfprov("plan", "--out", "plan.json")
    hub.tfprov("pack", "-o", "app.bundle")
    for arguments in (["--locked"], ["plan.json"], ["app.bundle"]):
        assert "Trying" not in hub.tfprov("apply", *arguments, status=5).stderr
    assert (hub.folder / "stack.lock").read_text() == lock
    assert versions(hub.json("apply"))["hub"] == "0.2"


def test_a_stack_that_was_never_checked_is_mended_by_the_next_apply(hub):
    hub.apply(APP, "--no-verify")
    report = hub.json("apply")
    assert (report["generation"], versions(report)["hub"]) == (2, "0.2")


def test_if_nothing_helps_the_error_has_the_first_failure_and_the_trials(hub):
    hub.wheel("hub", "0.2", files={"hub.py": "raise ValueError('another failure')"}, year=2024)
    hub.wheel("hub", "0.1", year=2023)
    error = hub.fails(5, APP).partition("error: ")[2]
    assert "cannot import name 'fetch'" in error
    assert "it did not help to try hub 0.2" in error
    assert "choose another version of app (stack.yaml:1)" in error
    assert not (hub.folder / "stack.lock").exists()


def test_a_trial_that_cannot_be_installed_is_passed_over(hub):
    hub.wheel("hub", "0.2", files={"hub.py": "", "hub-0.2.data/no/x": ""}, year=2024)
    assert versions(hub.apply(APP))["hub"] == "0.1"


def test_a_culprit_that_only_a_warning_before_the_error_names_is_held_back(lab):
    lab.with_python()
    source = "import hub\nif hub.warn():\n    raise ImportError"
    lab.wheel("app", "1.0", ["hub"], files={"app.py": source}, year=2024)
    lab.wheel("hub", "1.0", files={"hub.py": "warn = bool"}, year=2023)
    warn = "import sys\ndef warn(): return sys.stderr.write('This was compiled for Hub 1.\\n')"
    lab.wheel("hub", "2.0", files={"hub.py": warn}, year=2023)
    assert versions(lab.apply(APP))["hub"] == "1.0"


def test_the_whole_date_is_tried_when_the_failure_names_no_culprit(lab):
    lab.with_python()
    lab.wheel("app", "1.0", ["hub"], files={"app.py": "import hub; hub.start()"}, year=2024)
    check = "import core\nready = core.ready\ndef start():\n    assert ready"
    lab.wheel("hub", "1.0", ["core"], files={"hub.py": check}, year=2023)
    lab.wheel("core", "1.0", files={"core.py": "ready = True"}, year=2023)
    lab.wheel("core", "2.0", files={"core.py": "ready = False"}, year=2025)
    report = lab.apply(APP)
    assert versions(report)["core"] == "1.0"
    assert report["lessons"][0]["change"] == "all packages are held to when app 1.0 was current"


def test_one_lesson_may_lead_to_the_next(hub):
    hub.wheel("app", "1.0", ["hub"], files={"app.py": "import yaml, hub; hub.fetch"}, year=2024)
    hub.wheel("pyyaml", files={"yaml.py": ""})
    assert [lesson["package"] for lesson in hub.apply(APP)["lessons"]] == ["pyyaml", "hub"]


@pytest.mark.parametrize(("extras", "is_added"), [(["helper; extra == 'all'"], True), ([], False)])
def test_a_guessed_name_is_only_suggested(lab, extras, is_added):
    lab.with_python().wheel("app", "1.0", extras, files={"app.py": "import helper"})
    lab.wheel("helper")
    if is_added:
        assert "helper" in versions(lab.apply(APP))
    else:
        assert "It may be named helper, but check that first" in lab.fails(5, APP)
        assert not any("helper" in request for request in lab.server.requests())


def test_an_entry_of_imports_brings_its_project_for_as_long_as_it_is_there(lab):
    lab.with_python().wheel("pillow", files={"PIL.py": ""})
    assert "pillow" in versions(lab.apply("stack: {python: 3}\nimports: [PIL]"))
    assert "pillow" not in versions(lab.apply("stack: {python: 3}"))


def test_a_module_that_joins_two_named_packages_is_tried_too(lab):
    lab.with_python().wheel("board")
    lab.wheel("app", files={"app/__init__.py": "", "app/utils/board.py": "import six"})
    lab.wheel("six")
    assert "six" not in versions(lab.apply(APP))
    assert "six" in versions(lab.apply("pip: [app, board]"))


def test_a_missing_system_library_comes_from_conda(lab):
    site = "catalog: 1\nlibraries: {packages: {librare.so.1: 'conda:rare'}}"
    lab.variables["TFPROV_CATALOG"] = str(lab.write(site, "catalog/site.yaml").parent)
    rare = elf("librare.so.1")
    binary = elf("x.so", "", "-Wl,-rpath,$ORIGIN/../../..", needs={"librare.so.1": rare})
    code = "import ctypes; ctypes.CDLL(__path__[0] + '/x.so')"
    lab.with_python().wheel("app", files={"app/__init__.py": code, "app/x.so": binary})
    lab.conda("rare", files={"lib/librare.so.1": rare})
    assert "rare" in versions(lab.apply(APP))


def test_the_named_project_stands_in_for_one_with_the_same_modules(lab):
    lab.with_python().wheel("app", "1.0", ["imaging"], files={"app.py": "import img"})
    for name in ("imaging", "imaging-fast"):
        lab.wheel(name, files={"img.py": f"by = {name!r}"})
    assert "imaging" not in versions(lab.apply("pip: [app, imaging-fast]"))
    assert lab.python("import img; print(img.by)") == "imaging-fast"
    assert "imaging" in versions(lab.apply(APP))


def test_a_check_of_ones_own_teaches_only_if_a_package_fails_in_it(hub):
    hub.wheel("app", "1.0", ["hub"], files={"app.py": "import hub\ndef go(): hub.fetch"}, year=2024)
    hub.wheel("six")
    assert "Trying" not in hub.fails(5, APP + "verify: [{run: [python, -c, 'import six']}]")
    report = hub.apply(APP + "verify: [{run: [python, -c, 'import app; app.go()']}]")
    assert versions(report)["hub"] == "0.2"


def test_a_trial_beyond_the_download_budget_is_not_made(hub):
    hub.tfprov("plan", hub.write(APP))
    page = hub.pool.root / "rich/simple/hub/index.json"
    listing = json.loads(page.read_text())
    for file in listing["files"]:
        if file["filename"] < "hub-0.3":
            file["size"] = 5 << 30
    page.write_text(json.dumps(listing))
    hub.variables["TFPROV_HOME"] += "-new"
    assert "more than 4.00 GB of downloads to try hub 0.2" in hub.fails(5, APP)


def test_where_no_earlier_major_release_fits_it_steps_back_by_minor_ones(lab):
    lab.with_python()
    lab.wheel("app", "1.0", ["hub"], files={"app.py": "from hub import fetch"})
    for minor in range(4, 7):
        lab.wheel("hub", f"2.{minor}", files={"hub.py": "fetch = 1" * (minor == 4)})
    assert versions(lab.apply(APP))["hub"] == "2.4"
