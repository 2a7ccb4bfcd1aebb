"""`run`, launchers and activation."""

import json
import re
import shutil
import subprocess

import pytest

from tests.mirror.fill import default_root, micromamba
from tests.mirror.site import Pool
from tests.windows.conftest import fields
from tests.wine import TFPROV_EXE, dos

WORDS = [
    "",
    "a b",
    'say "hi"',
    "back\\",
    'both\\"',
    "trail \\",
    "%PATH%",
    "a&b|c>d^",
    "ö家한",
    "*",
    "two\nlines",
]
ODD = 'a "b & c" ’d’ %OS% & e ^f $(g) `h ö家한'


@pytest.fixture
def lab(lab):
    return lab.with_tool()


def test_arguments_and_exit_statuses_pass_through_run_and_launchers(lab):
    lab.apply("conda: [tool]")
    launcher = lab.home / "stacks/project/bin/tool.exe"
    assert lab.ask(*WORDS) == WORDS == fields(lab.tfprov(*WORDS, program=launcher).stdout)
    lab.tfprov("run", "project", "--", "tool", "exit", "42", status=42)
    lab.tfprov("exit", "43", status=43, program=launcher)
    assert (
        "cannot start nothing" in lab.tfprov("run", "project", "--", "nothing", status=127).stderr
    )


def test_launchers_follow_the_active_generation(lab):
    lab.conda("a")
    lab.apply("conda: [tool]\nenv: {N: one}")
    launcher = lab.home / "stacks/project/bin/tool.exe"
    lab.apply("conda: [tool]\nenv: {N: two}")
    assert fields(lab.tfprov("$N", program=launcher).stdout) == ["two"]
    lab.apply("conda: [a]")
    assert not launcher.exists()
    lab.tfprov("rollback", "project", "1")
    assert fields(lab.tfprov("$N", program=launcher).stdout) == ["one"]


def test_apply_mends_the_launchers_when_tfprov_has_moved(lab):
    first = lab.write(TFPROV_EXE.read_bytes(), "old/tfprov.exe")
    lab.tfprov("apply", lab.write("conda: [tool]").name, program=first)
    first.unlink()
    launcher = lab.home / "stacks/project/bin/tool.exe"
    assert "tfprov apply" in lab.tfprov("a", program=launcher, status=1).stderr
    lab.tfprov("apply")
    assert fields(lab.tfprov("a", program=launcher).stdout) == ["a"]


def test_a_batch_file_gets_its_arguments_as_text(lab):
    lab.conda("a", files={"Scripts/pass.bat": "@tool %*\r\n"})
    lab.apply("conda: [a, tool]")
    words = ["a b", "c&echo pwned", "d|e", "f \\"]
    assert fields(lab.run("pass", *words)) == words
    assert "line break" in lab.tfprov("run", "project", "--", "pass", "a\nb", status=2).stderr


@pytest.fixture
def odd(lab):
    """F22: the prefix and an entry of PATH are beyond every code page."""
    lab.variables |= {
        "TFPROV_HOME": str(lab.root / "ö家한 (x86)"),
        "WINEPATH": "C:\\ö家한",
        "GONE": "1",
    }
    lab.apply(
        "conda: [tool]\nenv: "
        + json.dumps({"ODD": ODD, "GONE": None, "LIST": {"append": ["a", "b"]}}, ensure_ascii=False)
    )
    return lab


def check_activation(lab, values, prefix):
    odd, gone, listed, path = values
    assert (odd, gone, listed) == (ODD, "", "a;b")
    assert (
        path.startswith(prefix + ";")
        and prefix + "\\Scripts" in path.split(";")
        and "C:\\ö家한" in path.split(";")
    )


def test_f22_run_and_cmd(odd):
    names = ["$ODD", "$GONE", "$LIST", "$PATH"]
    check_activation(odd, odd.ask(*names), dos(odd.prefix()))
    code = odd.start("env", "--shell", "cmd", text=False, encoding=None, errors=None).communicate()[
        0
    ]
    assert code.index(b'chcp.com" 65001') < code.index("ö".encode())
    # Wine's cmd ignores chcp. In this locale it has the code page that the script asks for.
    (odd.root / "hi_IN.UTF-8").symlink_to("/usr/lib/locale/C.utf8")
    odd.variables |= {"LOCPATH": str(odd.root), "LC_ALL": "hi_IN.UTF-8"}
    odd.write(code, "activate.bat")
    odd.write(b"@call activate.bat\r\n@tool " + " ".join(names).encode() + b"\r\n", "use.bat")
    check_activation(
        odd, fields(odd.tfprov("/c", "use.bat", program="cmd").stdout), dos(odd.prefix())
    )


def test_f22_powershell(odd):
    code = odd.tfprov("env", "--shell", "powershell").stdout
    assert code.isascii()
    if not shutil.which("micromamba"):
        pytest.skip("fetching PowerShell needs micromamba")
    # PowerShell 7 for Linux stands in for that of Windows, which does not run under Wine.
    pwsh = default_root() / "clients/powershell/powershell/pwsh"
    if not pwsh.exists():
        micromamba(Pool(default_root()), "create", "-y", "-p", str(pwsh.parents[1]), "powershell")
    script = "$input | Invoke-Expression; "
    script += '@($env:ODD, "$env:GONE", $env:LIST, $env:PATH) | ConvertTo-Json'
    variables = {
        "PATH": "C:\\ö家한",
        "GONE": "1",
        "HOME": str(odd.root),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    output = subprocess.check_output(
        [pwsh, "-NoProfile", "-Command", script], input=code, text=True, env=variables
    )
    values = json.loads(output)
    values[3] = re.sub(r";/[^;:]*:", ";", values[3])  # It puts its own folder in front.
    check_activation(odd, values, dos(odd.prefix()))
