import hashlib
import io
import json
import os
import tarfile
import zipfile

import pytest

from tests import packages
from tests.packages import PLACEHOLDER, SITE, Link, Program, script


@pytest.mark.parametrize("ending", [".conda", ".tar.bz2"])
def test_a_conda_package_is_linked_and_relocated(any_lab, ending):
    binary = f"a\0{PLACEHOLDER}/lib\0b".encode()
    files = {
        "bin/tool": script(f"echo {PLACEHOLDER}"),
        "lib/real.so": binary,
        "lib/link.so": Link("real.so"),
        "share/größe.txt": "shared",
    }
    any_lab.conda("a", files=files, ending=ending)
    any_lab.apply("conda: [a]")
    prefix = any_lab.prefix()
    assert any_lab.run("tool") == str(prefix)
    assert (prefix / "lib/link.so").read_bytes() == f"a\0{prefix}/lib".encode().ljust(
        len(binary) - 1, b"\0"
    ) + b"b"
    assert (prefix / "share/größe.txt").stat().st_mode & 0o222 == 0
    assert (prefix / "share/größe.txt").stat().st_mtime == 1_500_000_000
    assert not (prefix / "info").exists()
    assert json.loads((prefix / "conda-meta/a-1.0-0.json").read_text())["files"] == sorted(files)


def test_a_package_from_before_paths_json_and_sha256(lab):
    info = {
        "info/paths.json": None,
        "info/files": "etc/bare\netc/a b\n",
        "info/has_prefix": 'etc/bare\n"/old" text "etc/a b"\n',
    }
    files = {"etc/bare": "/opt/anaconda1anaconda2" + "anaconda3", "etc/a b": "/old", "stray": ""}
    file = lab.conda("a", files=files, info=info, ending=".tar.bz2")
    sha256 = lab.pool.records[file.name].pop("sha256")
    lab.apply("conda: [a]")
    prefix = lab.prefix()
    assert (prefix / "etc/bare").read_text() == (prefix / "etc/a b").read_text() == str(prefix)
    assert not (prefix / "stray").exists()
    assert sha256 in (lab.folder / "stack.lock").read_text()


@pytest.mark.parametrize("folder", ["plain", "with space $HOME 'ö'", "long" * 30])
def test_entry_points_run_from_any_prefix(lab, folder):
    code = "class Tool:\n    def main():\n        print(__name__)\n"
    link = json.dumps({"noarch": {"type": "python", "entry_points": ["one = one:Tool.main"]}})
    lab.with_python().conda(
        "one",
        files={"site-packages/one.py": code},
        noarch="python",
        depends=["python"],
        info={"info/link.json": link},
    )
    files = {
        "two.py": code,
        "two-1.0.dist-info/entry_points.txt": "[console_scripts]\ntwo = two:Tool.main [x]\n",
        "two-1.0.data/scripts/three": "#!python\nprint('three')\n",
    }
    lab.wheel("two", files=files)
    lab.apply("conda: [one]\npip: [two]", "--prefix", lab.root / folder)
    for name in ("one", "two", "three"):
        assert lab.tfprov(program=lab.prefix() / "bin" / name).stdout == name + "\n"
        assert lab.tfprov(program=lab.root / folder / "bin" / name).stdout == name + "\n"


def test_a_wheel_is_installed_as_the_specification_says(any_lab):
    files = {
        "a/tool": script("echo tool"),
        "a-1.0.data/purelib/a/__init__.py": "",
        "a-1.0.data/data/share/a,b.txt": "data",
        "a-1.0.data/headers/a.h": "",
        "a-1.0.data/scripts/plain": "#!/bin/sh\necho plain\n",
    }
    any_lab.with_python().wheel("a", files=files)
    any_lab.apply("pip: [a]")
    prefix = any_lab.prefix()
    assert any_lab.run(prefix / SITE / "a/tool") == "tool"
    assert any_lab.run("plain") == "plain"
    assert (prefix / f"include/python{packages.PYTHON}/a/a.h").exists()
    checked = any_lab.python(
        "import base64, hashlib, importlib.metadata as m\n"
        "for f in m.files('a'):\n"
        "    digest = base64.urlsafe_b64encode(hashlib.sha256(f.read_binary()).digest())\n"
        "    assert f.name == 'RECORD' or digest.decode() == f.hash.value + '='\n"
        "    print(f.name)"
    )
    assert sorted(checked.split()) == sorted(
        "tool __init__.py a,b.txt a.h plain METADATA WHEEL RECORD INSTALLER REQUESTED".split()
    )


def test_a_wrong_record_is_only_a_warning(lab):
    lab.with_python().wheel(
        "a", files={"a.py": "", "a-1.0.dist-info/RECORD": "a.py,sha256=AAAA,0\n"}
    )
    assert "is wrong about a.py" in lab.tfprov("apply", lab.write("pip: [a]")).stderr


