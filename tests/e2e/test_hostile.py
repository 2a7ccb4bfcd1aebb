"""Packages, indexes, locks and manifests that are out to do harm, or are only very odd."""

import hashlib
import io
import json
import random
import stat
import tarfile
import zipfile

import pytest
import zstandard

from tests import packages
from tests.packages import PLACEHOLDER, script
from tests.program import SANITIZED, TFPROV, THOROUGH, snapshot


def capped(lab, *arguments, status):
    """What tfprov says when it has 400 MB of memory and ten seconds of processor time."""
    limits = [] if SANITIZED else ["--data=400000000", "--cpu=10"]
    return lab.tfprov(
        *limits, "--core=0", TFPROV, *arguments, program="prlimit", status=status
    ).stderr


def repeated(front, block, count):
    compressor = zstandard.ZstdCompressor(1).compressobj()
    return b"".join([*map(compressor.compress, [front, *[block] * count]), compressor.flush()])


def test_setuid_bits_never_arrive(lab):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo("tool")
        member.mode, member.size = 0o7777, 1
        archive.addfile(member, io.BytesIO(b"x"))
    lab.write(buffer.getvalue(), "a.tar")
    lab.apply("archives: [{path: a.tar}]")
    assert stat.S_IMODE((lab.prefix() / "tool").stat().st_mode) & 0o7322 == 0o100


def test_a_decompression_bomb_is_refused(lab):
    member = tarfile.TarInfo("zeros")
    member.size = 1 << 30
    lab.write(repeated(member.tobuf(), bytes(1 << 20), 1025), "a.tar.zst")
    assert "bomb" in capped(lab, "apply", lab.write("archives: [{path: a.tar.zst}]"), status=1)
    assert [file for file in lab.home.rglob("*") if file.name == "zeros"] == []


def test_an_index_past_the_limit_is_refused(lab):
    lab.with_python("3.9.0")
    with lab.write("", "index/a/index.html").open("wb") as page:
        page.truncate(1 << 30)
    lab.write("pip: [a]\nsources: {pypi: [./index]}")
    assert "larger than 128.0 MB" in capped(lab, "plan", status=4)
    if THOROUGH:
        lab.write(repeated(b"{", b" " * (1 << 20), 3000), "channel/linux-64/repodata.json.zst")
        lab.write("conda: [a]\nsources: {conda: [./channel]}")
        assert "larger than 2.00 GB" in capped(lab, "plan", status=4)


@pytest.mark.parametrize(
    "text",
    [
        "pip: [a]\n" + "#" * 2_000_000,
        "pip: " + "[" * 500_000,
        "pip: " + "{a: " * 200_000,
        "- " * 300_000,
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
        f"a: &a {'x' * 500_000}\npip: [{'*a,' * 90_000}]",
        f'pip: ["a; {"(" * 300_000}"]',
        f"conda: ['a {'(' * 300_000}']",
    ],
    ids=["size", "lists", "maps", "dashes", "aliases", "long alias", "marker", "spec"],
)
def test_a_manifest_past_the_limits_is_refused(lab, text):
    assert "remedy: " in capped(lab, "plan", lab.write(text), status=2)


@pytest.mark.parametrize("field", ["name", "version", "build", "file", "sha256", "origin"])
@pytest.mark.parametrize("source", ["conda", "pypi"])
def test_no_name_in_a_lock_leads_out(lab, source, field):
    lab.with_python().conda("a")
    lab.wheel("a2")
    lab.tfprov("lock", lab.write("conda: [a]\npip: [a2]"))
    lock = json.loads((lab.folder / "stack.lock").read_text())
    [solution] = lock["solutions"].values()
    package = next(p for p in solution["packages"] if p["source"] == source and p["name"][0] == "a")
    (outside := lab.root / "outside").mkdir()
    package[field] = "x/" + "../" * 40 + f"{outside}/x"
    lab.write(json.dumps(lock), "stack.lock")
    result = lab.tfprov("apply", "--locked", status=None)
    assert result.returncode >= 0 and "unexpected" not in result.stderr
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("field", ["version", "build", "python_site_packages_path"])
def test_no_name_in_an_index_leads_out(lab, field):
    (outside := lab.root / "outside").mkdir()
    lab.with_python().wheel("a")
    [record] = lab.pool.records.values()
    record[field] = "0/" + "../" * 40 + f"{outside}/x"
    result = lab.tfprov("apply", lab.write("pip: [a]"), status=None)
    assert result.returncode > 0 and "unexpected" not in result.stderr
    assert list(outside.iterdir()) == []


