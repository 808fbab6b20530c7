"""``refresh --watch``. A reactor runs once, so each refresh is a process of its own."""

import signal
import subprocess
import sys
import threading
import time
from datetime import datetime
from types import FrameType
from typing import Any

import click

from crawler_project.cli.flags import pairs
from crawler_project.frontier import next_due
from crawler_project.job.location import location_of
from crawler_project.job.readers.merge import read_options
from crawler_project.operations.snapshots import read_here
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import INTERVALS

# A page that cannot be revisited stays due, and must not make this spin.
_SHORTEST_SLEEP = 1


def refresh_forever(job: str, given: dict[str, Any]) -> int:
    """Refresh the job whenever a page is due, until a signal or a failed refresh."""
    location = location_of(job, given["store"])
    words = [word for word in sys.argv[1:] if word != "--watch"]
    chosen = {k: v for k, v in pairs("-a", given["argument"]).items() if k.startswith("refresh")}
    stopped, signals = threading.Event(), [0]
    child: subprocess.Popen[bytes] | None = None

    def stop(number: int, frame: FrameType | None) -> None:
        signals.append(number)
        stopped.set()
        if child:
            child.send_signal(number)

    async def wake_at(store: StoreReader) -> float:
        saved = await store.note(INTERVALS)
        options = read_options({"refresh": saved} | chosen)
        due = await next_due(store, options) or time.time() + options.refresh.interval
        # Under --max-pages some stay due, and the limit would mean nothing without a pause.
        pause = options.refresh.min_interval if given["max_pages"] else _SHORTEST_SLEEP
        return max(due, time.time() + pause)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    while not stopped.is_set():
        # In a group of its own, or Ctrl-C would reach it twice.
        command = [sys.executable, "-P", "-m", "crawler_project.cli", *words]
        child = subprocess.Popen(command, process_group=0)
        if (status := child.wait()) not in (0, 3) and not stopped.is_set():
            return status if status > 0 else 128 - status
        words = [word for word in words if word != "--all"]
        at = read_here(location, wake_at)
        if sys.stderr.isatty() and not stopped.is_set():
            click.echo(f"Sleeping until {datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S}", err=True)
        stopped.wait(at - time.time())
    return 128 + signals[-1]
