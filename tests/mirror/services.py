"""How the real services answer, as far as their source, documents and recorded answers show.

Each class gives the rich site's packages in its service's way. Two hosts serve it: `url`, and
`storage` for those that keep files elsewhere. What a service does not have is served as by `rich`.
"""

from __future__ import annotations

import base64
import hashlib
import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import msgpack
import zstandard

from .site import Record

JSON_PAGE = "application/vnd.pypi.simple.v1+json"
SHARD_INDEX = "repodata_shards.msgpack.zst"


@dataclass
class Answer:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    file: str = ""  # Below the rich site. nginx sends it, with validators and ranges.


def redirect(status: int, place: str) -> Answer:
    return Answer(status, headers={"Location": place})


def links(anchors: list[tuple[str, str, dict[str, str]]]) -> Answer:
    """From each link's text, address and further attributes."""
    lines = [
        f'<a href="{html.escape(href)}"'
        + "".join(f' {key}="{html.escape(value)}"' for key, value in more.items())
        + f">{text}</a><br/>"
        for text, href, more in anchors
    ]
    page = "<!DOCTYPE html>\n<html><body>\n" + "\n".join(lines) + "\n</body></html>"
    return Answer(body=page.encode(), headers={"Content-Type": "text/html"})


def attributes(entry: Record) -> dict[str, str]:
    found = {"data-requires-python": entry["requires-python"]} if entry["requires-python"] else {}
    return found | ({"data-yanked": ""} if entry["yanked"] else {})


class Service:
    def __init__(self, site: Path, url: str, storage: str) -> None:
        self.site, self.url, self.storage = site, url, storage

    def pip_settings(self) -> dict[str, str]:
        return {"index-url": f"{self.url}/simple"}

    def conda_settings(self) -> dict[str, object]:
        return {"channel_alias": f"{self.url}/conda"}

    def entries(self, project: str) -> list[Record]:
        page = self.site / "simple" / project / "index.json"
        return list(json.loads(page.read_text())["files"]) if page.exists() else []

    def unpack(self, path: str) -> Record:
        return dict(msgpack.unpackb(zstandard.decompress((self.site / path[1:]).read_bytes())))

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        if path.startswith("/simple/") and path.endswith("/"):
            return Answer(file=path + "index.json", headers={"Content-Type": JSON_PAGE})
        return Answer(file=path)


class Warehouse(Service):
    """PyPI: the form of a page goes by `Accept`, and files lie on another host."""

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        if path.startswith("/packages/"):
            return Answer(file="/files/" + path.rsplit("/", 1)[1])
        asked = re.fullmatch(r"/simple/([^/]+)/?", path)
        if not asked:
            return super().answer(path, headers)
        project = re.sub(r"[-_.]+", "-", asked[1]).lower()
        if path != f"/simple/{project}/":
            return redirect(301, f"{self.url}/simple/{project}/")
        if not (entries := self.entries(project)):
            return Answer(404, b"404 Not Found")
        for entry in entries:
            digest = entry["hashes"]["sha256"]
            folder = f"{digest[:2]}/{digest[2:4]}/{digest[4:]}"
            entry["url"] = f"{self.storage}/packages/{folder}/{quote(entry['filename'])}"
            entry["data-dist-info-metadata"] = entry.setdefault("core-metadata", False)
            entry["upload-time"] = entry["upload-time"].replace("Z", ".000001Z")
            entry["provenance"] = None
        if JSON_PAGE not in headers.get("Accept", ""):
            return links(
                [
                    (e["filename"], f"{e['url']}#sha256={e['hashes']['sha256']}", attributes(e))
                    for e in entries
                ]
            )
        page = {"meta": {"api-version": "1.4", "_last-serial": 1}, "files": entries}
        body = json.dumps(page | {"name": project, "project-status": {"status": "active"}}).encode()
        tag = f'"{hashlib.sha256(body).hexdigest()[:22]}"'
        if headers.get("If-None-Match", "").removeprefix("W/") == tag:
            return Answer(304, headers={"ETag": tag})
        return Answer(body=body, headers={"Content-Type": JSON_PAGE, "ETag": tag})


class PyTorch(Warehouse):
    """PyTorch's index, as an extra one in front of PyPI. It is an object store. It has the labelled
    builds, and a copy of the first file of some common projects, all dated by its last backfill."""

    COPIED = ("numpy", "pip", "setuptools", "six", "typing-extensions", "requests")
    DENIED = Answer(403, b"<Error><Code>AccessDenied</Code></Error>", {"Server": "AmazonS3"})

    def pip_settings(self) -> dict[str, str]:
        return super().pip_settings() | {"extra-index-url": f"{self.url}/vendor/pytorch/cpu"}

    def entries(self, project: str) -> list[Record]:
        return [entry for entry in super().entries(project) if "+" not in entry["filename"]]

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        asked = re.fullmatch(r"/(?:vendor/pytorch|whl)/(\w+)/(.*)", path)
        if not asked:
            return super().answer(path, headers)
        label, name = asked.groups()
        if not name.endswith("/"):
            exists = (self.site / "files" / name).is_file()
            return Answer(file=f"/files/{name}") if exists else self.DENIED
        everything = Service.entries(self, name[:-1])
        entries = [entry for entry in everything if f"+{label}-" in entry["filename"]]
        entries += everything[:1] if name[:-1] in self.COPIED else []
        more = {"data-upload-time": "2026-03-02T00:00:00Z"}
        anchors = [
            (file, f"/whl/{label}/{quote(file)}#sha256={entry['hashes']['sha256']}", more)
            for entry in entries
            if (file := entry["filename"])
        ]
        return links(anchors) if anchors else self.DENIED


