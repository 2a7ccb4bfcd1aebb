"""Many commands at once, and file systems that lack something."""

import errno
import os
import subprocess

import pytest

from tests.packages import script
from tests.program import snapshot, statuses


@pytest.mark.parametrize("stacks", [1, 8])
def test_eight_applies_and_a_gc_at_once(lab, stacks):
    lab.conda("common", files={f"share/{n}": str(n) for n in range(100)})
    for n in range(8):
        lab.conda("own", str(n), {"bin/tool": script(f"echo {n} $WORD")})
        text = f"name: s{n % stacks}\nconda: [common, own={n}]\nenv: {{WORD: '{n}'}}"
        lab.write(text + "\nverify: [{run: [tool]}]", f"{n}.yaml")
    running = [lab.start("apply", f"{n}.yaml", "--replace") for n in range(8)]
    while any(process.poll() is None for process in running):
        lab.tfprov("gc", "--keep", "9")
    assert [process.returncode for process in running] == [0] * 8, [
        p.stderr.read() for p in running
    ]
    for n in range(stacks):
        version, word = lab.run("tool", stack=f"s{n}").split()
        assert version == word and int(word) % stacks == n
        assert statuses(lab.json("verify", f"s{n}", "--files"))["files"] == "passed"
        assert len(lab.json("history", f"s{n}")["generations"]) == 8 // stacks


def test_a_job_keeps_importing_its_own_versions_across_an_upgrade_and_a_gc(lab):
    lab.with_python()
    for version in ("1", "2"):
        lab.wheel("late", version)
    lab.apply("pip: [late==1]")
    code = "print(flush=True); input(); import late; print(late.__version__)"
    job = lab.start("run", "project", "--", "python", "-c", code, stdin=subprocess.PIPE)
    job.stdout.readline()
    lab.apply("pip: [late==2]")
    lab.tfprov("gc", "--keep", "0")
    assert job.communicate("\n")[0] == "1\n"
    assert lab.python("import late; print(late.__version__)") == "2"


def test_f23_swapping_two_owners_of_one_path_equals_a_fresh_install(lab):
    lab.with_python()
    for name in ("lib-cu12", "lib-cu13"):
        lab.wheel(name, files={"nvidia/libshared.so": name})

    def files(stack):
        return {p: v for p, v in snapshot(lab.prefix(stack) / "lib").items() if "RECORD" not in p}

    lab.apply("pip: [lib-cu12]")
    results = []
    for text in ("pip: [lib-cu12, lib-cu13]", "name: swapped\npip: [lib-cu13, lib-cu12]"):
        error = lab.tfprov("apply", lab.write(text)).stderr
        assert [
            line for line in error.splitlines() if "lib-cu12 1" in line and "lib-cu13 1" in line
        ]
        results.append(files("stack.yaml"))
    assert results[0] == results[1]
    lab.apply("pip: [lib-cu13]")
    lab.apply("name: fresh\npip: [lib-cu13]")
    assert files("project") == files("fresh")


@pytest.mark.parametrize("error", [errno.EPERM, errno.EXDEV, errno.EMLINK])
def test_without_hard_links_files_are_copied(lab, error):
    lab.conda("a")
    lab.with_fault(f"link:0:{error}").apply("conda: [a]")
    assert (lab.prefix() / "share/a").stat().st_nlink == 1
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"


def test_without_symbolic_links_an_apply_is_refused_and_changes_nothing(lab):
    lab.conda("a", "1")
    lab.conda("a", "2")
    lab.apply("conda: [a=1]")
    before = snapshot(lab.home / "stacks")
    assert "symbolic links" in lab.with_fault(f"symlink:0:{errno.EPERM}").fails(1, "conda: [a=2]")
    assert snapshot(lab.home / "stacks") == before


@pytest.mark.parametrize("error", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_f24_without_locks_a_stack_runs_but_is_never_changed(lab, error):
    lab.conda("a", "1", {"bin/tool": script("echo one")})
    lab.conda("a", "2")
    lab.with_fault().apply("conda: [a=1]")  # With NFS's rule for locks.
    before = snapshot(lab.home / "stacks")
    assert "with locks" in lab.with_fault(f"lock:0:{error}").fails(1, "conda: [a=2]")
    assert lab.run("tool") == "one"
    assert snapshot(lab.home / "stacks") == before


def test_applies_that_share_a_store_download_each_package_once(lab):
    lab.conda("common", files={f"share/{n}": os.urandom(20_000) for n in range(200)})
    for n in range(6):
        lab.write(f"name: s{n}\nconda: [common]", f"{n}.yaml")
        lab.tfprov("lock", f"{n}.yaml")
    running = [lab.start("apply", f"{n}.yaml") for n in range(6)]
    assert [process.wait() for process in running] == [0] * 6
    assert lab.server.log.read_text().count("/common-1.0-0.conda") == 1
