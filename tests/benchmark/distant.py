"""A mirror as users have one: HTTPS with HTTP/2, and far away."""

from __future__ import annotations

import asyncio
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.mirror.nginx import free_ports, listen_securely, nginx
from tests.mirror.server import PLAIN


async def _pass_on(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()

    def write(block: bytes) -> None:
        if not sink.is_closing():
            sink.write(block)

    with suppress(ConnectionError):
        while block := await source.read(1 << 20):
            loop.call_later(delay, write, block)
    await asyncio.sleep(2 * delay)
    sink.close()


async def _relay(
    port: int, round_trip: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    await asyncio.sleep(round_trip)  # What opening the connection would have taken.
    from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(
        _pass_on(reader, to_server, round_trip / 2), _pass_on(from_server, writer, round_trip / 2)
    )


@contextmanager
def serve_distant(site: Path, round_trip: float) -> Iterator[tuple[str, Path]]:
    """Gives the address, and the authority to trust. Every byte takes half of `round_trip`."""
    near, far = free_ports(2)
    loop = asyncio.new_event_loop()
    relay = partial(_relay, near, round_trip)
    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", far))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        run = Path(name)
        with nginx(run, f'{listen_securely(run, [near])} root "{site}"; {PLAIN["rich"]}'):
            yield f"https://127.0.0.1:{far}", run / "ca.pem"
    loop.call_soon_threadsafe(server.close)
