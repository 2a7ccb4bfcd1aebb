"""`image`, held against skopeo, umoci, crun and a real registry. The packages are tiny."""

import json
import os
import shutil
import struct
import tarfile
import urllib.request

import pytest

from tests import packages
from tests.e2e.test_downloads import server
from tests.lab.tools import Container, base_from, copy_programs, inspect, needs_root, registry, run
from tests.packages import PLACEHOLDER, Link, script
from tests.program import User

MANIFEST = (
    "name: s\nconda: [tool]\npip: [a, built, ./local-1.0-py3-none-any.whl]\n"
    "env: {OWN: '${prefix}/x'}\n"
)


GLIBC = ("dl.so.2", "m.so.6", "pthread.so.0", "resolv.so.2", "rt.so.1")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    copy_programs(
        folder / "root",
        "/bin/sh",
        "/bin/bash",
        "/bin/cat",
        *(f"/lib/x86_64-linux-gnu/lib{name}" for name in GLIBC),
    )
    return base_from(folder / "root", folder / "layout")


@pytest.fixture
def user(lab):
    lab.with_python().conda(
        "tool",
        files={
            "bin/tool": script(
                f"echo {PLACEHOLDER} $OWN $FROM_BASE $FROM_SCRIPT; cat $CONDA_PREFIX/made"
            ),
            "bin/ö": Link("tool"),
            "bin/.tool-post-link.sh": 'echo "$PREFIX" > "$PREFIX/made"; rm "$PREFIX/gone"',
            "gone": "x",
            "etc/conda/activate.d/a.sh": "export FROM_SCRIPT=yes",
            "m/a.py": "",
            "m/b.py": "",
            "m/__pycache__/a.cpython-311.pyc": struct.pack("<8xI4x", 1_500_000_000),
        },
    )
    lab.wheel("a")
    lab.sdist("built")
    file, data = packages.wheel("local", "1.0")
    lab.write(data, file)
    lab.write(MANIFEST)
    return lab


def members(layout, digest):
    with tarfile.open(layout / "blobs" / digest.replace(":", "/")) as layer:
        return {member.name: member for member in layer}


def test_an_image_is_the_same_on_another_day_path_and_umask(user, base):
    user.variables["TFPROV_PYPI_INDEX"] = user.server.url.replace("//", "//ada:s3cret@") + "/simple"
    first = user.json("image", "--base", base, "-o", "image")
    assert inspect(f"oci:{user.folder}/image:s")["Digest"] == first["digest"]

    other = User(
        user.root / "else where",
        user.server.variables | {"TZ": "Asia/Tokyo"},
    )
    other.with_standin_driver()
    for file in user.folder.glob("*.*"):
        shutil.copy(file, other.folder)
    options = ["--json", "--locked", "--base", f"{base}:base", "-o", "out"]
    assert (
        json.loads(other.start("image", *options, umask=0o077).communicate()[0])["digest"]
        == first["digest"]
    )

    layers = inspect(f"oci:{user.folder}/image:s")["Layers"]
    stack = members(user.folder / "image", layers[-1])
    times = {name.split("/1/")[1]: m.mtime for name, m in stack.items() if m.mtime != 315_619_200}
    assert times == {"m/a.py": 1_500_000_000}
    assert {(m.uid, m.gid, m.mode) for m in stack.values()} == {
        (0, 0, mode) for mode in (0o644, 0o755, 0o777)
    }
    for blob in (user.folder / "image/blobs/sha256").iterdir():
        assert b"s3cret" not in blob.read_bytes() and bytes(user.root) not in blob.read_bytes()


def test_stacks_that_share_cuda_share_its_layers(lab, base):
    for name, version in (("cudatoolkit", "10.0.130"), ("cudnn", "7.6.5"), ("a", "1"), ("b", "1")):
        lab.conda(name, version, {f"share/{name}": version})
    for name in "ab":
        lab.tfprov(
            "image",
            lab.write(f"conda: [cudatoolkit, cudnn, {name}]", f"{name}.yaml"),
            "--gpu",
            "sm_61",
            "--base",
            base,
            "-o",
            "out",
        )
    a, b = (inspect(f"oci:{lab.folder}/out:{name}") for name in "ab")
    assert a["Layers"][:-1] == b["Layers"][:-1] and a["Layers"][-1] != b["Layers"][-1]
    assert "opt/stack/generations/1/share/cudatoolkit" in members(
        lab.folder / "out", a["Layers"][1]
    )
    assert {"NVIDIA_VISIBLE_DEVICES=all", "NVIDIA_DRIVER_CAPABILITIES=compute,utility"} < set(
        a["Env"]
    )
    run("tar", "-C", lab.folder / "out", "-cf", lab.root / "saved.tar", ".")
    run(
        "skopeo",
        "--insecure-policy",
        "copy",
        f"docker-archive:{lab.root}/saved.tar:a:latest",
        f"dir:{lab.root}/loaded",
    )


