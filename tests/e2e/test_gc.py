import os
import subprocess
import time

from tests.packages import script
from tests.program import snapshot, statuses


def stock(lab, count):
    for number in range(1, count + 1):
        lab.conda(
            "a",
            str(number),
            {
                "share/a": str(number) * 1000,
                "bin/wait": script("echo ready; read x; cat $TFPROV_PREFIX/share/a"),
            },
        )


def generations(lab):
    return [entry["generation"] for entry in lab.json("history")["generations"]]


def test_it_keeps_the_way_back_and_what_a_job_is_using(lab):
    stock(lab, 4)
    lab.apply("conda: [a=1]")
    job = lab.start("run", "project", "--", "wait", stdin=subprocess.PIPE)
    assert job.stdout.readline() == "ready\n"
    for number in (2, 3, 4):
        lab.apply(f"conda: [a={number}]")
    before = snapshot(lab.home)
    pretended = lab.json("gc", "--dry-run")
    assert snapshot(lab.home) == before
    report = lab.json("gc")
    assert report == pretended | {"dry_run": False}
    assert (report["generations"], report["entries"]) == ({"project": [2]}, 1)
    assert job.communicate("\n")[0] == "1" * 1000
    assert lab.json("gc", "--keep-days", "0")["generations"] == {"project": [1]}
    assert sorted(generations(lab)) == [3, 4]
    lab.tfprov("rollback")
    assert lab.json("gc", "--keep", "0")["generations"] == {}
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"
    assert not [s for s in lab.json("apply", "--offline")["steps"] if s["kind"] == "download"]


def test_a_size_limit_takes_the_oldest_unused_first(lab):
    stock(lab, 3)
    for number in (1, 2, 3):
        lab.apply(f"conda: [a={number}]")
    total = lab.json("gc", "--keep", "0", "--max-size", "1GB")["bytes_left"]
    assert lab.json("gc", "--max-size", str(total - 1))["entries"] == 1
    kinds = [
        {s["kind"] for s in lab.json("plan", lab.write(f"conda: [a={n}]"))["steps"]} for n in (1, 2)
    ]
    assert ["download" in found for found in kinds] == [True, False]
    assert "more than --max-size" in lab.tfprov("gc", "--max-size", "1").stderr


def test_built_wheels_stay_and_gc_waits_for_an_apply(lab):
    lab.with_python().sdist("built", "1.0")
    linking = lab.root / "linking"
    lab.conda("slow", files={"bin/.slow-post-link.sh": f"touch {linking}; sleep 0.3"})
    lab.apply("pip: [built]")
    assert lab.json("gc")["entries"] == 0
    lab.tfprov("remove", "project")
    applying = lab.start("apply", lab.write("pip: [built]\nconda: [slow]"))
    while not linking.exists() and applying.poll() is None:
        time.sleep(0.01)
    lab.tfprov("gc")
    assert applying.wait() == 0
    assert statuses(lab.json("verify", "--files"))["files"] == "passed"


def test_unfinished_downloads_go_once_they_are_old(lab):
    old, new = (lab.write("x", lab.home / "cache/v1/downloads" / name) for name in "ab")
    os.utime(old, (1, 1))
    lab.tfprov("gc")
    assert list(new.parent.iterdir()) == [new]
