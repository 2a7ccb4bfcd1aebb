import os
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from tests.mirror.fill import default_root, fill, manifest_text
from tests.mirror.server import serve
from tests.program import REPOSITORY, User
from tests.wine import TFPROV_EXE, OnWindows, wine_server


@contextmanager
def _starter(folder, style, kind=User):
    """Gives a function that stocks the mirror for a stack, and returns a user who has it."""
    if not shutil.which("micromamba"):
        pytest.skip("filling the mirror needs micromamba")
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)

        def start(name):
            fill(default_root(), name)
            server = stack.enter_context(serve(default_root(), style))
            user = kind(folder, server.variables).with_standin_driver()
            user.server = server
            user.write(manifest_text(name))
            if (lock := REPOSITORY / "examples" / f"{name}.lock").exists():
                shutil.copy(lock, user.folder / "stack.lock")
            return user

        yield start


@pytest.fixture(params=os.environ.get("TFPROV_TEST_STYLES", "rich bare").split())
def example(request, tmp_path):
    with _starter(tmp_path, request.param) as start:
        yield start


@pytest.fixture
def stocked(tmp_path):
    with _starter(tmp_path, "rich") as start:
        yield start


@pytest.fixture
def on_windows(tmp_path):
    if not TFPROV_EXE.exists():
        pytest.skip("tfprov.exe is not built; scripts/windows does that")
    with wine_server(), _starter(tmp_path, "rich", OnWindows) as start:
        yield start
