import hashlib
import os
import pty
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import packages
from tests.mirror.server import serve

DATA = packages.tar({"file": os.urandom(3_000_000)}, "")


@contextmanager
def server(answer):
    handler = type("Handler", (BaseHTTPRequestHandler,), {"do_GET": answer, "log_message": print})
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def begin(request, start=0):
    request.send_response(206 if start else 200)
    request.send_header("Content-Length", len(DATA) - start)
    request.send_header("Content-Range", f"bytes {start}-{len(DATA) - 1}/{len(DATA)}")
    request.end_headers()


def manifest(url):
    return f"archives: [{{url: '{url}/a.tar', sha256: '{hashlib.sha256(DATA).hexdigest()}'}}]"


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_download_goes_on(lab, ranges):
    sent = []

    def answer(request):
        start = int(request.headers.get("Range", "bytes=0-")[6:-1]) if ranges else 0
        begin(request, start)
        sent.append(DATA[start : (len(sent) + 1) * (len(DATA) // 5 + 1)])
        request.wfile.write(sent[-1])

    with server(answer) as url:
        lab.apply(manifest(url))
    assert len(sent) == 5
    assert (sum(map(len, sent)) == len(DATA)) == ranges


def test_a_refusal_is_status_4_and_shows_no_password(lab):
    with server(lambda request: request.send_error(403)) as url:
        error = lab.fails(4, manifest(url.replace("//", "//user:secret@")))
    assert "HTTP 403" in error
    assert "secret" not in error


def test_progress_is_bars_on_a_terminal_and_lines_elsewhere(lab):
    def answer(request):
        begin(request)
        request.wfile.write(DATA[:1_500_000])
        time.sleep(0.3)
        request.wfile.write(DATA[1_500_000:])

    with server(answer) as url:
        screen, terminal = pty.openpty()
        assert lab.start("apply", lab.write(manifest(url)), stderr=terminal).wait() == 0
        shown = os.read(screen, 1 << 16).decode()
        assert "[##########" in shown
        assert "of   3.0 MB" in shown
        lab.variables["TFPROV_HOME"] += "2"
        errors = lab.tfprov("apply").stderr
        assert "Downloaded a.tar (3.0 MB)\n" in errors
        assert "\x1b" not in errors


def test_downloads_run_in_parallel(lab):
    together = threading.Barrier(4, timeout=20)
    archives = [packages.tar({f"file{i}": ""}, "") for i in range(4)]

    def answer(request):
        together.wait()
        request.send_response(200)
        request.end_headers()
        request.wfile.write(archives[int(request.path[1:])])

    with server(answer) as url:
        entries = [
            f"{{url: '{url}/{i}', sha256: '{hashlib.sha256(data).hexdigest()}'}}"
            for i, data in enumerate(archives)
        ]
        assert len(lab.apply(f"archives: [{', '.join(entries)}]")["packages"]) == 4


def test_a_lock_survives_a_change_of_mirror(lab):
    lab.with_python().wheel("a")
    lab.tfprov("lock", lab.write("pip: [a]"))
    with serve(lab.pool.root, "bare") as other:
        lab.variables |= other.variables
        lab.tfprov("apply", "--locked")
        assert "200 /files/a-1.0-py3-none-any.whl" in other.requests()


def test_each_server_is_asked_in_its_cheapest_way(any_lab):
    any_lab.with_python().wheel("a", files={"big": os.urandom(300_000)})
    any_lab.solve("pip: [a]")
    any_lab.apply("pip: [a]")
    requests = any_lab.server.requests()
    assert requests.count("200 /files/a-1.0-py3-none-any.whl") == 1
    rich = any_lab.server.style == "rich"
    assert ("304 /simple/a/" in requests) == rich
    assert ("200 /conda/conda-forge/linux-64/repodata.json" in requests) != rich


def test_a_halfway_server_gives_ranges_and_a_compressed_index(lab):
    lab.with_python().wheel("a", "1.0", ["b"], files={f"{i:0200}": "" for i in range(400)})
    lab.wheel("b")
    lab.tfprov("list")
    for pattern in ("*.metadata", "repodata_shards.*"):
        for file in lab.pool.root.rglob(pattern):
            file.unlink()
    assert "b" in lab.solve("pip: [a]")
    requests = lab.server.requests()
    assert "200 /conda/conda-forge/linux-64/repodata.json.zst" in requests
    assert {r[:3] for r in requests if r.endswith("a-1.0-py3-none-any.whl")} == {"206"}


def test_offline_uses_what_was_seen_and_says_what_was_not(any_lab):
    any_lab.with_python().wheel("a")
    any_lab.conda("b")
    assert "--offline" in any_lab.fails(4, "pip: [a]", "--offline")
    any_lab.apply("pip: [a]")
    requests = any_lab.server.requests()
    any_lab.apply("pip: [a>=1]", "--offline")
    assert "--offline" in any_lab.fails(4, "conda: [b]", "--offline")
    assert "--offline" in any_lab.fails(4, "pip: [c]", "--offline")
    assert any_lab.server.requests() == requests


def test_index_addresses_come_from_manifest_then_variables_then_settings(lab):
    lab.with_python("3.12.1").wheel("a")
    url = lab.server.url
    settings = lab.root / "user"
    (settings / ".config/pip").mkdir(parents=True)
    (settings / ".config/pip/pip.conf").write_text(f"[global]\nindex-url = {url}/simple\n")
    (settings / ".condarc").write_text(f"channel_alias: {url}/conda\n")
    lab.variables |= {"TFPROV_PYPI_INDEX": f"{url}/no", "TFPROV_CONDA_BASE": f"{url}/no"}
    assert "cannot find the conda channel" in lab.fails(4, "pip: [a]")
    sources = f"sources: {{pypi: ['{url}/simple'], conda: ['{url}/conda/conda-forge']}}"
    assert "a" in lab.solve("pip: [a]\n" + sources)
    del lab.variables["TFPROV_PYPI_INDEX"], lab.variables["TFPROV_CONDA_BASE"]
    assert "a" in lab.solve("pip: [a]")


def test_addresses_that_differ_only_in_their_query_are_different_files(lab):
    def answer(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write(packages.tar({request.path[-1]: ""}))

    with server(answer) as url:
        for names in ("ab", "ac"):
            entries = ", ".join(f"{{url: '{url}/get?secret={name}'}}" for name in names)
            lab.apply(f"archives: [{entries}]")
            assert sorted(os.listdir(lab.prefix())) == [".tfprov", *names]
    assert "secret" not in (lab.folder / "stack.lock").read_text()
