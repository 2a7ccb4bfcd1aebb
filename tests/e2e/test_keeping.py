"""tfprov deletes only what it made, and can make again."""

import errno
import json
import os
import shutil

import pytest

from tests.e2e.test_files import edit_as_root
from tests.packages import script
from tests.program import snapshot


@pytest.fixture
def stack(lab):
    """The folder of a stack whose generation N has `a` at version N. The first is active."""
    for number in "1234":
        files = {"share/a": number, "lib/pkg/code": number, "bin/tool": script(f"echo {number}")}
        lab.conda("a", number, files | {"bin/.a-post-link.sh": script("echo made > $PREFIX/made")})
    lab.apply("conda: [a=1]")
    return lab.home / "stacks/project"


def change_twice(lab):
    for number in (2, 3):
        lab.apply(f"conda: [a={number}]")


def set_aside(stack):
    found = (path for path in stack.glob("set-aside/*/**/*") if path.is_file())
    return {"/".join(path.relative_to(stack).parts[2:]): path.read_text() for path in found}


@pytest.mark.parametrize("command", [["gc"], ["remove", "project"]])
def test_a_users_files_outlive_their_generation(lab, stack, command):
    prefix = lab.prefix()
    lab.write("notebook", prefix / "work/results.ipynb")
    lab.write("#!/bin/sh", stack / "bin/mine")
    lab.write("bytecode", prefix / "lib/__pycache__/x.pyc")
    edit_as_root(prefix / "share/a", "patched")
    change_twice(lab)
    lab.write("settings", prefix / "made")
    said = lab.tfprov(*command).stdout
    assert not prefix.exists()
    assert set_aside(stack) == {
        "work/results.ipynb": "notebook",
        ".tfprov/bin/mine": "#!/bin/sh",
        "share/a": "patched",
        "made": "settings",
    }
    assert f"Set aside 4 files in {next(stack.glob('set-aside/*'))}\n" in said
    lab.tfprov("gc")
    assert lab.apply("conda: [a=4]")["changes"] and len(set_aside(stack)) == 4


def test_a_generation_without_its_list_is_set_aside_whole(lab, stack):
    lab.write("notebook", stack / "generations/1/notes")
    change_twice(lab)
    (stack / "generations/1/.tfprov/files").write_text("damaged")
    lab.tfprov("gc")
    assert set_aside(stack).items() > {"notes": "notebook", "share/a": "1"}.items()


def test_a_generation_stays_if_its_files_cannot_be_set_aside(lab, stack):
    notes = lab.write("notebook", stack / "generations/1/notes")
    change_twice(lab)
    lab.with_fault(f"rename:1:{errno.EIO}").tfprov("gc", status=1)
    assert notes.read_text() == "notebook"


@pytest.mark.parametrize("command", [["rollback"], ["apply", "--repair"], ["verify", "--repair"]])
def test_a_patch_is_set_aside_before_it_is_overwritten(lab, stack, command):
    file = lab.prefix() / "share/a"
    edit_as_root(file, "patched")
    if command == ["rollback"]:
        lab.apply("conda: [a=2]")
    [aside] = lab.json(*command)["set_aside"]
    assert (file.read_text(), set_aside(stack)) == ("1", {"share/a": "patched"})
    assert aside["files"] == ["share/a"] and os.path.isdir(aside["to"])


def test_a_repair_never_writes_through_a_users_link(lab, stack):
    mine = lab.write("my fork", "fork/code").parent
    shutil.rmtree(package := lab.prefix() / "lib/pkg")
    package.symlink_to(mine)
    lab.apply("conda: [a=2]")
    lab.tfprov("rollback")
    assert ((mine / "code").read_text(), (package / "code").read_text()) == ("my fork", "1")


