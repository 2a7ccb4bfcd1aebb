"""The solver asks ahead of need. That saves waiting, and changes no answer."""

import random
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import packages


@contextmanager
def watched(lab, delay):
    """Serves the lab's index, and gives the most metadata files that were asked for at once."""
    lab.pool.publish()
    lock, counts = threading.Lock(), {"now": 0, "most": 0}

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            is_metadata = self.path.endswith(".metadata")
            with lock:
                counts["now"] += is_metadata
                counts["most"] = max(counts.values())
            time.sleep(delay(self.path))
            with lock:
                counts["now"] -= is_metadata
            self.path += "index.json" * self.path.endswith("/")
            super().do_GET()

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), partial(Handler, directory=lab.pool.root / "rich")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        lab.variables["TFPROV_PYPI_INDEX"] = f"http://127.0.0.1:{server.server_port}/simple"
        yield counts
        server.shutdown()


def stock_a_pair(lab):
    lab.with_python("3.11.0")
    lab.wheel("transport", "1")
    lab.wheel("transport", "2")
    for n in range(60):
        lab.wheel("sdk", f"1.{n}", [f"core==1.{n}"])
        lab.wheel("core", f"1.{n}", ["transport>=2" if n > 7 else "transport"])


def test_a_package_that_keeps_failing_is_read_in_batches(lab):
    stock_a_pair(lab)
    with watched(lab, lambda _: 0.2) as counts:
        assert lab.solve("pip: [sdk, transport==1]")["sdk"] == "1.7"
    assert counts["most"] >= 10


@pytest.mark.parametrize("seed", range(3))
def test_the_answer_does_not_depend_on_which_file_comes_first(lab, seed):
    stock_a_pair(lab)
    with watched(lab, lambda path: random.Random(f"{seed}{path}").random() / 20):
        chosen = lab.solve("pip: [sdk, transport==1]")
    assert (chosen["sdk"], chosen["core"], chosen["transport"]) == ("1.7", "1.7", "1")


def test_a_name_that_the_manifest_gives_as_a_file_is_never_sent_to_the_index(lab):
    lab.with_python("3.11.0")
    lab.wheel("tool", requires=["private"])
    file, data = packages.wheel("private", "1.0")
    (lab.root / file).write_bytes(data)
    assert lab.solve(f"pip: [tool, '{lab.root / file}']")["private"] == "1.0"
    assert not [line for line in lab.server.requests() if "simple/private" in line]
