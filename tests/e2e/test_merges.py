"""Locks and manifests that git could not merge."""

import pytest

from tests.program import versions


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_lock_mends_a_merge_and_keeps_the_pins_that_both_sides_have(lab, style):
    def git(*arguments, status=0):
        settings = ["user.name=test", "user.email=test@localhost", f"merge.conflictStyle={style}"]
        lab.tfprov(
            *(w for s in settings for w in ("-c", s)), *arguments, program="git", status=status
        )

    def commit(*update):
        for target in ("none", "sm_80"):
            lab.tfprov("lock", "--gpu", target, *update)
        git("add", ".")
        git("commit", "-m", "lock")

    def release(version):
        for name in ("agreed", "disputed", "theirs"):
            lab.conda(name, version)

    release("1")
    lab.write("conda: [agreed, disputed, theirs]")
    git("init", "-b", "main")
    commit()
    git("branch", "other")
    release("2")
    commit("--update", "disputed")
    git("checkout", "other")
    release("3")
    commit("--update", "disputed", "theirs")
    git("merge", "main", status=1)
    release("4")

    for command in ("plan", "apply"):
        error = lab.tfprov(command, status=2).stderr
        assert "stack.lock:" in error and "merge conflict" in error and "tfprov lock" in error
    assert "linux-64/gpu/sm_80 must be locked again" in lab.tfprov("lock").stderr
    expected = {"agreed": "1", "disputed": "4", "theirs": "3"}
    assert versions(lab.json("apply", "--locked")) == expected
    assert "since a merge" in lab.tfprov("plan", "--locked", "--gpu", "sm_80", status=2).stderr
    assert versions(lab.json("lock", "--gpu", "sm_80")) == expected


def test_a_manifest_with_markers_says_so(lab):
    error = lab.fails(2, "conda:\n<<<<<<< HEAD\n  - a\n=======\n  - b\n>>>>>>> other\n")
    assert "stack.yaml:2:1: the manifest has the markers of a merge conflict" in error
