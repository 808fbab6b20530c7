"""The child process: ``python -m crawler_project.api.worker CHANNEL PARENT``."""

import logging
import os
import sys
import threading
import time
from multiprocessing.connection import Connection

from crawler_project.api.control import CommandHandler
from crawler_project.api.messages import NothingFetchedError, RunRequest, RunResult
from crawler_project.errors import TiercrawlError
from crawler_project.extensions.summary import described
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.operations.run import launch, relaunch


def main() -> None:
    descriptor, parent = map(int, sys.argv[1:])
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    os.set_inheritable(descriptor, False)
    with Connection(descriptor) as channel:
        try:
            ending = _run(channel, channel.recv())
        except TiercrawlError as error:
            ending = RunResult(error)
        channel.send(ending)


def _die_with(parent: int) -> None:
    """The channel would not tell: a process that the parent forked holds its end open too."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def _run(channel: Connection, order: RunRequest) -> RunResult:
    if order.has_news:
        logging.getLogger("crawler_project.frontier.opening").setLevel(logging.ERROR)
    control = CommandHandler(channel, order)
    if order.spider:
        settings = order.settings | {"JOBDIR": str(order.location.folder)}
        status = launch(order.spider, order.arguments, settings, control.attach)
    else:
        status = relaunch(order.location, order.arguments, order.settings, control.attach)
    job = JobRun.find(control.crawler)
    if job is None:
        raise TiercrawlError("the job was stopped before it had started")
    error, frontier = job.error, Frontier.of(control.crawler)
    if status == 1 and not error:
        causes = "; ".join(map(described, frontier.first_failures))
        error = NothingFetchedError(f"no page could be fetched: {causes}")
    elif status == 3:
        error = TiercrawlError("fail_on was met: links are broken, and failures() lists them")
    return RunResult(error, was_stopped=bool(job.stop_reason))


if __name__ == "__main__":
    main()
