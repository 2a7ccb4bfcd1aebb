"""Layouts and files as Windows has them."""

import json
import subprocess

import pytest

from tests import packages
from tests.packages import PLACEHOLDER, Link, tar
from tests.program import User, statuses
from tests.windows.conftest import fields, tool
from tests.wine import dos

TOOL = "conda: [tool]\n"


def with_python(lab, version="3.6.8"):
    """It prints what it is asked to run."""
    lab.conda("python", version, {"python.exe": tool(), "pythonw.exe": tool(), "Lib/os.py": ""})
    lab.wheel("pip", tag="py2.py3-none-any")
    return lab


def test_every_command_works(lab):
    lab.with_tool().conda("b", ending=".tar.bz2")
    assert lab.json("plan", lab.write(TOOL).name)["target"] == "win-64/cpu"
    lab.tfprov("plan", "--out", "plan.json")
    lab.tfprov("apply", "plan.json")
    assert not lab.json("lock")["changes"]
    assert [lab.tfprov("apply").stdout[:11] for _ in range(2)] == ["No changes."] * 2
    lab.tfprov("add", "project", "--conda", "b")
    assert (lab.prefix() / "share/b").read_text() == "1.0"
    assert "the manifest asks for b" in lab.tfprov("why", "project", "b").stdout
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"
    lab.tfprov("drop", "project", "b")
    assert lab.json("rollback")["generation"] == 2
    assert len(lab.json("history")["generations"]) == 3
    assert lab.json("status")["drift"]
    assert "2.10" in lab.tfprov("search", "tensorflow").stdout
    assert [stack["name"] for stack in lab.json("list")["stacks"]] == ["project"]
    lab.tfprov("remove", "project")
    assert list((lab.home / "stacks").iterdir()) == list((lab.home / "store/work").iterdir()) == []


def test_wheels_and_noarch_packages_get_launchers(lab):
    entries = "[console_scripts]\nhello = a:main\n[gui_scripts]\nwindow = a:main\n"
    files = {
        "a.py": "",
        "a-1.0.dist-info/entry_points.txt": entries,
        "a-1.0.data/scripts/old.py": "#!python -u\nprint(1)\n",
        "a-1.0.data/headers/a.h": "",
    }
    with_python(lab).wheel("a", files=files, tag="cp36-cp36m-win_amd64")
    link = json.dumps({"noarch": {"entry_points": ["bee = b:main"]}})
    lab.conda(
        "b",
        files={"site-packages/b.py": ""},
        noarch="python",
        depends=["python"],
        info={"info/link.json": link},
    )
    lab.apply("pip: [a]\nconda: [b]", "--no-verify")
    prefix = lab.prefix()
    for name in ("Lib/site-packages/a.py", "Lib/site-packages/b.py", "Include/a/a.h"):
        assert (prefix / name).exists()
    assert fields(lab.run("hello", "x y")) == [dos(prefix / "Scripts/hello-script.py"), "x y"]
    assert fields(lab.run("bee")) == [dos(prefix / "Scripts/bee-script.py")]
    assert fields(lab.run("old")) == ["-u", dos(prefix / "Scripts/old.py")]
    assert "pythonw.exe".encode("utf-16-le") in (prefix / "Scripts/window.exe").read_bytes()
    assert (
        "../../Scripts/hello.exe,sha256="
        in (prefix / "Lib/site-packages/a-1.0.dist-info/RECORD").read_text()
    )
    assert not list(prefix.glob("Lib/site-packages/*.pth"))


def test_placeholders_scripts_and_activation_of_conda_packages(lab):
    launcher = b"MZ\0\0#!%s\\python.exe\r\nPK\3\4zip" % PLACEHOLDER.encode()
    files = {
        "etc/a.txt": f"{PLACEHOLDER}/lib",
        "Library/bin/a.dll": f"MZ\0{PLACEHOLDER}\0",
        "Scripts/a.exe": launcher,
        "Scripts/.a-post-link.bat": '@echo %PKG_NAME%> "%PREFIX%\\linked.txt"\r\n',
        "etc/conda/activate.d/a.bat": '@echo noise\r\n@set "FROM_A=%CONDA_PREFIX%"\r\n',
        "etc/conda/activate.d/a.sh": "exit 1",
    }
    lab.with_tool().conda("a", files=files)
    lab.variables["TFPROV_HOME"] = str(lab.root / "a b")
    lab.apply("conda: [a, tool]")
    prefix = lab.prefix()
    assert (prefix / "etc/a.txt").read_text() == f"Z:{prefix}/lib"
    assert (prefix / "Library/bin/a.dll").read_text() == files["Library/bin/a.dll"]
    assert (
        prefix / "Scripts/a.exe"
    ).read_bytes() == b'MZ\0\0#!"Z:%s\\python.exe"\nPK\3\4zip' % bytes(prefix)
    assert (prefix / "linked.txt").read_text().strip() == "a"
    assert lab.ask("$FROM_A") == [dos(prefix)]


def test_names_that_differ_in_case_are_one_file(lab):
    lab.conda("a", files={"Share/Note": "a", "Share/x": "1", "Share/X": "2"})
    lab.conda("b", files={"share/note": "b", "share/other": ""}, depends=["a"])
    assert (
        "b 1.0 replaces Share/Note of a 1.0"
        in lab.tfprov("apply", lab.write("conda: [b]").name).stderr
    )
    assert {f.name: f.read_text() for f in (lab.prefix() / "Share").iterdir()} == {
        "Note": "b",
        "X": "2",
        "other": "",
    }
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"


