"""Each library applies from a manifest of one line, and then its usual import works."""

import shutil

import pytest

from tests.mirror.server import serve
from tests.program import User
from tests.slow.libraries import LIBRARIES, stocked_pool


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """One for all, since many of the stacks share their largest packages."""
    folder = tmp_path_factory.mktemp("libraries")
    with serve(stocked_pool(LIBRARIES).root, "rich") as server:
        yield User(folder, server.variables)
    shutil.rmtree(folder)


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.name)
@pytest.mark.parametrize("age", ["old", "newest"])
def test_it_applies_and_imports(user, library, age):
    requirement = f"{library.name}=={library.old}" if age == "old" else library.name
    try:
        report = user.apply(f"pip: [{requirement}]\ntarget: {{gpu: none}}\n")
        print(report["stack"], report["lessons"])
        user.python(library.statement)
    finally:
        user.tfprov("remove", "project", status=None)
        (user.folder / "stack.lock").unlink(missing_ok=True)
        user.tfprov("gc", "--max-size", "10GB")
