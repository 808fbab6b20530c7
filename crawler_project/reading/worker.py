"""A reader process: its input is a socket, and its second argument is its parent's id."""

import gc
import os
import pickle
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import BinaryIO

from crawler_project.reading.messages import framed, read_message
from crawler_project.reading.plan import PageRole, ReadingPlan
from crawler_project.web.page import Page

_BUFFER_BYTES = 2**18
_PR_SET_PDEATHSIG = 1


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _die_with(int(sys.argv[2]))
    if sys.platform == "linux":
        # Or a reader that is woken would take the crawler's core from it, and not the idle one.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    gc.set_threshold(50_000, 20, 20)
    channel = socket.socket(fileno=0)
    with suppress(EOFError, ConnectionError), open(0, "rb", _BUFFER_BYTES, closefd=False) as stream:
        plan = pickle.loads(read_message(stream))
        gc.freeze()
        answer = b""
        while True:
            channel.sendall(b"".join(framed(answer)))
            answer = _read_next(plan, stream)


def _die_with(parent: int) -> None:
    """The socket's end is not enough, since a reader that is stuck in a page never sees it."""

    def poll() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if sys.platform == "linux":  # This needs no turn at the interpreter's lock.
        with suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=poll, daemon=True).start()


def _read_next(plan: ReadingPlan, stream: BinaryIO) -> bytes:
    """The seconds that the page took, and its readings."""
    url, status, headers, *role = pickle.loads(read_message(stream))
    page = Page(url, status, headers, read_message(stream))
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
