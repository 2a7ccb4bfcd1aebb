"""The source keeps to its layers. docs/development.md describes them."""

import re

from tests.program import REPOSITORY

ENGINE = """values manifest lock catalog target stack layout interfaces resolve bundle link supply
    install verify outside plan pipeline"""
PLUGINS = """binaries clients python conda pypi archive nvidia loader imports probe env installers
    exchange oci"""
# A folder may include only itself and those before it. A new plugin comes after the others.
ORDER = [
    "base",
    "cache",
    *(f"engine/{name}" for name in ENGINE.split()),
    *(f"plugins/{name}" for name in PLUGINS.split()),
    "plugins",
    "cli",
]


def sources(*folders):
    for folder in folders:
        for file in sorted((REPOSITORY / folder).rglob("*.[ch]pp")):
            yield file.relative_to(REPOSITORY).as_posix(), file.read_text()


def rank(path):
    return next(i for i, folder in enumerate(ORDER) if path.startswith(folder + "/"))


def mentions(pattern, *folders):
    return [(path, word) for path, text in sources(*folders) for word in re.findall(pattern, text)]


def test_no_include_runs_back():
    includes = mentions(r'#include "(.*)"', "base", "cache", "engine", "plugins", "cli")
    generated = "plugins/default_indexes.hpp"
    assert len(includes) > 500
    assert [(a, b) for a, b in includes if b != generated and rank(b) > rank(a)] == []


def test_the_engine_knows_no_package_format_or_framework():
    words = r'(?i)pypi|site-packages|dist-info|tensorflow\b(?!: 1\.3)|torch|"conda"|"pip"'
    assert mentions(words, "engine") == []


def test_only_the_platform_knows_what_it_was_compiled_for():
    assert mentions(r"kOnWindows|_WIN32", "engine", "plugins", "cli") == [
        ("engine/values/platform.cpp", "kOnWindows")
    ]


def test_only_the_pipeline_and_the_commands_see_all_the_stages():
    users = {path for path, _ in mentions(r"\bStages\b", "engine", "plugins")}
    assert {path.rsplit("/", 1)[0] for path in users} == {"engine/pipeline"}