@needs_root
def test_a_container_is_activated_and_verified_at_its_first_start(user, base):
    user.write("", "check.py")
    user.write(
        (
            "conda: [tool]\nenv: {OWN: '${prefix}/x'}\n"
            "verify: [{run: [tool]}, {run: [cat, check.py]}, {run: [sh, -c, '! [ -e /bad "
            "]']}]"
        )
    )
    assert (
        "lacks the check `custom 2`" in user.tfprov("image", "--base", base, "-o", "image").stderr
    )
    container = Container(f"{user.folder}/image:project", user.root / "container")
    prefix = "/opt/stack/generations/1"
    wanted = f"{prefix} {prefix}/x yes yes\n{prefix}\n"

    (container.root / "bad").touch()
    refused = container.start("tool")
    assert (refused.returncode, refused.stdout) == (5, ""), refused.stderr
    (container.root / "bad").unlink()
    assert container.start("ö", user=1234, read_only=True).stdout == wanted
    first, second = container.start("tool"), container.start("tool")
    assert first.stdout == second.stdout == wanted
    assert "Checking custom 3" in first.stderr and second.stderr == ""
    assert container.start("tool", entrypoint=False).stdout == wanted.replace("yes yes", "yes")
    assert container.start("/opt/stack/bin/tool", entrypoint=False).stdout == wanted
    for command in (["verify", "/opt/stack", "--files"], ["status", "/opt/stack"]):
        result = container.start("tfprov", *command)
        assert result.returncode == 0, result.stdout + result.stderr
    assert not (container.root / prefix[1:] / "gone").exists()


def test_a_base_from_a_registry_and_an_image_pushed_to_one(user, base):
    local = user.json("image", "--base", base, "-o", "image")
    with registry(user.root / "registry") as host:
        copy = ["skopeo", "--insecure-policy", "copy", "--dest-tls-verify=false"]
        run(*copy, f"oci:{base}:base", f"docker://{host}/lab/base:1")
        run(*copy, "--format=v2s2", f"oci:{base}:base", f"docker://{host}/lab/base:docker")
        for version in (":1", "@" + local["base"], ":docker"):
            assert (
                user.json("image", "--base", f"{host}/lab/base{version}", "-o", "pulled")["digest"]
                == local["digest"]
            )
        assert (
            "cannot find the image"
            in user.tfprov("image", "--base", f"{host}/lab/base:2", "-o", "x", status=4).stderr
        )

        served = []

        def guarded(request):
            """As the public registries do, with a token that soon expires."""
            body = b'{"token": "t%d"}' % len(served)
            if request.path.startswith("/token"):
                assert request.path.endswith("?service=lab&scope=repository:lab/base:pull")
            elif request.headers["Authorization"] == f"Bearer t{len(served)}":
                served.append(request.path)
                asked = urllib.request.Request(
                    f"http://{host}{request.path}", headers={"Accept": request.headers["Accept"]}
                )
                body = (
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked).read()
                )
            else:
                request.send_response(401)
                request.send_header("WWW-Authenticate", f'Bearer realm="{url}/token",service="lab"')
                return request.end_headers()
            request.send_response(200)
            request.end_headers()
            request.wfile.write(body)

        with server(guarded) as url:
            assert (
                user.json("image", "--base", f"{url[7:]}/lab/base:1", "-o", "pulled")["digest"]
                == local["digest"]
            )
        assert len(served) > 2
        [entry] = json.loads((user.folder / "image/index.json").read_text())["manifests"]
        assert entry["annotations"]["io.containerd.image.name"] == "docker.io/library/s:latest"
        run(*copy, "--preserve-digests", f"oci:{user.folder}/image:s", f"docker://{host}/s")
        assert inspect(f"docker://{host}/s", "--tls-verify=false")["Digest"] == local["digest"]
    user.tfprov("image", "--offline", "--base", f"{host}/lab/base:1", "-o", "pulled")


def test_the_base_decides_the_glibc_and_bad_input_is_named(lab, base):
    lab.conda("a", "1", depends=["__glibc >=2.17"])
    lab.conda("a", "2", depends=["__glibc >=9"])
    lab.write("conda: [a]")
    lab.write("GNU C Library stable release version 9.1.".ljust(512), "newer/lib/libc.so.6")
    newer = base_from(lab.folder / "newer", lab.root / "newer")
    assert lab.json("image", "--base", newer, "-o", "out")["packages"][0]["version"] == "2"
    assert (
        "out of date"
        in lab.tfprov("image", "--locked", "--base", base, "-o", "out", status=2).stderr
    )
    assert lab.json("image", "--base", base, "-o", "out")["packages"][0]["version"] == "1"

    def refusal(base, out="new"):
        return lab.tfprov("image", "--base", base, "-o", out, status=2).stderr

    assert "neither empty nor" in refusal(base, ".")
    assert "not an OCI layout" in refusal("./gone")
    assert "one of: base" in refusal(f"{base}:other")
    lab.write("", "bare/file")
    assert "no glibc" in refusal(base_from(lab.folder / "bare", lab.root / "bare"))
    lab.write("GNU C Library stable release version 2.12, by".ljust(512), "bare/lib64/libc-2.12.so")
    assert "it has glibc 2.12" in refusal(base_from(lab.folder / "bare", lab.root / "old"))
    assert not os.path.exists(lab.folder / "new")


def test_an_image_has_no_secret_of_its_manifest(lab, base):
    lab.conda("a")
    variables = "{HF_TOKEN: s3cret, DATABASE: 'postgresql://ada:s3cret@db/main', PLAIN: kept}"
    lab.write(f"conda: [a]\nenv: {variables}\nverify: [{{run: [echo, s3cret]}}]")
    assert "HF_TOKEN is left out" in lab.tfprov("image", "--base", base, "-o", "image").stderr
    blobs = [blob.read_bytes() for blob in (lab.folder / "image/blobs/sha256").iterdir()]
    assert any(b"PLAIN=kept" in blob for blob in blobs)
    assert not any(b"s3cret" in blob for blob in blobs)
