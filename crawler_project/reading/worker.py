"""A reader process: ``python -m crawler_project.reading.worker``, with a socket as its input."""

import gc
import pickle
import signal
import socket
import time
from contextlib import suppress
from typing import BinaryIO

from crawler_project.reading.messages import framed, read_message
from crawler_project.reading.plan import PageRole, ReadingPlan
from crawler_project.web.page import Page

_BUFFER_BYTES = 2**18


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(50_000, 20, 20)
    channel = socket.socket(fileno=0)
    with suppress(EOFError, ConnectionError), open(0, "rb", _BUFFER_BYTES, closefd=False) as stream:
        plan = pickle.loads(read_message(stream))
        gc.freeze()
        answer = b""
        while True:
            channel.sendall(b"".join(framed(answer)))
            answer = _read_next(plan, stream)


def _read_next(plan: ReadingPlan, stream: BinaryIO) -> bytes:
    """The seconds that the page took, and its readings."""
    url, status, headers, rendered, encoding, *role = pickle.loads(read_message(stream))
    page = Page(url, status, headers, read_message(stream), rendered, encoding)
    started = time.monotonic()
    # The crawler meets the same error when it applies that rule, and deals with it as ever.
    with suppress(Exception):
        plan.read(page, PageRole(*role))
    seconds = time.monotonic() - started
    try:
        return pickle.dumps((seconds, page.export_readings()), pickle.HIGHEST_PROTOCOL)
    except RecursionError:  # A field may hold JSON of any depth.
        return pickle.dumps((seconds, {}))


if __name__ == "__main__":
    main()