def test_post_link_scripts_are_planned_run_and_heeded(lab):
    post_link = 'echo "$PKG_NAME" >> "$PREFIX/etc/a"; echo hello > "$PREFIX/.messages.txt"'
    lab.conda("a", files={"etc/a": "", "bin/.a-post-link.sh": post_link})
    lab.conda("b", files={"bin/.b-post-link.sh": "echo broken >&2; exit 3"})
    lab.conda("c", files={"bin/.c-pre-link.sh": ""})
    assert lab.json("plan", lab.write("conda: [a]"))["unknown_scripts"] == 1
    assert "hello" in lab.tfprov("apply").stderr
    assert lab.json("verify", "--files")["checks"][0]["status"] == "passed"
    changed = "conda: [a]\nenv: {A: b}"
    steps = lab.json("plan", lab.write(changed))["steps"]
    assert [step["detail"] for step in steps if step["kind"] == "script"] == ["bin/.a-post-link.sh"]
    lab.apply(changed)
    assert (lab.prefix() / "etc/a").read_text() == "a\n"
    assert "broken" in lab.fails(1, "conda: [b]")
    assert "pre-link" in lab.fails(1, "conda: [c]")


def test_of_two_packages_with_one_path_the_dependent_wins(lab):
    lab.conda("a", files={"same": "", "path": "a", "lib64/x": ""}, depends=["b"])
    lab.conda("b", files={"same": "", "path": "b", "lib64": Link("lib")})
    errors = lab.tfprov("apply", lab.write("conda: [a]")).stderr
    assert "warning: a 1.0 replaces path of b 1.0\n" in errors
    assert (lab.prefix() / "path").read_text() == "a"
    assert (lab.prefix() / "lib/x").exists()


@pytest.mark.parametrize("pack", [packages.tar, packages.zipped])
def test_an_archive_goes_where_the_manifest_says(lab, pack):
    data = pack({"tool-1/bin/tool": script("echo tool"), "tool-1/bin/alias": Link("tool")})
    lab.write(data, "downloads/tool.pack")
    lab.apply(f"""
        archives:
          - url: {lab.server.url}/absent/tool.pack
            sha256: {hashlib.sha256(data).hexdigest()}
            strip: 1
            into: opt/tool
        sources: {{files: [./downloads]}}
        env: {{PATH: {{prepend: ["${{prefix}}/opt/tool/bin"]}}}}
    """)
    assert lab.run("alias") == "tool"
    assert lab.server.requests() == []


def test_a_changed_local_archive_is_installed_again(lab):
    for content in ("one", "two"):
        lab.write(packages.tar({"file": content}), "a.tgz")
        assert lab.apply("archives: [{path: a.tgz}]")["changes"]
        assert (lab.prefix() / "file").read_text() == content


def test_zip64_and_data_descriptors(lab):
    class Pipe(io.BytesIO):
        def seek(self, *arguments):
            raise OSError

    buffer = Pipe()
    content = os.urandom(600_000)
    with zipfile.ZipFile(buffer, "w") as archive:
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            member = zipfile.ZipInfo(f"file{method}")
            member.compress_type, member.external_attr = method, 0o100755 << 16
            with archive.open(member, "w", force_zip64=True) as file:
                file.write(content)
    lab.write(buffer.getvalue(), "a.zip")
    lab.apply("archives: [{path: a.zip}]")
    for name in ("file0", "file8"):
        assert (lab.prefix() / name).read_bytes() == content
        assert os.access(lab.prefix() / name, os.X_OK)


def special_member(kind, target=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo("member")
        member.type, member.linkname = kind, target
        archive.addfile(member)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda outside: packages.tar({f"{outside}/file": "x"}),
        lambda outside: packages.tar({"../" * 30 + f"{outside}/file": "x"}),
        lambda outside: packages.zipped({"../" * 30 + f"{outside}/file": "x"}),
        lambda outside: packages.tar({"link": Link(outside), "link/file": "x"}),
        lambda outside: packages.tar(
            {"here": Link("."), "up": Link("here/here/.."), "up/file": "x"}
        ),
        lambda outside: packages.tar({"own": Link(".tfprov"), "own/pin": "x"}),
        lambda outside: packages.tar({"./a": "x", "a": Program(b"y")}),
        lambda outside: special_member(tarfile.LNKTYPE, f"{outside}/file"),
        lambda outside: special_member(tarfile.FIFOTYPE),
        lambda outside: b"<html>Please log in</html>",
    ],
)
def test_an_archive_cannot_write_outside_its_folder(lab, make):
    outside = lab.root / "outside"
    outside.mkdir()
    lab.write(make(str(outside)), "a.pack")
    assert "a.pack" in lab.fails(1, "archives: [{path: a.pack}]")
    assert list(outside.iterdir()) == []
    assert not (lab.home / "stacks/project").exists()
