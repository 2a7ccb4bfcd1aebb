"""The resolver scenarios of astral-sh/packse, read from ../shared/data when that is there."""

import json

import pytest

from tests.program import REPOSITORY, versions

FILE = REPOSITORY.parent / "shared/data/resolver/scenarios.jsonl"
SCENARIOS = [json.loads(line) for line in FILE.read_text().splitlines()] if FILE.exists() else []
# tfprov takes a pre-release when nothing else fits, and keeps to an upper bound on Python.
OTHER_POLICIES = {"prerelease-needs-root-opt-in": True, "python-upper-bound-ignored": False}
# As pip does, it takes a yanked release for a dependency's exact pin too.
OTHER_OUTCOMES = {"transitive-yanked-and-unyanked-dependency": True}


@pytest.mark.skipif(not SCENARIOS, reason="../shared/data/resolver is not there")
@pytest.mark.parametrize("scenario", SCENARIOS or [{"name": "none"}], ids=lambda s: s["name"])
def test_scenario(lab, scenario):
    lab.with_python(".".join([*scenario["python"].split("."), "0"][:3]))
    for name, releases in scenario["packages"].items():
        for version, release in releases.items():
            requires = release["requires"] + [
                f"{line}; extra == '{extra}'"
                for extra, lines in release["extras"].items()
                for line in lines
            ]
            for tag in release["wheel_tags"]:
                file = lab.wheel(
                    name, version, requires, tag=tag, python=release["requires_python"]
                )
                if release["yanked"]:
                    lab.pool.yanked.add(file.name)
    manifest = json.dumps({"pip": scenario["root"], "prereleases": scenario["prereleases"]})
    expected = scenario["expected"]

    is_satisfiable = OTHER_POLICIES.get(scenario["policy"], expected["satisfiable"])
    if not OTHER_OUTCOMES.get(scenario["name"], is_satisfiable):
        error = lab.fails(3, manifest, command="plan")
        assert len(error.splitlines()) <= 12
        return
    solution = versions(lab.json("plan", lab.write(manifest)))
    del solution["python"], solution["pip"]
    assert solution == expected["packages"] if expected["packages"] else solution
