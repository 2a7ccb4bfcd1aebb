"""The schema, completions and man page, and installing tfprov itself."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml

from tests.program import REPOSITORY

# Each puts a map where the schema has an object.
PLACES = [
    "X",
    "stack: {cuda: X}",
    "archives: [X]",
    "env: {A: X}",
    "build: {a: X}",
    "installers: [X]",
    "target: X",
    "sources: X",
    "verify: [X]",
    "installers: [{name: a, path: stack.yaml, installed: X}]",
]


def key_sets(node):
    if isinstance(node, dict) and node.get("additionalProperties") is False:
        yield frozenset(node["properties"])
    for child in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    ):
        yield from key_sets(child)


def test_the_schema_has_the_parsers_keys_and_takes_the_examples(lab):
    schema = json.loads(lab.tfprov("generate", "schema").stdout)
    lab.conda("a")
    found = set()
    for place in PLACES:
        text = place.replace(
            "X", "{name: a, zzzzzzzz: 1}" if place == "installers: [X]" else "{zzzzzzzz: 1}"
        )
        assert not jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text))
        error = lab.fails(2, text if place == "X" else text + "\nconda: [a]")
        found.add(frozenset(re.findall(r"\w+", error.split("remedy: ")[1].split(":")[1])))
    assert found == set(key_sets(schema))
    names = {component["name"] for component in lab.json("search")["components"]}
    assert set(schema["properties"]["stack"]["properties"]) == names
    texts = [file.read_text() for file in REPOSITORY.glob("examples/**/*.yaml")]
    for page in ("manifest", "machine"):
        texts += re.findall(
            r"```yaml\n(.*?)```", (REPOSITORY / f"docs/{page}.md").read_text(), re.S
        )
    for text in texts:
        jsonschema.validate(yaml.load(text, yaml.BaseLoader), schema)


@pytest.mark.parametrize(
    ("shell", "code"),
    [
        (
            "bash",
            (
                "source c; COMP_WORDS=(LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tfprov; "
                "echo ${COMPREPLY[@]}"
            ),
        ),
        (
            "zsh",
            (
                "words=(LINE); CURRENT=$#words; PREFIX=$words[-1]; compadd() { print -- "
                "${(M)@:#$PREFIX*} }; f() { source ./c }; f"
            ),
        ),
        ("fish", "function tfprov; end; source c; complete -C 'LINE' | cut -f1"),
    ],
)
def test_completions(lab, shell, code):
    lab.write(lab.tfprov("generate", shell).stdout, "c")
    for line, word in (("tfprov roll", "rollback"), ("tfprov apply --allow", "--allow-system")):
        assert lab.tfprov("-c", code.replace("LINE", line), program=shell).stdout.split() == [word]


def test_the_man_page_has_every_command(lab):
    page = lab.tfprov("generate", "man").stdout
    shown = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbu"],
        input=page,
        text=True,
        capture_output=True,
        check=True,
    )
    assert shown.stderr == ""
    commands = re.findall(r"^  ([a-z]+) ", lab.tfprov("--help").stdout, re.M)
    assert len(commands) > 15 and [c for c in commands if f"\n   {c}" not in shown.stdout] == []


@pytest.mark.parametrize("way", ["install", "deb"])
def test_an_installed_tfprov_applies_a_stack(lab, way):
    build, root = REPOSITORY / "build", lab.root / "root"
    if way == "install":
        subprocess.run(["cmake", "--install", build, "--prefix", root / "usr"], check=True)
    else:
        subprocess.run(
            ["cpack", "--config", build / "CPackConfig.cmake", "-B", lab.root / "deb"], check=True
        )
        [deb] = (lab.root / "deb").glob("*.deb")
        depends = subprocess.check_output(["dpkg-deb", "-f", deb, "Depends"], text=True)
        assert "libcurl4" in depends and "libarchive" in depends
        subprocess.run(["dpkg-deb", "-x", deb, root], check=True)
    assert (root / "usr/share/man/man1/tfprov.1").exists()
    lab.conda("a")
    lab.tfprov("apply", lab.write("conda: [a]"), program=root / "usr/bin/tfprov")
    assert (lab.prefix() / "share/a").exists()
