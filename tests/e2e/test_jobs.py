"""A job keeps its generation, runs the stack's own programs, and tfprov leaves no child behind."""

import os
import signal
import subprocess
import time

import pytest

from tests import packages
from tests.e2e.test_crashes import in_the_foreground
from tests.packages import script
from tests.program import TFPROV

WORKER = "print('ready', flush=True); input(); import late; print(late.__version__)"


@pytest.fixture
def first(lab):
    """The prefix of generation 1, which has `late` 1."""
    lab.with_python()
    for version in "123":
        lab.wheel("late", version)
    lab.apply("pip: [late==1]")
    return lab.prefix()


def change_twice(lab, *options):
    for version in "23":
        lab.apply(f"pip: [late=={version}]", *options)


def start_job(lab, way):
    """It has said `ready`, and imports `late` once it gets a line."""
    pipe = {"stdin": subprocess.PIPE}
    if way == "orphan":  # Python closes the descriptor that holds the pin.
        launcher = f"import subprocess; subprocess.Popen(['python', '-c', {WORKER!r}])"
        job = lab.start("run", "project", "--", "python", "-c", launcher, **pipe)
        job.wait()
    elif way == "env":
        job = lab.start("-c", f'eval "$({TFPROV} env)"; python -c "{WORKER}"', program="sh", **pipe)
    elif way == "script":  # Nothing of the generation is loaded while it waits.
        later = "echo ready; read x; python -c 'import late; print(late.__version__)'"
        job = lab.start("-c", f'eval "$({TFPROV} env)"; sh -c "{later}"', program="sh", **pipe)
    else:
        job = lab.start("-c", WORKER, program=lab.prefix() / "bin/python", **pipe)
    assert job.stdout.readline() == "ready\n"
    return job


@pytest.mark.parametrize("way", ["orphan", "env", "script", "by path"])
def test_a_live_process_keeps_its_generation_however_it_began(lab, first, way):
    job = start_job(lab, way)
    change_twice(lab)
    report = lab.json("gc", "--keep-days", "0")
    assert report["generations"] == {}
    assert "a program is using it" in report["spared"][0]["reason"]
    assert "(process " in lab.tfprov("remove", "project", status=1).stderr
    assert job.communicate("\n")[0] == "1\n"
    assert lab.json("gc", "--keep-days", "0")["generations"] == {"project": [1]}


@pytest.mark.parametrize("command", [["env"], ["run", "project", "true"]])
def test_a_queued_job_keeps_its_generation_for_thirty_days(lab, first, command):
    lab.tfprov(*command)
    change_twice(lab)
    for days, deleted in ((0, {}), (29, {}), (31, {"project": [1]})):
        os.utime(first / ".tfprov/pin", (time.time() - days * 86400,) * 2) if days else None
        assert lab.json("gc")["generations"] == deleted


@pytest.mark.parametrize("options", [["--site"], ["--prefix", "shared"]])
def test_where_others_cannot_record_their_use_being_active_counts(lab, options):
    for number in "123":
        lab.conda("a", number)
    for number in "123":
        lab.apply(f"conda: [a={number}]", *options)
    site = options if options == ["--site"] else []
    assert lab.json("gc", *site)["generations"] == {}
    assert lab.json("gc", *site, "--keep-days", "0")["generations"] == {"project": [1]}


def test_an_activated_shell_can_remove_its_stack_but_not_collect_its_generation(lab, first):
    activation = lab.tfprov("env").stdout
    change_twice(lab)
    shell = f"{activation}{TFPROV} gc --keep-days 0; {TFPROV} remove project | cat"
    said = lab.tfprov("-c", shell, program="sh").stdout
    assert "Generation 1 of project stays" in said and "Removed project" in said


@pytest.mark.parametrize("scripts", [False, True])
def test_a_lost_program_is_never_replaced_by_the_systems(lab, scripts):
    files = {"bin/whoami": script("echo stack"), "bin/job": script("whoami")}
    lab.conda("a", files=files | ({"etc/conda/activate.d/a.sh": ""} if scripts else {}))
    lab.apply("conda: [a]")
    assert lab.run("job") == "stack"
    (lab.prefix() / "bin/whoami").unlink()
    for command in ("whoami", "job"):
        assert "no longer has its whoami" in lab.tfprov("run", "--", command, status=127).stderr
    lab.tfprov("-c", f'eval "$({TFPROV} env)"; whoami', program="sh", status=127)
    lab.tfprov("run", "--", "nowhere", status=127)
    lab.tfprov("run", "--", "./stack.yaml", status=126)
    assert lab.run("echo", "system") == "system"


# One in a session of its own, and one with no variables and no output.
CHILDREN = """
import subprocess, time
hold = ["/bin/sh", "-c", "exec /bin/sleep 600 >{pipe}"]
subprocess.Popen(hold, start_new_session=True)
subprocess.Popen(hold, env={{}}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                 start_new_session=True)
time.sleep(0.2)
open("{pipe}", "w").write("started\\n")
time.sleep(600)
"""


def ends_soon(pipe):
    """Whether all who hold the other end of a named pipe are gone."""
    return subprocess.run(["timeout", "20", "cat"], stdin=pipe).returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_tfprov_ends_a_builds_children(lab, number):
    os.mkfifo(pipe := lab.root / "pipe")
    project = packages.project("mine", "1.0") | {"backend.py": CHILDREN.format(pipe=pipe)}
    for name, text in project.items():
        lab.write(text.encode(), f"mine/{name}")
    lab.with_python().write("pip: [./mine]")
    process = lab.start("apply", preexec_fn=in_the_foreground)
    with pipe.open() as held:
        assert held.readline() == "started\n"
        process.send_signal(number)
        assert ends_soon(held)
    assert process.wait() == -number


def test_a_time_limit_ends_a_checks_children(lab):
    os.mkfifo(pipe := lab.root / "pipe")
    lab.write(CHILDREN.format(pipe=pipe).encode(), "check.py")
    lab.with_python().write("stack: {python: 3}\nverify: [{run: [python, check.py], timeout: 2}]")
    process = lab.start("apply")
    with pipe.open() as held:
        assert held.readline() == "started\n"
        assert ends_soon(held)
    assert process.wait() == 5
