"""Secrets stay where the user put them."""

import base64
import json
import subprocess
from pathlib import Path

import pytest
import zstandard

from tests import packages
from tests.e2e.test_downloads import server
from tests.e2e.test_sources import write_project
from tests.packages import script
from tests.program import TFPROV, statuses

SECRET = "Zq7marked9Xw"
HOST = "127.0.0.1:9"


def files_with_secret(lab):
    """All but the manifest."""
    found = []
    for file in lab.root.rglob("*"):
        if file.is_symlink() or not file.is_file() or file == lab.folder / "stack.yaml":
            continue
        data = file.read_bytes()
        if data.startswith(b"tfprov-bundle\n"):
            frames = data[14 : data.rindex(b'{\n  "format"')]
            data += (
                zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True).read()
            )
        if SECRET.encode() in data:
            found.append(file)
    return found


def shows_secret(result):
    return SECRET.lower() in (result.stdout + result.stderr).lower()


@pytest.mark.parametrize("password", [SECRET, f"a/{SECRET}", f"1/{SECRET}", f"a@b#{SECRET}"])
@pytest.mark.parametrize(
    "entry",
    [
        "pip: ['--index-url=http://ada:PASSWORD@HOST/simple']",
        "pip: ['-ihttp://ada:PASSWORD@HOST/simple']",
        "pip: ['a b @ http://ada:PASSWORD@HOST/a.whl']",
        "pip: ['a @ http:/ada:PASSWORD@HOST/a.whl']",
        "pip: [a]\noverrides: ['a @ http://ada:PASSWORD@HOST/a.whl']",
        "conda: ['http://ada:PASSWORD@HOST/channel::a']",
        "stack: {python: 'http://ada:PASSWORD@HOST/'}",
        "archives: [{path: 'x http://ada:PASSWORD@HOST/a.tar'}]",
    ],
)
def test_no_error_shows_a_password(lab, entry, password):
    lab.write(entry.replace("PASSWORD", password).replace("HOST", HOST))
    result = lab.tfprov("plan", "--offline", status=None)
    assert result.returncode != 0 and "remedy" in result.stderr
    assert not shows_secret(result)


def test_a_password_with_a_slash_works(lab):
    seen = []

    def answer(request):
        seen.append(base64.b64decode(request.headers["Authorization"][6:]).decode())
        request.send_error(403)

    with server(answer) as url:
        address = url.replace("//", f"//ada:a/{SECRET}@")
        error = lab.fails(4, f"archives: [{{url: '{address}/a.tar'}}]")
    assert seen == [f"ada:a/{SECRET}"]
    assert f"cannot download {url}/a.tar" in error


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("r.txt", "git+https://ada:S@H/a.git@v1#egg=a", "git+https://H/a.git@v1#egg=a"),
        ("r.txt", "-e git+https://S@H/a.git#egg=a", "git+https://H/a.git#egg=a"),
        ("r.txt", "a @ git+ssh://git:S@H/a.git", "a @ git+ssh://git@H/a.git"),
        ("r.txt", "https://ada:x/S@H/a-1-py3-none-any.whl", "https://H/a-1-py3-none-any.whl"),
        ("r.txt", "a @ https://H/a.zip?token=S&raw=1", "a @ https://H/a.zip?raw=1"),
        ("r.txt", "a\n--extra-index-url https://ada:1/S@H/simple", "https://H/simple"),
        ("r.txt", "a\n--proxy ada:S@H", "--proxy"),
        ("e.yml", "channels: ['https://ada:S@H/lab']\ndependencies: [a]", "https://H/lab"),
        ("e.yml", "channels: ['https://H/t/S/lab']\ndependencies: [a]", "https://H/lab"),
        ("e.yml", "dependencies: ['https://H/t/S/lab::a']", "lab::a"),
        (
            "p.toml",
            "[tool.poetry.dependencies]\na = {git = 'https://ada:S@H/a'}",
            "git+https://H/a",
        ),
    ],
)
def test_init_copies_no_credentials(lab, name, text, kept):
    source = lab.write(text.replace("S", SECRET).replace("H", HOST), name)
    assert not shows_secret(lab.tfprov("init", "--from", source))
    manifest = (lab.folder / "stack.yaml").read_text()
    assert SECRET not in manifest and kept.replace("H", HOST) in manifest


