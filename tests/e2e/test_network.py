"""Servers, lines and proxies that misbehave."""

import base64
import hashlib
import random
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import packages
from tests.e2e.test_downloads import DATA, begin, manifest, server
from tests.mirror.nginx import make_certificate
from tests.program import snapshot

PASSWORD = "s3cret"


def start_of(request):
    return int(request.headers.get("Range", "bytes=0-")[6:].split("-")[0])


def send_whole(request):
    begin(request, start_of(request))
    request.wfile.write(DATA[start_of(request) :])


def assert_no_password_is_stored(lab):
    needles = [PASSWORD.encode(), base64.b64encode(f"ada:{PASSWORD}".encode())]
    for folder in (lab.home, lab.folder):
        for file in folder.rglob("*"):
            if file.is_file() and file.name != "stack.yaml":
                assert not [word for word in needles if word in file.read_bytes()], file


@pytest.mark.parametrize("end", ["kill", "outage"])
def test_f26_a_download_goes_on_after_drops_and_across_runs(lab, end):
    sent, is_down = [], threading.Event()

    def answer(request):
        if is_down.is_set():
            return request.send_error(404)
        if len(sent) == 6 and not is_second_run:
            is_down.set()
            return process.kill() if end == "kill" else request.send_error(404)
        time.sleep(0.02)
        begin(request, start := start_of(request))
        sent.append(DATA[start : start + len(DATA) // 10 + 1])
        request.wfile.write(sent[-1])

    with server(answer) as url:
        is_second_run, process = False, lab.start("apply", lab.write(manifest(url)))
        assert process.wait() != 0
        is_second_run = True
        is_down.clear()
        lab.tfprov("apply")
    assert len(DATA) <= sum(map(len, sent)) <= 1.1 * len(DATA)
    assert list(lab.home.glob("cache/*/downloads/*")) == []


def test_a_damaged_part_costs_one_run_and_is_never_installed(lab):
    name = f"{hashlib.sha256(DATA).hexdigest()}-0"
    lab.write(DATA[:1000] + bytes(2_000_000), lab.home / "cache/v1/downloads" / name)
    with server(send_whole) as url:
        lab.fails(4, manifest(url))
        lab.tfprov("apply")


def test_a_stall_is_ended_and_the_rest_is_asked_for(lab):
    starts, done = [], threading.Event()

    def answer(request):
        starts.append(start_of(request))
        if len(starts) > 1:
            return send_whole(request)
        begin(request)
        request.wfile.write(DATA[:5])
        done.wait(60)

    lab.variables["TFPROV_TIMEOUT"] = "1"
    with server(answer) as url:
        lab.apply(manifest(url))
        done.set()
    assert starts == [0, 5]


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_heeded(lab, status):
    times = []

    def answer(request):
        times.append(time.monotonic())
        if len(times) > 1:
            return send_whole(request)
        request.send_response(status)
        request.send_header("Retry-After", "1")
        request.end_headers()

    with server(answer) as url:
        lab.apply(manifest(url))
    assert times[1] - times[0] >= 1


def cut_short(request):
    request.send_response(200)
    request.end_headers()
    request.wfile.write(DATA[:-600_000])


def changing(request):
    start = start_of(request)
    request.send_response(206 if start else 200)
    request.send_header("ETag", f'"{start}"')
    request.send_header("Content-Length", len(DATA) - start)
    request.send_header("Content-Range", f"bytes {start}-{len(DATA) - 1}/{len(DATA)}")
    request.end_headers()
    request.wfile.write(DATA[start : start + 100_000])


def login_page(request):
    request.send_response(200)
    request.end_headers()
    request.wfile.write(b"\n<!DOCTYPE html><html>Sign in</html>")


def redirect(request, place):
    request.send_response(302)
    request.send_header("Location", place)
    request.end_headers()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (cut_short, "checksum"),
        (changing, "changed on the server"),
        (login_page, "a web page came"),
        (lambda request: redirect(request, "/again"), "redirects"),
        (lambda request: redirect(request, "file:///nowhere"), "rotocol"),
    ],
)
def test_a_wrong_answer_is_named_and_changes_nothing(lab, answer, words):
    lab.conda("a")
    lab.apply("conda: [a]")
    before = snapshot(lab.home / "stacks")
    with server(answer) as url:
        assert words in lab.fails(4, manifest(url))
    assert snapshot(lab.home / "stacks") == before


