"""Status 0 means that the stack is what was asked for."""

import json
import os
import shutil
import subprocess

import pytest

from tests import packages
from tests.e2e.test_sources import write_project
from tests.packages import PLACEHOLDER, SITE, script
from tests.program import TFPROV, statuses, versions

A100 = "linux-64/gpu/sm_80"
CPU = "linux-64/cpu"


def target(lab, *command):
    return lab.json(*command)["target"]


@pytest.fixture
def stocked(lab):
    for name in "abc":
        lab.conda(name)
    lab.write("conda: [a]")
    return lab


def test_a_stack_keeps_the_gpu_that_was_named(stocked):
    lab = stocked
    lab.tfprov("apply", "--gpu", "A100", "--driver", "535.54")
    for command in (["add", "project", "--conda", "b"], ["drop", "project", "b"], ["apply"]):
        assert target(lab, *command) == A100
    assert target(lab, "lock", "--update") == target(lab, "plan") == A100
    assert "as an earlier --gpu said" in lab.tfprov("plan").stdout
    assert lab.json("status")["drift"] == ""
    record = json.loads((lab.prefix() / ".tfprov/generation.json").read_text())
    assert record["recipe"]["target"]["driver"] == "535.54"
    assert target(lab, "apply", "--gpu", "auto") == target(lab, "apply") == CPU
    lab.tfprov("rollback")
    assert target(lab, "plan") == A100


def test_the_manifests_target_counts_when_it_is_applied_or_changed(stocked):
    lab = stocked
    lab.apply("conda: [a]\ntarget: {gpu: none}", "--gpu", "A100")
    assert target(lab, "add", "project", "--conda", "b") == A100
    assert target(lab, "plan") == CPU
    lab.write("conda: [a]\ntarget: {gpu: sm_61}")
    assert lab.json("status")["drift"] != ""
    assert target(lab, "add", "project", "--conda", "b") == "linux-64/gpu/sm_61"
    assert lab.apply("conda: [a]")["target"] == CPU


def test_hiding_the_gpu_does_not_make_a_cpu_stack(stocked):
    lab = stocked.with_standin_driver(gpus=1)
    own = target(lab, "apply")
    lab.with_standin_driver(gpus=0).variables["CUDA_VISIBLE_DEVICES"] = ""
    assert not lab.json("apply")["changes"]
    assert target(lab, "add", "project", "--conda", "b") == own != CPU
    assert target(lab, "apply", "--gpu", "none") == CPU


def test_going_back_leads_to_the_generation_that_was_active_before(stocked):
    lab = stocked
    lab.apply("conda: [a]")
    lab.apply("conda: [b]")
    lab.tfprov("rollback")
    lab.apply("conda: [c]")
    assert lab.json("gc", "--dry-run")["generations"] == {"project": [2]}
    assert lab.json("rollback")["generation"] == 1
    lab.tfprov("rollback", status=2)
    lab.tfprov("rollback", "project", 2)
    lab.tfprov("rollback", "project", 3)
    assert [lab.json("rollback")["generation"] for _ in range(2)] == [2, 1]


def test_checks_and_run_see_the_same_pythonpath_and_name_what_it_hides(lab):
    lab.with_python().wheel("late")
    lab.wheel("unrelated")
    manifest = "pip: [late]"
    lab.apply(manifest)
    lab.write("", "lib/helper.py")
    lab.write("", "lib/late/notes")  # A namespace package hides nothing.
    lab.variables["PYTHONPATH"] = "lib"
    assert lab.tfprov("run", "--", "python", "-c", "import helper").stderr == ""
    lab.tfprov("apply")

    shadow = lab.write("", "lib/late.py")
    for command in (["apply"], ["apply"], ["status"], ["env"], ["run", "--", "true"]):
        result = lab.tfprov(*command)
        assert str(shadow) in result.stdout + result.stderr, command
    lab.apply(manifest + "\nenv: {PYTHONPATH: }")
    assert lab.tfprov("run", "--", "python", "-c", "import late; late.__version__").stderr == ""


def test_a_check_fails_for_a_broken_module_on_pythonpath(lab):
    lab.with_python().apply("stack: {python: 3}")
    lab.write("raise ImportError('not this one')", "lib/ssl.py")
    lab.variables["PYTHONPATH"] = "lib"
    assert "not this one" in lab.tfprov("apply", status=5).stderr


def pip_install(lab, name, version):
    """As pip does it: the old version's files go first."""
    site = lab.prefix() / SITE
    for old in site.glob(f"{name}-*.dist-info"):
        shutil.rmtree(old)
        (site / f"{name}.py").unlink()
    lab.write(f"__version__ = '{version}'", site / f"{name}.py")
    lab.write(packages.metadata(name, version), site / f"{name}-{version}.dist-info/METADATA")


