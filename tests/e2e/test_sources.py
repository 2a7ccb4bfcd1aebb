"""Source distributions, folders, git and direct files."""

import json

from tests import packages
from tests.program import versions


def write_project(lab, folder, *arguments, **options):
    for name, text in packages.project(*arguments, **options).items():
        lab.write(text.encode(), f"{folder}/{name}")


def test_an_sdist_is_planned_from_its_metadata_and_built_once(any_lab):
    lab = any_lab.with_python()
    lab.sdist("old", "1.0", ["dep"], declared=["dep"], build=["tool"])
    lab.wheel("dep")
    lab.wheel("tool")
    assert set(lab.solve("pip: [old]")) == {"python", "pip", "old", "dep"}
    lab.tfprov("lock")
    assert lab.builds() == []
    [solution] = json.loads((lab.folder / "stack.lock").read_text())["solutions"].values()
    [old] = [package for package in solution["packages"] if package["name"] == "old"]
    assert [tool["file"] for tool in old["build_with"]] == ["tool-1.0-py3-none-any.whl"]

    lab.apply("pip: [old]", "--locked")
    lab.apply("name: second\npip: [old]", "--offline")
    assert lab.builds() == ["old"]
    assert lab.python("import old, importlib.util as u; print(u.find_spec('tool'))") == "None"


def test_an_sdist_that_declares_nothing_is_built_by_lock_but_never_by_plan(lab):
    lab.with_python().sdist("old", "1.0", ["dep"])
    lab.wheel("dep")
    plan = lab.json("plan", lab.write("pip: [old]"))
    assert "does not declare its dependencies" in plan["notes"][0]
    assert "tfprov lock" in lab.tfprov("plan", "--out", "saved", status=1).stderr
    assert lab.builds() == []
    assert "Building old 1.0 from source to learn its dependencies" in lab.tfprov("lock").stderr
    assert "dep" in versions(lab.apply("pip: [old]", "--locked"))
    assert lab.builds() == ["old"]


def test_what_a_build_turns_out_to_need_is_locked_too(lab):
    lab.with_python().sdist("old", "1.0", ["dep"], declared=[], late=["tool"])
    lab.wheel("dep")
    lab.wheel("tool")
    assert "dep" in versions(lab.apply("pip: [old]"))
    assert "tool-1.0" in (lab.folder / "stack.lock").read_text()
    assert not lab.apply("pip: [old]", "--locked")["changes"]


def test_a_wheel_goes_before_a_newer_sdist_that_needs_a_compiler(lab):
    lab.with_python("3.5.5").wheel("a", "1.0", tag="cp35-cp35m-manylinux1_x86_64")
    lab.wheel("b", "1.0")
    for name in "ab":
        lab.sdist(name, "2.0", declared=[])
    solution = lab.solve("pip: [a, b]")
    assert (solution["a"], solution["b"]) == ("1.0", "2.0")


def test_a_folder_is_built_again_when_it_changes(lab):
    lab.with_python().wheel("dep")
    write_project(lab, ".", "mine", "1.0", ["dep"])
    assert versions(lab.apply("pip: [.]"))["mine"] == "1.0"
    assert not lab.apply("pip: [.]")["changes"]
    lab.write("value = 2\n", "mine.py")
    assert lab.apply("pip: [.]")["changes"]
    assert lab.run("python", "-I", "-c", "import dep, mine; print(mine.value)") == "2"
    assert str(lab.folder) not in (lab.folder / "stack.lock").read_text()


def test_an_editable_folder_needs_no_apply(lab):
    write_project(lab.with_python(), "code", "mine", "1.0")
    lab.apply("pip: [-e ./code]")
    lab.write("value = 2\n", "code/mine.py")
    assert lab.python("import mine; print(mine.value)") == "2"
    assert not lab.json("apply")["changes"]


def test_a_git_commit_stays_pinned(lab):
    def commit(version):
        write_project(lab, "repository", "mine", version)
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", version]):
            lab.tfprov("-C", "repository", *command, program="git")

    commit("1.0")
    manifest = f"pip:\n  - mine @ git+file://{lab.folder}/repository@main\n"
    lab.with_python().wheel("other")
    lab.apply(manifest)
    commit("2.0")
    assert versions(lab.apply(manifest + "  - other\n"))["mine"] == "1.0"
    lab.tfprov("lock", "stack.yaml", "--update", "mine")
    lab.tfprov("apply")
    assert lab.python("import mine; print(mine.__version__)") == "2.0"


def test_a_direct_wheel_outranks_the_index_and_keeps_its_secret(lab):
    lab.with_python().wheel("a", "9.0")
    lab.wheel("b", "1.0", ["a"])
    file, data = packages.wheel("a", "1.0")
    lab.write(data, f"wheels/{file}")
    url = lab.server.url.replace("//", "//user:secret@") + "/files/b-1.0-py3-none-any.whl"
    report = lab.apply(f"pip:\n  - wheels/{file}\n  - b @ {url}\n")
    assert versions(report)["a"] == "1.0"
    assert "secret" not in json.dumps(report)
    for path in [lab.folder / "stack.lock", *lab.home.rglob("*")]:
        assert path.name == "python" or not path.is_file() or b"secret" not in path.read_bytes()
