"""Random sequences of commands, with users' files, running jobs and a marked secret among them.
Nothing may be lost or leaked, and whatever ends with status 0 must be so."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.e2e.test_files import edit_as_root
from tests.e2e.test_secrets import SECRET, files_with_secret, shows_secret
from tests.packages import script
from tests.program import TFPROV, THOROUGH, snapshot

VERSIONS = "1234"
WAIT = "echo ready; read x; tool"


class Sequence:
    def __init__(self, lab, seed):
        self.lab, self.random = lab, random.Random(seed)
        self.stack = lab.home / "stacks/project"
        self.log = []
        self.planted = []  # The content of each file, which no other file has.
        self.jobs = []  # Each with the version that it must still find.
        self.queued = []  # Activations, each with its version.
        self.way_back = []  # Of generations, with the active one last.
        self.version_of = {}
        self.gpu = "none"
        (lab.root / "user").mkdir()
        for number in VERSIONS:
            lab.conda("a", number, {"bin/tool": script(f"echo {number}"), "share/a": number})
        lab.conda("b")

    def tfprov(self, *arguments, status=0):
        self.log.append(arguments)
        result = self.lab.tfprov(*arguments, status=status)
        assert not shows_secret(result)
        return result

    def write_manifest(self, version, more="", variable=""):
        channel = self.lab.variables["TFPROV_CONDA_BASE"].replace("//", f"//ada:{SECRET}@")
        self.lab.write(
            f"conda: [a={version}]\nsources: {{conda: '{channel}/conda-forge'}}\n"
            f"env: {{HF_TOKEN: {SECRET}, INDEX: '{channel}', {variable}}}\n{more}"
        )

    def note_switch(self, version):
        report = self.lab.json("status", "project")
        assert report["builds"] == ("CPU" if self.gpu == "none" else "GPU")
        if self.way_back[-1:] != [report["generation"]]:
            self.way_back.append(report["generation"])
            self.version_of[report["generation"]] = version, self.gpu
        assert self.lab.run("tool", stack="project") == version

    def some_generation(self):
        return self.random.choice(sorted(self.stack.glob("generations/[0-9]*/.tfprov"))).parent

    def content(self):
        self.planted.append(f"planted {len(self.planted)}")
        return self.planted[-1]

    def apply(self):
        version = self.random.choice(VERSIONS)
        self.write_manifest(version, self.random.choice(["", "persist: user\n"]))
        options = self.random.choice([[], [], ["--repair"], ["--gpu", "none"], ["--gpu", "A100"]])
        self.gpu = options[1] if "--gpu" in options else self.gpu
        self.tfprov("apply", *options)
        self.note_switch(version)

    def fail(self):
        run = self.random.choice(["echo $HF_TOKEN $INDEX; exit 1", "kill -9 $PPID"])
        self.write_manifest("1", f"verify: [{{run: [sh, -c, '{run}']}}]", "FAILS: 1")
        assert self.tfprov("apply", status=None).returncode in (5, -9)

    def add(self):
        version = self.version_of[self.way_back[-1]][0]
        self.write_manifest(version)
        self.tfprov("add", "project", "--conda", "b")
        self.note_switch(version)

    def rollback(self):
        self.way_back = [n for n in self.way_back if (self.stack / f"generations/{n}").exists()]
        self.tfprov("rollback", "project", status=0 if self.way_back[1:] else 2)
        if self.way_back[1:]:
            self.way_back.pop()
            version, self.gpu = self.version_of[self.way_back[-1]]
            assert self.lab.json("status", "project")["generation"] == self.way_back[-1]
            assert self.lab.run("tool", stack="project") == version

    def gc(self):
        options = self.random.choice(
            [[], ["--keep-days", "0"], ["--keep-days", "0", "--keep", "0"]]
        )
        self.tfprov("gc", *options)
        if options:
            self.queued.clear()
        if len(options) < 4:
            assert all((self.stack / f"generations/{n}").exists() for n in self.way_back[-2:])
        self.way_back = [n for n in self.way_back if (self.stack / f"generations/{n}").exists()]

    def remove(self):
        self.tfprov("remove", "project", status=1 if self.jobs else 0)
        if not self.jobs:
            self.way_back, self.queued, self.gpu = [], [], "none"
            self.apply()

    def repair(self):
        self.write_manifest("1")
        self.tfprov("verify", "project", "--repair", status=0)

    def look(self):
        self.write_manifest(self.random.choice(VERSIONS))
        before = snapshot(self.stack)
        for command in (["gc", "--dry-run"], ["plan", "--out", "saved"], ["status"], ["history"]):
            self.tfprov(*command)
        assert snapshot(self.stack) == before

    def ship(self):
        self.write_manifest(self.random.choice(VERSIONS))
        self.tfprov("pack", self.random.choice(["project", "stack.yaml"]), "-o", "stack.bundle")
        self.tfprov("export", "--format", self.random.choice(["environment", "explicit"]))

    def plant(self):
        generation, text = self.some_generation(), self.content()
        self.log.append((text, generation.name))
        place = self.random.choice(["notes", "share/deep/er", ".tfprov/bin", "../copy", "patch"])
        patched = generation / "share/a"
        if place == "patch" and not patched.read_text().startswith("planted"):
            shutil.move(shutil.copy(patched, self.lab.root), patched)  # As an editor saves it.
            edit_as_root(patched, text)
        else:
            self.lab.write(text, (generation / place / text).resolve())

    def start_job(self):
        line = self.random.choice(
            [
                f"{TFPROV} run project sh -c '{WAIT}'",
                f"eval \"$({TFPROV} env project)\"; sh -c '{WAIT}'",
            ]
        )
        job = self.lab.start("-c", line, program="sh", stdin=subprocess.PIPE)
        assert job.stdout.readline() == "ready\n"
        self.jobs.append((job, self.version_of[self.way_back[-1]][0]))

    def queue_job(self):
        activation = self.tfprov("env", "project").stdout
        self.queued.append((activation, self.version_of[self.way_back[-1]][0]))

    def finish_jobs(self):
        while self.jobs:
            job, version = self.jobs.pop()
            assert job.communicate("\n")[0] == version + "\n"
        for activation, version in self.queued:
            assert self.lab.tfprov("-c", activation + "tool", program="sh").stdout == version + "\n"

    def check(self):
        files = (path for path in self.stack.rglob("*") if path.is_file())
        assert {text.encode() for text in self.planted} <= set(map(Path.read_bytes, files))

    def run(self, length):
        steps = [self.apply] * 4 + [self.gc, self.plant] * 3 + [self.rollback] * 2
        steps += [self.fail, self.add, self.remove, self.repair, self.look, self.ship]
        steps += [self.start_job, self.queue_job, self.finish_jobs]
        try:
            for step in [self.apply, *self.random.choices(steps, k=length), self.finish_jobs]:
                step()
                self.check()
            assert files_with_secret(self.lab) == []
        finally:
            print(*self.log, sep="\n")
            for job, _ in self.jobs:
                job.communicate("\n")


@pytest.mark.parametrize("seed", range(100 if THOROUGH else 6))
def test_nothing_is_lost_or_leaked(lab, seed):
    Sequence(lab, seed).run(50)