@pytest.mark.parametrize("name", ["1.bak", "4", "007"])
def test_a_folder_among_the_generations_is_not_tfprovs_to_delete(lab, stack, name):
    shutil.copytree(stack / "generations/1", copy := stack / "generations" / name, symlinks=True)
    before = snapshot(copy)
    change_twice(lab)
    lab.apply("conda: [a=4]")
    assert lab.run("tool") == "4"
    assert lab.json("gc", "--dry-run")["left_alone"] == lab.json("gc")["left_alone"] == [str(copy)]
    lab.tfprov("remove", "project")
    assert snapshot(copy) == before


@pytest.mark.parametrize(
    "command", [["gc", "--dry-run"], ["plan"], ["apply", "--dry-run"], ["status"], ["list"]]
)
def test_looking_makes_no_call_that_changes_a_stack(lab, stack, command):
    lab.write("notebook", stack / "generations/1/notes")
    change_twice(lab)
    lab.write("", stack / "generations/1.bak/mine")
    killed = "conda: [a=4]\nverify: [{run: [sh, -c, 'kill -9 $PPID']}]"
    lab.tfprov("apply", lab.write(killed), status=-9)
    before = snapshot(lab.home / "stacks"), snapshot(lab.home / "store")
    lab.tfprov(*command)
    assert (snapshot(lab.home / "stacks"), snapshot(lab.home / "store")) == before


def test_a_dry_run_names_what_it_would_set_aside(lab, stack):
    lab.write("notebook", stack / "generations/1/notes")
    change_twice(lab)
    assert "Would set aside notes of" in lab.tfprov("gc", "--dry-run").stdout


@pytest.mark.parametrize("prefix", [[], ["--prefix", "elsewhere"]])
def test_a_stack_that_lost_its_pointer_is_kept_and_taken_up_again(lab, prefix):
    for number in "12":
        lab.conda("a", number, {"bin/tool": script(f"echo {number}")})
    lab.apply("conda: [a=1]", *prefix)
    folder = lab.prefix().parents[1]
    (folder / "stack.json").unlink()
    before = snapshot(folder)
    assert lab.json("gc")["left_alone"] == [str(folder)]
    lab.fails(3, "conda: [absent]")
    assert snapshot(folder) == before
    assert lab.apply("conda: [a=2]")["generation"] == 2
    lab.tfprov("rollback", "--json")
    assert lab.run("tool") == "1"


def test_gc_takes_only_downloads_from_the_shared_folder(lab):
    notes = lab.write("ask first", lab.root / "site/downloads/README")
    download = lab.write("x", notes.parent / ("0" * 64))
    lab.tfprov("gc", "--site")
    assert (notes.exists(), download.exists()) == (True, False)


def test_a_link_to_nothing_stays_a_link(lab):
    lab.conda("a")
    (dotfiles := lab.root / "user/dotfiles").mkdir(parents=True)
    (profile := lab.root / "user/.profile").symlink_to("dotfiles/profile")
    (lock := lab.folder / "stack.lock").symlink_to(dotfiles / "lock")
    lab.apply("conda: [a]\npersist: user")
    assert profile.is_symlink() and "tfprov" in profile.read_text()
    assert lock.is_symlink() and "solutions" in lock.read_text()
    lab.tfprov("remove", "project")
    assert (os.readlink(profile), profile.exists()) == ("dotfiles/profile", False)


def test_locks_for_several_targets_at_once_lose_none(lab):
    for number in range(300):  # A larger lock takes longer to write.
        lab.conda(f"p{number}")
    lab.tfprov("lock", lab.write(f"conda: {[f'p{number}' for number in range(300)]}"))
    gpus = ["sm_61", "sm_75", "sm_80", "sm_86"]
    for _ in range(15):
        (lab.folder / "stack.lock").unlink()
        runs = [lab.start("lock", "--gpu", gpu) for gpu in gpus]
        assert [(run.communicate(), run.returncode)[1] for run in runs] == [0] * 4
        solutions = json.loads((lab.folder / "stack.lock").read_text())["solutions"]
        assert sorted(solutions) == [f"linux-64/gpu/{gpu}" for gpu in gpus]
    assert sorted(os.listdir(lab.folder)) == ["stack.lock", "stack.yaml"]