class Jax(Service):
    """JAX's pages: one for all files, with no checksums and no metadata. Here pip has no index."""

    def pip_settings(self) -> dict[str, str]:
        return {"no-index": "true", "find-links": f"{self.url}/jax_releases.html"}

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        if path.startswith("/nocuda/"):
            return Answer(file="/files/" + path.rsplit("/", 1)[1])
        if path != "/jax_releases.html":
            return super().answer(path, headers)
        names = sorted(f.name for f in self.site.glob("files/*") if f.suffix != ".metadata")
        return links([(f"nocuda/{n}", f"{self.storage}/nocuda/{quote(n)}", {}) for n in names])


class Anaconda(Service):
    """The main conda host: most channels have no shards, and packages lie behind signed links."""

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        if path.endswith(SHARD_INDEX):
            return Answer(404, b'{"error": "not found"}')
        if path.startswith("/conda/") and path.endswith((".conda", ".tar.bz2")):
            return redirect(302, f"{self.storage}/signed{quote(path)}?X-Amz-Signature=0a1b")
        return super().answer(path.removeprefix("/signed"), headers)


class Prefix(Service):
    """The second conda host: shards and packages lie elsewhere, and digests are lists."""

    def __init__(self, site: Path, url: str, storage: str) -> None:
        super().__init__(site, url, storage)
        self.shards: dict[str, bytes] = {}

    def shard(self, path: str) -> list[int]:
        shard = self.unpack(path)
        for record in (*shard["packages"].values(), *shard["packages.conda"].values()):
            record |= {key: list(record[key]) for key in ("md5", "sha256") if key in record}
        data = zstandard.compress(msgpack.packb(shard))
        self.shards[hashlib.sha256(data).hexdigest()] = data
        return list(hashlib.sha256(data).digest())

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        folder, name = path.rsplit("/", 1)
        if folder == "/shards":
            return Answer(body=self.shards[name.split(".")[0]])
        if folder.startswith("/conda/") and name.endswith((".conda", ".tar.bz2")):
            return redirect(303, f"{self.storage}/stored{quote(path)}")
        if name != SHARD_INDEX or not (self.site / path[1:]).exists():
            return super().answer(path.removeprefix("/stored"), headers)
        index = self.unpack(path)
        index["info"] |= {
            "base_url": f"{self.url}{folder}",
            "shards_base_url": f"{self.storage}/shards/",
        }
        for package, digest in index["shards"].items():
            index["shards"][package] = self.shard(f"{folder}/shards/{digest.hex()}.msgpack.zst")
        return Answer(body=zstandard.compress(msgpack.packb(index)))


class Artifactory(Service):
    """It wants a password, has only HTML pages, and answers 501 for shards and a suffix range."""

    LOGIN = "ada:s3cret"

    def address(self, path: str) -> str:
        return self.url.replace("://", f"://{self.LOGIN}@") + "/artifactory/api/" + path

    def pip_settings(self) -> dict[str, str]:
        return {"index-url": self.address("pypi/pypi/simple")}

    def conda_settings(self) -> dict[str, object]:
        return {"channels": [self.address("conda/conda-forge-remote")]}

    def answer(self, path: str, headers: Mapping[str, str]) -> Answer:
        if not path.startswith("/artifactory/"):
            return Answer(file=path) if path.startswith(("/files/", "/vendor/")) else Answer(404)
        if (
            headers.get("Authorization")
            != "Basic " + base64.b64encode(self.LOGIN.encode()).decode()
        ):
            return Answer(401, headers={"WWW-Authenticate": 'Basic realm="Artifactory Realm"'})
        if path.endswith(SHARD_INDEX) or headers.get("Range", "").startswith("bytes=-"):
            return Answer(501, b'{"errors": [{"status": 501}]}')
        kind, _, rest = path.removeprefix("/artifactory/api/").split("/", 2)
        if kind == "conda":
            return Answer(file=f"/conda/conda-forge/{rest}")
        if rest.startswith("packages/"):
            return Answer(file="/files/" + rest.rsplit("/", 1)[1])
        anchors = [
            (
                entry["filename"],
                f"../../packages/packages/{quote(entry['filename'])}#sha256={entry['hashes']['sha256']}",
                attributes(entry) | {"rel": "internal"},
            )
            for entry in self.entries(rest.split("/")[1])
        ]
        return links(anchors) if anchors else Answer(404)


SERVICES: dict[str, type[Service]] = {
    "pypi": Warehouse,
    "pytorch": PyTorch,
    "jax": Jax,
    "anaconda": Anaconda,
    "prefix": Prefix,
    "artifactory": Artifactory,
}