VALUES = {
    "HF_TOKEN": SECRET,
    "DATABASE": f"postgresql://ada:{SECRET}@db/main",
    "OPTIONS": {"flags": ["-v", f"--password={SECRET}"]},
    "PLAIN": {"secret": f"{SECRET} it's"},
}
SEEN = [SECRET, VALUES["DATABASE"], f"-v --password={SECRET}", f"{SECRET} it's"]


@pytest.fixture(params=["scripts", "none"])
def with_secrets(lab, request):
    activation = {"etc/conda/activate.d/a.sh": "cat /proc/$$/cmdline >$HOME/../arguments"}
    lab.conda("a", files={"bin/x": script("")} | (activation if request.param == "scripts" else {}))
    (lab.root / "user").mkdir()
    checks = [
        {"run": ["printenv", "HF_TOKEN"]},
        {"run": ["echo", VALUES["DATABASE"]], "expect": SECRET},
    ]
    lab.write(json.dumps({"conda": ["a"], "env": VALUES, "persist": "user", "verify": checks}))
    return lab


def test_a_secret_variable_reaches_programs_and_nothing_else(with_secrets):
    lab = with_secrets
    for command in (
        ["plan"],
        ["plan", "--json", "--out", "saved"],
        ["apply", "saved"],
        ["status", "--json"],
        ["verify"],
        ["env"],
        ["pack", "-o", "stack.bundle"],
    ):
        assert not shows_secret(lab.tfprov(*command)), command
    assert set(statuses(lab.json("verify")).values()) == {"passed"}
    assert lab.run("printenv", *VALUES).splitlines() == SEEN
    for shell, enter in (("bash", 'eval "$({})"'), ("fish", "{} | source")):
        line = enter.format(f"{TFPROV} env --shell {shell}") + "; printenv " + " ".join(VALUES)
        assert lab.tfprov("-c", line, program=shell).stdout.splitlines() == SEEN
    assert files_with_secret(lab) == []


def test_a_new_token_needs_no_new_generation_and_a_lost_one_is_named(with_secrets):
    lab = with_secrets
    lab.apply("conda: [a]\nenv: {HF_TOKEN: first-token}")
    assert not lab.apply("conda: [a]\nenv: {HF_TOKEN: second-token}")["changes"]
    assert lab.run("printenv", "HF_TOKEN") == "second-token"
    (lab.folder / "stack.yaml").unlink()
    assert "HF_TOKEN is not set" in lab.tfprov("run", "project", "x").stderr


def test_a_bundle_takes_a_secret_from_its_caller_unless_it_is_called_public(lab):
    lab.conda("a")
    lab.write(f"conda: [a]\nenv: {{HF_TOKEN: {SECRET}, DEMO_TOKEN: {{public: for-all}}}}")
    assert "HF_TOKEN is left out" in lab.tfprov("pack", "-o", "stack.bundle").stderr
    lab.tfprov("apply", "stack.bundle")
    lab.variables["HF_TOKEN"] = "the-students-own"
    seen = lab.run("printenv", "HF_TOKEN", "DEMO_TOKEN", stack="project")
    assert seen.split() == ["the-students-own", "for-all"]


def test_a_variable_is_passed_on_at_run_time(lab):
    lab.conda("a")
    lab.variables["VAULT"] = SECRET
    manifest = "conda: [a]\nenv: {HUB: {from_env: VAULT}}\n"
    failing = "verify: [{run: [sh, -c, 'echo $HUB; exit 1']}]"
    assert SECRET not in lab.fails(5, manifest + failing)
    assert not shows_secret(lab.tfprov("apply", lab.write(manifest)))
    assert lab.run("printenv", "HUB") == SECRET
    assert not shows_secret(lab.tfprov("env"))
    del lab.variables["VAULT"]
    lab.tfprov("run", "--", "printenv", "HUB", status=1)
    assert files_with_secret(lab) == []