def test_no_package_can_steer_the_terminal(lab):
    code = "\x1b]0;title\x07\x9b2J"
    notice = f"echo '{code}' > $PREFIX/.messages.txt"
    for name in "ab":
        lab.conda(name, files={f"share/{code}": name, f"bin/.{name}-post-link.sh": notice})
    lab.write(
        json.dumps({"conda": ["a", "b"], "env": {"A": code}, "verify": [{"run": ["echo", code]}]})
    )
    for command in ("plan", "apply", "status", "verify", "history"):
        result = lab.tfprov(command)
        assert not set("\x1b\x07\x9b") & set(result.stdout + result.stderr), command


@pytest.mark.parametrize("folder", ["$(touch hit) `touch hit` '\" %s \\ \x1b[0m", "ö家 " * 12])
def test_a_prefix_stays_text_in_every_script(lab, folder):
    files = {"m.py": "import os\ndef f(): print(os.environ['TFPROV_PREFIX'], end='')"}
    lab.with_python().wheel(
        "m", files=files | {"m-1.0.dist-info/entry_points.txt": "[console_scripts]\ntool = m:f"}
    )
    lab.conda(
        "a",
        files={
            "etc/conda/activate.d/a.sh": "A=1",
            "bin/sh-tool": script("echo ran"),
            "lib/a.so": f"\0{PLACEHOLDER}/a\0",
        },
    )
    (lab.root / "user").mkdir()
    lab.apply("conda: [a]\npip: [m]\npersist: user", "--prefix", folder)
    prefix = str(lab.prefix("project"))
    assert f"\0{prefix}/a\0".encode() in (lab.prefix("project") / "lib/a.so").read_bytes()
    for shell, code in {
        "sh": ". ~/.profile; tool",
        "bash": f'eval "$({TFPROV} env project --shell bash)"; tool',
        "zsh": f'eval "$({TFPROV} env project --shell zsh)"; tool',
        "fish": f"{TFPROV} env project --shell fish | source; tool",
    }.items():
        assert lab.tfprov("-c", code, program=shell).stdout == prefix, shell
    assert not [path for path in snapshot(lab.root) if path.endswith("/hit")]


class Pipe(io.RawIOBase):
    """A file that cannot seek, so that a zip in it gets data descriptors."""

    def __init__(self, file):
        self.write = file.write


@pytest.mark.parametrize("zip64", [False, True])
@pytest.mark.parametrize("descriptors", [False, True])
def test_f27_a_conda_package_in_any_kind_of_zip(lab, zip64, descriptors):
    file = lab.conda("a", files={"share/a": (content := random.Random(1).randbytes(300_000))})
    original = zipfile.ZipFile(io.BytesIO(file.read_bytes()))
    with file.open("wb") as out, zipfile.ZipFile(Pipe(out) if descriptors else out, "w") as archive:
        for name in original.namelist():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(original.read(name))
    [record] = lab.pool.records.values()
    data = file.read_bytes()
    record |= {
        "sha256": hashlib.sha256(data).hexdigest(),
        "md5": hashlib.md5(data).hexdigest(),
        "size": len(data),
    }
    lab.apply("conda: [a]")
    assert (lab.prefix() / "share/a").read_bytes() == content


@pytest.mark.skipif(not THOROUGH, reason="it writes over 4 GiB; scripts/stress runs it")
def test_f27_a_member_over_four_gigabytes(lab):
    block, digest = random.Random(1).randbytes(20_000).ljust(1 << 20, b"\0"), hashlib.sha256()
    with (lab.folder / "a.zip").open("wb") as out:
        with zipfile.ZipFile(Pipe(out), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("large", "w", force_zip64=True) as member:
                for _ in range(4100):
                    member.write(block)
                    digest.update(block)
    lab.apply("archives: [{path: a.zip}]")
    with (lab.prefix() / "large").open("rb") as file:
        assert hashlib.file_digest(file, "sha256").digest() == digest.digest()
    lab.tfprov("remove", "project")
    lab.tfprov("gc")


def test_a_bundle_of_a_newer_version_is_refused(lab):
    lab.write(packages.tar({"a": "a"}), "a.tgz")
    lab.tfprov("pack", lab.write("archives: [{path: a.tgz}]"), "-o", "b")
    data = (lab.folder / "b").read_bytes()
    start = -84 - int(data[-20:])
    index = data[start:-84].replace(b'"format_version": 2', b'"format_version": 9')
    lab.write(data[:start] + index + hashlib.sha256(index).hexdigest().encode() + data[-20:], "b")
    assert "upgrade tfprov" in lab.tfprov("apply", "b", status=None).stderr