@pytest.fixture
def settled(lab):
    """A stack whose next apply would go by its receipt."""
    lab.with_python().wheel("b", "1.0")
    lab.write("pip: [b]")
    for _ in range(2):
        lab.tfprov("apply")
    return lab


@pytest.mark.parametrize("way", ["apply", "repair", "rollback"])
def test_a_version_installed_by_hand_is_seen_and_undone(settled, way):
    lab = settled
    pip_install(lab, "b", "2.0")
    assert "does not match its manifest: b 2.0 was installed" in lab.tfprov("status").stdout
    assert versions(lab.json("list", "project"))["b"] == "2.0"
    said = lab.tfprov("apply", "--locked", *["--repair"] * (way == "repair")).stdout
    assert ("Restored" if way == "repair" else "b 2.0 was installed by hand") in said
    if way == "rollback":
        lab.tfprov("rollback")
    assert lab.python("import b; print(b.__version__)") == "1.0"
    assert versions(lab.json("list", "project"))["b"] == "1.0"
    assert lab.json("status")["drift"] == ""
    assert lab.tfprov("apply").stdout.startswith("No changes.")


@pytest.mark.parametrize("path", ["bin/python", f"{SITE}/b.py", f"{SITE}/b-1.0.dist-info", "lib"])
def test_a_deleted_program_or_package_is_seen_and_brought_back(settled, path):
    lab = settled
    subprocess.run(["rm", "-r", lab.prefix() / path], check=True)
    assert " missing" in lab.json("status")["drift"]
    assert "Generation 2 of project is active" in lab.tfprov("apply", "--locked").stdout
    assert lab.python("import b; print(b.__version__)") == "1.0"


def test_a_package_added_by_hand_is_named_and_left(settled):
    lab = settled
    pip_install(lab, "extra", "3.0")
    for _ in range(2):
        assert "not in the manifest: extra-3.0" in lab.tfprov("apply").stdout
    assert "extra   3.0     pypi, installed by hand" in lab.tfprov("list", "project").stdout
    assert lab.python("import extra; print(extra.__version__)") == "3.0"


def test_the_name_follows_a_second_prefix(lab):
    for number in "123":
        lab.conda("a", number, {"bin/tool": script(f"echo {number}")})
    for number, prefix in (("1", []), ("2", ["--prefix", "two"]), ("3", ["--prefix", "three"])):
        lab.apply(f"conda: [a={number}]", *prefix)
        assert lab.run("tool", stack="project") == lab.run("tool") == number
    assert not lab.json("apply")["changes"]
    assert len(lab.json("list")["stacks"]) == 3 and lab.json("gc")["entries"] == 0
    assert lab.run("tool", stack="./two") == "2"
    assert "stands for the stack in" in lab.tfprov("remove", "project").stdout


def test_another_manifest_is_told_that_the_name_is_not_its_own(lab):
    for number in "12":
        lab.conda("a", number, {"bin/tool": script(f"echo {number}")})
    lab.apply("conda: [a=1]")
    other = lab.write("name: project\nconda: [a=2]", "other.yaml")
    assert "by its folder" in lab.tfprov("apply", other, "--prefix", "two").stdout
    assert [lab.run("tool", stack=name) for name in ("project", other)] == ["1", "2"]
    lab.tfprov("apply", other, "--replace")
    assert lab.run("tool", stack="project") == "2"


@pytest.mark.parametrize(
    "name", ["o'brien", "Ada Lovelace", 'a"b', "DOMAIN\\ada", "r&d (1) $x `y` #!", "zoë@lab"]
)
def test_any_home_is_read_back_from_a_packages_files(lab, name):
    p = PLACEHOLDER
    flags = f"build_time_vars = {{'A': 0,\n 'CFLAGS': '-O2 '\n  '-I{p}/x',\n 'prefix': '{p}'}}"
    files = {
        f"{SITE}/_sysconfigdata_test.py": flags,
        f"{SITE}/plain.py": f'# {p}\nvalues = [\'{p}\', "it\'s" and "{p}"]',
        "bin/config": script(f'a={p} b=\'{p}\' c="{p}"\nprintf \'%s\\n\' "$a" "$b" "$c"'),
        "bin/tool": packages.Program(f"#!{p}/bin/python\nprint('{p}')".encode()),
        "share/a.json": f'["{p}"]',
    }
    lab.with_python().conda("a", files=files)
    lab.apply("stack: {python: 3}\nconda: [a]", "--prefix", lab.root / name)
    prefix = str(lab.prefix())
    code = (
        "import json, plain, shlex; from _sysconfigdata_test import build_time_vars as v\n"
        "print(json.dumps([*plain.values, v['prefix'], *shlex.split(v['CFLAGS'])]))"
    )
    assert json.loads(lab.python(code)) == [prefix] * 3 + ["-O2", f"-I{prefix}/x"]
    assert lab.run("config").splitlines() == [prefix] * 3
    assert lab.run("tool") == prefix
    assert json.loads((lab.prefix() / "share/a.json").read_text()) == [prefix]


