"""conda channels as the real ones behave. S2 and the like name the cases."""

import hashlib
import json

import msgpack
import pytest
import zstandard

from tests import packages
from tests.program import User, versions


def write_channel(folder, content, sharded, info=None):
    """`content` has the form of a shard. Its records are all in every shard that names them."""
    folder = folder / "linux-64"
    (folder / "shards").mkdir(parents=True, exist_ok=True)
    if not sharded:
        return (folder / "repodata.json").write_text(json.dumps({"info": info or {}} | content))

    def of(name, records):
        return {key: record for key, record in records.items() if record["name"] == name}

    groups = [content.get("packages.conda", {}), *content.get("v3", {}).values()]
    shards = {}
    for name in {record["name"] for group in groups for record in group.values()}:
        shard = {
            "packages.conda": of(name, groups[0]),
            "v3": {ending: of(name, own) for ending, own in content.get("v3", {}).items()},
            "removed": content.get("removed", []),
        }
        data = zstandard.compress(msgpack.packb(shard))
        shards[name] = hashlib.sha256(data).digest()
        (folder / "shards" / f"{shards[name].hex()}.msgpack.zst").write_bytes(data)
    index = {"info": {"shards_base_url": "./shards/"} | (info or {}), "shards": shards}
    (folder / "repodata_shards.msgpack.zst").write_bytes(zstandard.compress(msgpack.packb(index)))


def records(*specs, ending=""):
    made = [packages.conda(name, version, {}, **fields) for name, version, fields in specs]
    return {file.removesuffix(".conda") + ending: record for file, _, record in made}


@pytest.fixture
def user(tmp_path):
    return User(tmp_path, {"TFPROV_CONDA_BASE": str(tmp_path)}).with_standin_driver()


def test_s2_a_digest_that_is_a_list_of_numbers_catches_a_wrong_file(lab_in):
    lab = lab_in("prefix")
    lab.conda("a").write_bytes(packages.conda("a", "1.0", {"share/a": "other"})[1])
    assert "checksum" in lab.fails(4, "conda: [a]")


def test_a_record_with_no_checksum_is_not_taken_silently(lab):
    file = lab.conda("a").name
    del lab.pool.records[file]["sha256"], lab.pool.records[file]["md5"]
    assert f"gives no checksum for {file}" in lab.tfprov("lock", lab.write("conda: [a]")).stderr


@pytest.mark.parametrize("sharded", [False, True])
def test_s13_records_under_v3_with_conditions_extras_and_flags(user, sharded):
    needs = [
        'windows[when="__win"]',
        'old[when="__unix and (base<2 or absent)"]',
        'new[version=">=1",when="base[version=\'>=2\']"]',
        'base[extras=[fast],flags=["blas:*"],build_number=0]',
    ]
    extras = {"extra_depends": {"fast": ["quick"], "other": ["absent"]}, "flags": ["blas:mkl"]}
    plain = [(name, "1", {}) for name in ("top", "windows", "old", "new", "quick")]
    later = [("top", "2", {"depends": needs}), ("base", "1", extras), ("base", "2", extras)]
    content = {
        "packages.conda": records(*plain, ("base", "3", {}), ending=".conda"),
        "v3": {"conda": records(*later), "whl": records(("top", "3", {}))},
    }
    write_channel(user.root / "conda-forge", content, sharded, {"repodata_revisions": {"v3": {}}})
    assert user.solve("conda: [top]") == {"top": "2", "base": "2", "new": "1", "quick": "1"}
    assert user.solve("conda: [top, base=1]") == {"top": "2", "base": "1", "old": "1", "quick": "1"}
    report = user.json("plan", user.write("conda: ['base[version=2, extras=fast]']"))
    assert {p["file"] for p in report["packages"]} == {"base-2-0.conda", "quick-1-0.conda"}
    assert report["notes"] == []

    write_channel(user.root / "conda-forge", content, sharded, {"repodata_revisions": {"v4": {}}})
    assert "cannot read" in user.json("plan")["notes"][0]


def test_s14_what_a_shard_lists_as_removed_is_not_chosen(user):
    listed = records(("a", "1", {}), ("a", "2", {}), ending=".conda")
    content = {"packages.conda": listed, "removed": ["a-2-0.conda"]}
    write_channel(user.root / "conda-forge", content, sharded=True)
    assert user.solve("conda: [a]") == {"a": "1"}


def test_s11_defaults_stands_for_its_channels(user):
    for channel, name in (("pkgs/main", "a"), ("pkgs/r", "b"), ("defaults", "a")):
        file, data, record = packages.conda(name, "9" if channel == "defaults" else "1", {name: ""})
        write_channel(user.root / channel, {"packages.conda": {file: record}}, sharded=False)
        (user.root / channel / "linux-64" / file).write_bytes(data)
    user.variables |= {"TFPROV_CONDA_BASE": "", "SITE": str(user.root)}
    settings = "channel_alias: $SITE\ndefault_channels: ['${SITE}/pkgs/main', '$SITE/pkgs/r']"
    user.write(settings, "../user/.condarc")
    assert versions(user.apply("conda: [a, b]\nsources: {conda: defaults}")) == {"a": "1", "b": "1"}