def test_links_become_copies_and_paths_may_be_long_and_beyond_ascii(lab):
    long = "/".join(["ö家한" + "x" * 40] * 8)
    lab.write(tar({long: "deep", "d/f": "text", "g": Link("d/f"), "e": Link("d")}), "ö家한/a.tgz")
    lab.apply("archives: [{path: 'ö家한\\a.tgz'}]", "--prefix", "stack ö家한")
    prefix = lab.folder / "stack ö家한/generations/1"
    assert [(prefix / name).read_text() for name in (long, "g", "e/f")] == ["deep", "text", "text"]
    (prefix / long).unlink()
    (prefix / "g").chmod(0o644)
    (prefix / "g").write_text("edited")
    assert len(lab.json("apply", "--repair")["restored"]) >= 2
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"
    lab.tfprov("remove", "project")
    assert not prefix.parent.exists()
    assert [path.read_text() for path in prefix.parents[1].glob("set-aside/*/g")] == ["edited"]


@pytest.mark.parametrize(
    "name", ["..\\up", "C:\\abs", "\\root", "a:stream", "d/NUL.txt", "dot.", "what?"]
)
def test_names_that_windows_forbids_are_refused(lab, name):
    lab.write(tar({name: ""}), "a.tgz")
    assert "Windows forbids" in lab.fails(1, "archives: [{path: a.tgz}]")


def test_f32_a_running_program_stops_no_apply_rollback_or_cleanup(lab):
    lab.with_tool().apply(TOOL)
    running = lab.start("run", "project", "--", "tool", "wait", stdin=subprocess.PIPE)
    try:
        assert running.stdout.readline() == "ready\n"
        # Each of these deletes a hard link of the program that is running.
        lab.fails(5, TOOL + "env: {A: b}\nverify: [{run: [tool, exit, 1]}]")
        assert not (lab.home / "stacks/project/generations/2").exists()
        assert lab.apply(TOOL + "env: {A: c}")["generation"] == 2
        lab.tfprov("rollback")
        lab.tfprov("apply", lab.write(TOOL, "other.yaml").name)
        lab.tfprov("remove", "other")
        assert not (lab.home / "stacks/other").exists()
        assert "is running" in lab.tfprov("remove", "project", status=1).stderr
        assert len(list((lab.home / "trash").iterdir())) == 2
    finally:
        running.communicate("\n")
    assert running.returncode == 0
    lab.tfprov("remove", "project")
    assert list((lab.home / "trash").iterdir()) == []


def test_the_store_stays_read_only_when_a_link_is_deleted(lab):
    lab.conda("a")
    lab.apply("conda: [a]")
    lab.tfprov("remove", "project")
    [stored] = lab.home.glob("store/entries/*/files/share/a")
    assert stored.stat().st_mode & 0o222 == 0


def test_local_channels_and_wheels_by_windows_paths(lab):
    file, data, record = packages.conda("python", "3.9.0", {"python.exe": tool()}, subdir="win-64")
    lab.write(data, f"my channel/win-64/{file}")
    lab.write(json.dumps({"packages.conda": {file: record}}), "my channel/win-64/repodata.json")
    lab.wheel("pip")
    file, data = packages.wheel("a", "1.0")
    lab.write(data, f"wheels/{file}")
    text = f"pip: ['wheels\\{file}']\nsources: {{conda: '{dos(lab.folder / 'my channel')}'}}"
    lab.apply(text, "--no-verify")
    assert (lab.prefix() / "Lib/site-packages/a.py").exists()


def test_a_bundle_packed_on_linux_applies_and_init_export_and_gc_work(lab):
    lab.with_tool().conda("a", files={"etc/a": PLACEHOLDER, "etc/b": Link("a")})
    lab.write("dependencies: [a, tool]\r\n".encode("utf-16"), "ö.yml")
    lab.tfprov("init", "--from", "ö.yml")
    linux = User(lab.root / "linux", lab.server.variables).with_standin_driver()
    linux.tfprov(
        "pack", lab.folder / "stack.yaml", "--platform", "win-64", "-o", lab.folder / "s.bundle"
    )
    lab.tfprov("apply", "s.bundle", "--offline")
    prefix = lab.prefix("project")
    assert (prefix / "etc/b").read_text() == f"Z:{prefix}"
    assert fields(lab.run("tool", "x", stack="project")) == ["x"]
    assert "- tool=1.0=0" in lab.tfprov("export", "--format", "environment").stdout
    lab.tfprov("remove", "project")
    assert lab.json("gc")["entries"] == 2


def test_w1_a_rename_outwaits_a_virus_scanner(lab):
    lab.with_tool().apply(TOOL)
    pointer = dos(lab.home / "stacks/project/stack.json")
    with lab.start("run", "project", "--", "tool", "hold", pointer) as scanner:
        assert scanner.stdout.readline() == "ready\n"
        assert lab.apply(TOOL + "env: {A: b}")["generation"] == 2


def test_w2_the_dlls_of_nvidias_wheels_are_on_the_path(lab):
    folders = ["nvidia/cublas/bin", "nvidia/cu13/bin/x86_64"]
    lab.with_tool().conda("python", "3.12.1", {"python.exe": ""})
    lab.wheel("pip")
    lab.wheel("libraries", files={f"{folder}/cublas64_13.dll": "" for folder in folders})
    lab.apply(TOOL + "pip: [libraries]", "--no-verify")
    path = lab.ask("$PATH")[0].split(";")
    assert {dos(lab.prefix() / "Lib/site-packages" / folder) for folder in folders} <= set(path)