def test_a_large_file_that_changes_between_its_ranges_is_never_mixed(lab):
    data, ranges = packages.tar({"file": random.Random(1).randbytes(20_000_000)}, ""), []

    def answer(request):
        start = start_of(request)
        end = int(request.headers["Range"].split("-")[1]) + 1 if start else len(data)
        request.send_response(206 if start else 200)
        request.send_header("ETag", '"new"' if start else '"old"')
        request.send_header("Accept-Ranges", "bytes")
        request.send_header("Content-Length", end - start)
        request.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(data)}")
        request.end_headers()
        if start:
            ranges.append(start)
            return request.wfile.write(bytes(end - start))
        for at in range(0, end, 500_000):
            time.sleep(0 if ranges else 0.2)
            request.wfile.write(data[at : at + 500_000])

    with server(answer) as url:
        lab.apply(
            f"archives: [{{url: '{url}/a.tar', sha256: '{hashlib.sha256(data).hexdigest()}'}}]"
        )
    assert ranges


@pytest.mark.parametrize("way", ["address", "netrc"])
def test_credentials_reach_their_host_and_no_other_place(lab, way):
    seen = {}

    def elsewhere(request):
        seen["elsewhere"] = request.headers["Authorization"]
        send_whole(request)

    def own(request):
        seen["own"] = base64.b64decode(request.headers["Authorization"].split()[1]).decode()
        redirect(request, other.replace("127.0.0.1", "localhost"))

    lab.write(
        f"machine 127.0.0.1 login ada password {PASSWORD}\n" * (way == "netrc"), "../user/.netrc"
    )
    (shared := lab.root / "site/downloads").mkdir(parents=True)
    with server(elsewhere) as other, server(own) as url:
        lab.write(manifest(url.replace("//", f"//ada:{PASSWORD}@" if way == "address" else "//")))
        for command in (["plan", "--out", "plan"], ["apply"], ["pack", "-o", "bundle"]):
            result = lab.tfprov(*command)
            assert PASSWORD not in result.stdout + result.stderr
    assert seen == {"own": f"ada:{PASSWORD}", "elsewhere": None}
    assert list(shared.iterdir()) == []
    assert_no_password_is_stored(lab)


@contextmanager
def secure_mirror(lab, days=1):
    """The lab's mirror behind TLS. Gives a manifest with every kind of package."""
    lab.with_python().conda("a")
    lab.wheel("b")
    lab.tfprov("--version")
    (lab.pool.root / "rich/a.tar").write_bytes(DATA)
    make_certificate(lab.root, days)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(lab.root / "own.pem", lab.root / "key.pem")

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return f"{lab.pool.root}/rich{path}" + "index.json" * path.endswith("/")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.socket = context.wrap_socket(httpd.socket, server_side=True)
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{httpd.server_port}"
        lab.variables |= {"TFPROV_PYPI_INDEX": f"{url}/simple", "TFPROV_CONDA_BASE": f"{url}/conda"}
        try:
            yield f"conda: [a]\npip: [b]\n{manifest(url)}"
        finally:
            httpd.shutdown()


def test_a_private_or_expired_certificate_is_named(lab):
    with secure_mirror(lab, days=-1) as text:
        assert "SSL_CERT_FILE" in lab.fails(4, text)
        lab.variables["SSL_CERT_FILE"] = str(lab.root / "ca.pem")
        assert "expired" in lab.fails(4, text)


@pytest.fixture
def proxy(tmp_path_factory):
    """The address of a tinyproxy that wants a password, and a function that gives its log."""
    folder = tmp_path_factory.mktemp("proxy")
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as free:
        port = free.server_port
    (folder / "conf").write_text(
        f'Port {port}\nListen 127.0.0.1\nBasicAuth ada {PASSWORD}\nLogFile "{folder}/log"\n'
    )
    with subprocess.Popen(["tinyproxy", "-d", "-c", folder / "conf"]) as process:
        while process.poll() is None:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
        yield f"http://ada:{PASSWORD}@127.0.0.1:{port}", (folder / "log").read_text
        process.kill()


@pytest.mark.parametrize("way", ["--proxy", "https_proxy", "HTTPS_PROXY", "ALL_PROXY"])
def test_f25_one_proxy_and_one_authority_serve_every_source(lab, proxy, way):
    address, log = proxy
    with secure_mirror(lab) as text:
        lab.variables |= {"SSL_CERT_FILE": str(lab.root / "ca.pem"), way: address}
        error = lab.fails(4, text, "--proxy", address.replace(PASSWORD, PASSWORD + "x"))
        assert "proxy" in error and PASSWORD not in error
        before = log().count("CONNECT 127.0.0.1")
        lab.apply(text, *([way, address] if way == "--proxy" else []))
    assert log().count("CONNECT 127.0.0.1") > before
    assert_no_password_is_stored(lab)


@pytest.mark.parametrize(
    ("variables", "passes"),
    [(["http_proxy"], True), (["HTTP_PROXY"], True), (["http_proxy", "NO_PROXY"], False)],
)
def test_plain_http_goes_through_the_proxy_unless_it_is_exempt(lab, proxy, variables, passes):
    address, log = proxy
    lab.variables |= dict(zip(variables, [address, "127.0.0.1"], strict=False))
    lab.conda("a")
    lab.apply("conda: [a]")
    assert ("a-1.0-0.conda" in log()) == passes