@pytest.mark.parametrize("value", ["{from_env: VAULT}", SECRET])
def test_a_failed_build_shows_and_stores_no_secret(lab, value):
    project = packages.project("mine", "1.0")
    project["backend.py"] = "import os; raise SystemExit('refused ' + os.environ['MY_API_KEY'])"
    for name, text in project.items():
        lab.write(text.encode(), f"mine/{name}")
    lab.with_python().variables["VAULT"] = SECRET
    error = lab.fails(1, f"pip: [./mine]\nbuild: {{mine: {{env: {{MY_API_KEY: {value}}}}}}}", "-v")
    assert "refused ***" in error and SECRET not in error
    assert files_with_secret(lab) == []


def test_an_installers_password_is_neither_shown_nor_stored(lab):
    lab.write(b'#!/bin/sh\n[ "$2" = "$WANTED" ] && touch "$3"\n', "setup.sh")
    lab.variables["WANTED"] = SECRET
    done = lab.root / "done"
    entry = f"name: t, path: setup.sh, args: [--password, {SECRET}, {done}]"
    entry += f", installed: {{file: {done}}}"
    lab.write(f"installers: [{{{entry}}}]")
    assert not shows_secret(lab.tfprov("plan", "--out", "saved"))
    assert not shows_secret(lab.tfprov("apply", "saved"))
    assert done.exists() and files_with_secret(lab) == []


@pytest.fixture
def repository(lab):
    write_project(lab.with_python(), "repository", "mine", "1.0")
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (
        ["init"],
        ["add", "."],
        [*identity, "commit", "-m", "1"],
        ["update-server-info"],
    ):
        lab.tfprov("-C", "repository", *command, program="git")
    return lab.folder / "repository"


@pytest.mark.parametrize("login", [f"ada:a/{SECRET}", SECRET])
def test_a_git_password_is_on_no_command_line(lab, repository, login):
    command_lines = []

    def answer(request):
        command_lines.append(
            subprocess.run(["sh", "-c", "cat /proc/*/cmdline"], capture_output=True).stdout
        )
        given = base64.b64decode(request.headers.get("Authorization", "Basic ")[6:]).decode()
        file = repository / ".git" / request.path.split("?")[0].removeprefix("/mine/")
        status = 401 if given.rstrip(":") != login else 200 if file.is_file() else 404
        data = file.read_bytes() if status == 200 else b""
        request.send_response(status)
        request.send_header("WWW-Authenticate", 'Basic realm="git"')
        request.send_header("Content-Length", str(len(data)))
        request.end_headers()
        request.wfile.write(data)

    if ":" in login:
        lab.write("[credential]\nhelper = store\n", "../user/.gitconfig")
    with server(answer) as url:
        lab.apply(f"pip: ['mine @ git+{url.replace('//', f'//{login}@')}/mine']")
    assert lab.python("import mine; print(mine.__version__)") == "1.0"
    assert all(b"remote-http" in lines and SECRET.encode() not in lines for lines in command_lines)
    assert files_with_secret(lab) == []


def test_an_ssh_address_keeps_its_user(lab, repository):
    lab.variables["GIT_SSH_COMMAND"] = """sh -c 'test "$1" = git@lab && eval "$2"' ssh"""
    lab.variables["GIT_SSH_VARIANT"] = "simple"
    address = f"ssh://git@lab{repository}"
    lab.apply(f"pip: ['mine @ git+{address}']")
    assert address in lab.tfprov("export", "--format", "pylock").stdout
    lab.tfprov("pack", "-o", "stack.bundle")
    lab.tfprov("apply", "stack.bundle", "--prefix", "packed")
    for stack in ("stack.yaml", "./packed"):
        [record] = Path(lab.prefix(stack)).glob("lib/*/site-packages/mine-*/direct_url.json")
        assert json.loads(record.read_text())["url"] == address
