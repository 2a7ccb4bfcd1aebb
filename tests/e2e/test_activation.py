import json

import pytest

from tests.packages import PLACEHOLDER, script
from tests.program import TFPROV

AWKWARD = 'it\'s "$(touch hit)" `touch hit` $HOME \\ %s ö\nsecond line'
PROGRAM = "import json, os; print(json.dumps(dict(os.environ)))"


@pytest.fixture(params=["scripts", "none"])
def activated(lab, request):
    files = {"etc/conda/env_vars.d/a.json": json.dumps({"FROM_JSON": PLACEHOLDER, "WINS": "json"})}
    if request.param == "scripts":
        files["etc/conda/activate.d/a.sh"] = (
            'echo noise; export FROM_SCRIPT="$CONDA_PREFIX" WINS=no'
        )
    lab.with_python().conda("a", files=files)
    lab.variables |= {"LIST": "old", "GONE": "x", "EMPTY": "", "PYTHONHOME": "/nowhere"}
    env = {
        "AWKWARD": AWKWARD,
        "WINS": "manifest",
        "LIST": {"prepend": ["${prefix}/a", "b c"], "append": "z"},
        "EMPTY": {"append": "only"},
        "GONE": None,
    }
    manifest = {"stack": {"python": "3"}, "conda": ["a"], "env": env}
    lab.apply(json.dumps(manifest), "--prefix", lab.root / "it's $here")
    lab.has_scripts = request.param == "scripts"
    return lab


@pytest.mark.parametrize("way", ["run", "launcher", "sh", "bash", "zsh", "fish"])
def test_every_way_in_gives_the_same_environment(activated, way):
    lab, prefix = activated, activated.prefix()
    if way == "run":
        output = lab.python(PROGRAM)
    elif way == "launcher":
        output = lab.tfprov("-c", PROGRAM, program=prefix.parents[1] / "bin/python").stdout
    else:
        env = f"{TFPROV} env project --shell {way}"
        enter = f"{env} | source" if way == "fish" else f'eval "$({env})"'
        output = lab.tfprov("-c", f"{enter}; python -c '{PROGRAM}'", program=way).stdout
    seen = json.loads(output)
    assert seen["PATH"] == f"{prefix}/bin:/usr/bin:/bin"
    assert seen["AWKWARD"] == AWKWARD
    assert seen["LIST"] == f"{prefix}/a:b c:old:z"
    assert (seen["EMPTY"], seen["WINS"], seen["PYTHONNOUSERSITE"]) == ("only", "manifest", "1")
    assert seen["FROM_JSON"] == str(prefix)
    assert seen.get("FROM_SCRIPT") == (str(prefix) if lab.has_scripts else None)
    assert "GONE" not in seen
    assert not (lab.folder / "hit").exists()


def test_run_hands_on_arguments_and_exit_status(activated):
    assert activated.run("printf", "[%s]", "--json", "", "a b", "--") == "[--json][][a b][--]"
    activated.tfprov("run", "project", "sh", "-c", "exit 42", status=42)


def test_only_cuda_libraries_go_on_the_library_path(lab):
    files = {"lib/libcudart.so.10.0": "", "lib/libssl.so.1": "", "bin/x": script("")}
    lab.conda("a", files=files)
    lab.apply("conda: [a]")
    folder, inherited = lab.run("printenv", "LD_LIBRARY_PATH").split(":")
    assert lab.run("ls", "-L", folder) == "libcudart.so.10.0"
    assert inherited == lab.variables["LD_LIBRARY_PATH"]
