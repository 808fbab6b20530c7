"""Sites too large or too many for files, served from a thread."""

import asyncio
import contextlib
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import uvloop

from benchmarks.speed.pages import plain_page

_HEAD = b"HTTP/1.1 %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"


@dataclass
class Served:
    ports: list[int]
    times: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    """When each port was asked."""


@contextlib.contextmanager
def serve(
    *, hosts: int, pages: int, latency: float = 0, anywhere: bool = False
) -> Iterator[Served]:
    """Each host is a port. With ``anywhere`` it answers at every 127.x.y.z, on Linux."""
    sockets = [_listener(anywhere) for _ in range(hosts)]
    served = Served([one.getsockname()[1] for one in sockets])
    loop, done = uvloop.new_event_loop(), asyncio.Event()

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        times = served.times[writer.get_extra_info("sockname")[1]]
        with contextlib.closing(writer), contextlib.suppress(EOFError, ConnectionError):
            while True:
                name = (await reader.readuntil(b"\r\n\r\n")).split()[1][1:].partition(b".")[0]
                times.append(time.monotonic())
                body = plain_page(int(name), pages) if name.isdigit() else b""
                if latency:
                    await asyncio.sleep(latency)
                writer.write(_HEAD % (b"200 OK" if body else b"404 Not Found", len(body)) + body)

    async def listen() -> None:
        servers = [await asyncio.start_server(talk, sock=one, backlog=1024) for one in sockets]
        await done.wait()
        for server in servers:
            server.close()

    thread = threading.Thread(target=loop.run_until_complete, args=(listen(),), daemon=True)
    thread.start()
    try:
        yield served
    finally:
        loop.call_soon_threadsafe(done.set)
        thread.join()


def _listener(anywhere: bool) -> socket.socket:
    listener = socket.socket()
    if anywhere:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    listener.bind(("0.0.0.0" if anywhere else "127.0.0.1", 0))
    return listener