def test_a_python_whose_sysconfig_is_broken_does_not_pass(lab):
    lab.with_python().variables["_PYTHON_SYSCONFIGDATA_NAME"] = "broken"
    lab.conda("a", files={f"{SITE}/broken.py": "build_time_vars = {'prefix': 'o'brien'}"})
    assert "SyntaxError" in lab.fails(5, "stack: {python: 3}\nconda: [a]")


def test_a_path_that_is_not_text_is_refused_before_any_download(stocked):
    assert "UTF-8" in stocked.fails(2, "conda: [a]", "--prefix", os.fsdecode(b"caf\xe9"))
    assert not [line for line in stocked.server.requests() if ".conda" in line]


def test_a_folder_is_built_again_for_a_link_or_an_older_file(lab):
    write_project(lab.with_python(), "mine", "mine", "1.0")
    module = lab.folder / "mine/mine.py"
    one, two = (lab.write(f"value = {number}", f"{number}.py") for number in (1, 2))

    def value():
        lab.apply("pip: [./mine]")
        return lab.python("import mine; print(mine.value)")

    for target, expected in ((one, "1"), (two, "2")):
        module.unlink()
        module.symlink_to(target)
        assert value() == expected
    stamp = two.stat()
    two.write_text("value = 3")
    os.utime(two, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert value() == "3"
    assert not lab.json("apply")["changes"]


def by_python(lab, declared):
    """Two Pythons, and a source that needs `new` under the later and `old` under the earlier."""
    lab.with_python().conda("python", "3.6.0", packages.python_files(), build="earlier")
    lab.sdist("either", "1.0", ["new"], declared=declared)
    lab.wheel("new")
    lab.wheel("old")


def test_what_a_build_shows_holds_only_for_its_python_and_platform(lab):
    by_python(lab, None)
    lab.conda("python", packages.PYTHON + ".0", subdir="win-64")
    manifest = "stack: {{python: {}}}\npip: [either]"
    cold = lab.solve(manifest.format("3.6"))
    assert "new" in versions(lab.apply(manifest.format(packages.PYTHON)))
    (lab.folder / "stack.lock").unlink()
    assert "new" in lab.solve(manifest.format(packages.PYTHON))
    assert "new" not in lab.solve(manifest.format(packages.PYTHON), "--platform", "win-64")
    assert lab.solve(manifest.format("3.6")) == cold


def test_a_lock_is_the_same_whatever_the_cache_has(lab):
    by_python(lab, [])
    lock = lab.folder / "stack.lock"
    lab.tfprov("lock", lab.write("pip: [either]"))
    declared = lock.read_text()
    assert "new" in versions(lab.json("apply"))
    corrected = lock.read_text()
    lock.unlink()
    lab.tfprov("lock")
    assert lock.read_text() == declared

    lock.write_text(corrected)
    shutil.rmtree(lab.home / "cache")
    lab.tfprov("lock", "--update")
    assert lock.read_text() == corrected


def test_history_and_plans_tell_two_sources_of_one_name_apart(lab):
    lab.with_python().conda("tzdata", "2025b")
    lab.wheel("tzdata", "2025.2")
    lab.wheel("b")
    lab.write("conda: [tzdata]\npip: [tzdata]")
    rows = [line for line in lab.tfprov("plan").stdout.splitlines() if "install  tzdata" in line]
    assert len(rows) == 2 and all(" kB " in row for row in rows)
    lab.tfprov("apply")
    lab.tfprov("add", "project", "b")
    lab.apply("conda: [tzdata]\npip: [b]")
    history = lab.json("history")["generations"]
    assert [entry["differences"] for entry in history[1:]] == [["+b 1.0"], ["-tzdata (pypi)"]]


@pytest.mark.parametrize("streams", [">&-", "<&- >&- 2>&-", ">/dev/full", "2>&1 | true"])
def test_a_change_succeeds_though_nobody_reads_of_it(stocked, streams):
    lab = stocked
    lab.tfprov("apply")
    line = f"set -o pipefail; {TFPROV} add project --conda b {streams}"
    lab.tfprov("-c", line, program="bash")
    assert "b" in versions(lab.json("list", "project"))
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"
    assert [line for line in lab.server.requests() if "Resolving" in line or " 400" in line] == []
    lab.tfprov("-c", f"{TFPROV} list >&-", program="bash", status=1)


def test_closed_streams_lend_their_numbers_to_nothing(stocked):
    check = "readlink /proc/$PPID/fd/[012] >streams"
    stocked.write(f"conda: [a]\nverify: [{{run: [sh, -c, '{check}']}}]")
    stocked.tfprov("-c", f"{TFPROV} apply <&- >&- 2>&-", program="bash")
    assert (stocked.folder / "streams").read_text().split() == ["/dev/null"] * 3
