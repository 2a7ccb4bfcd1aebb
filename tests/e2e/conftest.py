import functools
import os
from contextlib import ExitStack

import pytest

from tests import packages
from tests.mirror.server import serve
from tests.mirror.site import Pool
from tests.program import User


@functools.cache
def _python():
    return packages.conda("python", packages.PYTHON + ".0", packages.python_files())


class Lab(User):
    """A user with a mirror of tiny packages, which is published when tfprov next runs."""

    def __init__(self, root, style, stack):
        super().__init__(root, {"BUILD_LOG": str(root / "builds")})
        (root / "builds").touch()  # A build finds it above its own folder.
        self.with_standin_driver()
        self.pool = Pool(root / "mirror")
        self.server = stack.enter_context(serve(self.pool.root, style))
        self.variables |= self.server.variables
        self.clock = 0
        self.stale = True

    def start(self, *arguments, **options):
        if self.stale:
            self.pool.publish()
            # nginx's ETag is a size and a time in whole seconds, and tests publish faster.
            self.clock += 1
            for index in self.pool.root.glob("rich/**/*"):
                if index.name.startswith(("repodata", "index.")):
                    os.utime(index, (self.clock, self.clock))
            self.stale = False
        return super().start(*arguments, **options)

    def conda(self, name, version="1.0", files=None, **options):
        files = {f"share/{name}": version} if files is None else files
        return self._stock_conda(*packages.conda(name, version, files, **options))

    def wheel(self, name, version="1.0", requires=(), **options):
        return self.stock(*packages.wheel(name, version, requires, **options))

    def sdist(self, name, version="1.0", requires=(), **options):
        return self.stock(*packages.sdist(name, version, requires, **options))

    def with_python(self, *listed_only):
        """A Python that runs, or else these versions, which can only be planned."""
        if not listed_only:
            self._stock_conda(*_python())
        for version in listed_only:
            self.conda("python", version)
        self.wheel("pip", tag="py2.py3-none-any")
        return self

    def stock(self, file, data):
        (self.pool.pypi / file).write_bytes(data)
        self.stale = True
        return self.pool.pypi / file

    def builds(self):
        return (self.root / "builds").read_text().split()

    def _stock_conda(self, file, data, record):
        file = self.pool.key(record["subdir"], file)
        (self.pool.conda / file).parent.mkdir(exist_ok=True)
        (self.pool.conda / file).write_bytes(data)
        self.pool.records[file] = dict(record)
        self.stale = True
        return self.pool.conda / file


@pytest.fixture
def lab(tmp_path):
    with ExitStack() as stack:
        yield Lab(tmp_path, "rich", stack)


@pytest.fixture(params=["rich", "bare"])
def any_lab(tmp_path, request):
    with ExitStack() as stack:
        yield Lab(tmp_path, request.param, stack)


@pytest.fixture
def lab_in(tmp_path):
    """Gives a function that makes a lab whose mirror has a certain style."""
    with ExitStack() as stack:
        yield lambda style: Lab(tmp_path, style, stack)
