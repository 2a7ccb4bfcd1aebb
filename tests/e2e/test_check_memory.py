"""A check that has passed runs again only if its result could differ, and then always."""

import pytest

from tests import packages
from tests.program import statuses

BROKEN = "raise RuntimeError('broken')"
PLUGIN = {"extra.py": BROKEN, "extra-1.0.dist-info/entry_points.txt": "[host]\nx = extra"}


@pytest.fixture
def lab(lab):
    return lab.with_python()


def counted(lab, code=""):
    """Stocks `host`, and gives a function that tells how often it has been imported."""
    log = lab.root / "imports"
    log.touch()
    lab.wheel("host", files={"host.py": f"open({str(log)!r}, 'a').write('.')\n{code}"})
    return lambda: len(log.read_text())


def test_a_pass_counts_for_a_new_stack_and_after_an_addition(lab):
    imports = counted(lab, "import importlib.metadata as m\nm.entry_points(group='host')")
    lab.wheel("small", files={"small.py": "", "small-1.0.data/scripts/tool": "#!python\n"})
    lab.conda("from-conda", files={f"{packages.SITE}/other.py": ""}, depends=["python"])
    first = lab.apply("pip: [host]")
    assert statuses(lab.apply("name: second\npip: [host]")) == statuses(first)
    assert statuses(lab.apply("pip: [host, small]\nconda: [from-conda]"))["import host"] == "passed"
    assert imports() == 1
    lab.tfprov("verify")
    assert imports() == 2


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("try:\n import extra\nexcept ImportError:\n pass", {"extra.py": BROKEN}),
        ("import importlib.util as u\nassert not u.find_spec('inside')", {"inside.py": ""}),
        (
            "import importlib.metadata as m\nassert not list(m.distributions(name='extra'))",
            {"inside.py": ""},
        ),
        (
            "import importlib.metadata as m\n[p.load() for p in m.entry_points(group='host')]",
            PLUGIN,
        ),
        (
            "import pkgutil\nassert 'host_x' not in [m.name for m in pkgutil.iter_modules()]",
            {"host_x.py": ""},
        ),
        (
            "from importlib.metadata import distributions\n"
            "assert all(d.name != 'extra' for d in distributions())",
            {"inside.py": ""},
        ),
        ("import sys\nassert not hasattr(sys, 'x')", {"extra.pth": "import sys; sys.x = 1"}),
        (
            "import os\nassert os.system('helper 2>/dev/null') != 0",
            {"extra-1.0.data/scripts/helper": "#!/bin/sh\n"},
        ),
    ],
    ids=["optional", "find_spec", "metadata", "plugin", "listing", "all", "pth", "program"],
)
def test_an_addition_that_breaks_a_package_is_noticed(lab, code, files):
    counted(lab, code)
    lab.wheel("extra", files=files)
    lab.apply("pip: [host]\nskip_imports: [extra]")
    assert "`import host` failed" in lab.fails(5, "pip: [host, extra]\nskip_imports: [extra]")


def test_a_removal_an_upgrade_and_a_variable_are_noticed(lab):
    counted(lab, "import os, dep\nassert dep.__version__ == '1' and 'BAD' not in os.environ")
    lab.wheel("dep", "1")
    lab.wheel("dep", "2")
    lab.apply("pip: [host, dep==1]")
    for text in ("pip: [host]", "pip: [host, dep==2]", "pip: [host, dep==1]\nenv: {BAD: x}"):
        assert "`import host` failed" in lab.fails(5, text)
    lab.variables["BAD"] = "x"
    assert "`import host` failed" in lab.fails(5, "name: second\npip: [host, dep==1]")


def test_a_change_to_a_module_outside_the_stack_is_noticed(lab):
    lab.write("", "outside/helper.py")
    counted(lab, f"import sys\nsys.path.append({str(lab.folder / 'outside')!r})\nimport helper")
    lab.apply("pip: [host]")
    lab.write(BROKEN, "outside/helper.py")
    assert "`import host` failed" in lab.fails(5, "name: second\npip: [host]")


def test_a_failed_verify_ends_the_trust_in_earlier_passes(lab):
    counted(lab, f"import os\nassert not os.path.exists({str(lab.root / 'trouble')!r})")
    lab.apply("pip: [host]")
    (lab.root / "trouble").touch()
    lab.tfprov("verify", status=5)
    assert "`import host` failed" in lab.fails(5, "name: second\npip: [host]")
