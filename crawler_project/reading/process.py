"""One reader process, as the crawler sees it."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crawler_project.reading.messages import framed, take_messages
from crawler_project.reading.plan import PageRole
from crawler_project.web.page import Page

_SOCKET_BYTES = 2**21
"""Asked of the system, so that a reader has pages at hand while the crawler is busy."""
_START = (
    "import runpy, sys; sys.path[:] = sys.argv[3:]; runpy.run_module(sys.argv[1], None, '__main__')"
)
"""With ``PYTHONPATH``, files beside a user's script would shadow what Python loads as it starts."""


@dataclass(eq=False, slots=True)
class ReadingTask:
    """A page that waits to be read."""

    page: Page
    role: PageRole
    done: asyncio.Future[None]
    strikes: int = 0
    """How many readers have died or hung while they read it."""


class ReaderProcess(asyncio.Protocol):
    """A new interpreter that reads pages in turn. Raises ``OSError`` if it cannot be started.

    It is no fork, which is unsafe with threads and on macOS, and it is not started through
    ``multiprocessing``, which would run the user's script again.
    """

    def __init__(self, plan: bytes, lost: Callable[["ReaderProcess"], None]) -> None:
        self.tasks: deque[ReadingTask] = deque()
        """The first is the one that is being read."""
        self.is_ready = False
        self.waiting_bytes = 0
        self.busy_seconds = 0.0
        self.silent_ticks = 0
        """Since its last answer, while it had work."""
        self._lost = lost
        self._outgoing = [*framed(plan)]
        self._received = bytearray()
        self._transport: asyncio.WriteTransport | None = None
        self._loop = asyncio.get_running_loop()
        ours, theirs = socket.socketpair()
        try:
            self._process = _spawn(theirs)
        except OSError:
            ours.close()
            raise
        finally:
            theirs.close()
        _enlarge(ours)
        connecting = self._loop.create_unix_connection(lambda: self, sock=ours)
        self._connecting = self._loop.create_task(connecting)

    def send(self, task: ReadingTask) -> None:
        """The pages of one turn of the loop are written together."""
        page = task.page
        head = page.url, page.status, page.headers, *task.role
        if not self._outgoing:
            self._loop.call_soon(self._flush)
        self._outgoing += (*framed(pickle.dumps(head)), *framed(page.body))
        self.tasks.append(task)
        self.waiting_bytes += len(page.body)

    def _flush(self) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.write(b"".join(self._outgoing))
            self._outgoing.clear()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]
        self._flush()

    def data_received(self, data: bytes) -> None:
        self.silent_ticks = 0
        self._received += data
        for message in take_messages(self._received):
            if not self.is_ready:
                self.is_ready = True
                continue
            seconds, readings = pickle.loads(message)
            task = self.tasks.popleft()
            self.busy_seconds += seconds
            self.waiting_bytes -= len(task.page.body)
            if not task.done.done():
                task.page.import_readings(readings)
                task.done.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost(self)

    async def close(self) -> str:
        """Kill the process if it lives, and say how it ended."""
        self._process.kill()
        transport, _ = await self._connecting
        transport.abort()
        status = await asyncio.to_thread(self._process.wait)
        return (signal.strsignal(-status) if status < 0 else None) or f"exit status {status}"


def _spawn(channel: socket.socket) -> "subprocess.Popen[bytes]":
    # The path may have been added to, as scrapyd does with a project's egg.
    paths = [Path(entry).absolute() for entry in sys.path]
    _enlarge(channel)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, f"{__package__}.worker", str(os.getpid()), *paths],
        stdin=channel.fileno(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Out of reach of the terminal's Ctrl-C, so that pages in flight can finish.
        start_new_session=True,
    )


def _enlarge(channel: socket.socket) -> None:
    with suppress(OSError):
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
