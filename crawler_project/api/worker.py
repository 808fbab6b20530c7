"""The child process: ``python -m crawler_project.api.worker CHANNEL PARENT``."""

import logging
import os
import sys
import threading
import time
from multiprocessing.connection import Connection

from crawler_project.api.control import Control
from crawler_project.api.messages import Ending, NothingFetchedError, Order
from crawler_project.errors import TiercrawlError
from crawler_project.extensions.summary import described
from crawler_project.frontier import opening
from crawler_project.frontier.frontier import Frontier
from crawler_project.job.job import Job
from crawler_project.running import launch, relaunch


def main() -> None:
    descriptor, parent = map(int, sys.argv[1:])
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    os.set_inheritable(descriptor, False)
    with Connection(descriptor) as channel:
        try:
            ending = _run(channel, channel.recv())
        except TiercrawlError as error:
            ending = Ending(error)
        channel.send(ending)


def _die_with(parent: int) -> None:
    """The channel would not tell: a process that the parent forked holds its end open too."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def _run(channel: Connection, order: Order) -> Ending:
    if order.has_news:
        opening.logger.setLevel(logging.ERROR)
    control = Control(channel, order)
    if order.spider:
        settings = order.settings | {"JOBDIR": str(order.place.folder)}
        status = launch(order.spider, order.arguments, settings, control.attach)
    else:
        status = relaunch(order.place, order.arguments, order.settings, control.attach)
    job = Job.find(control.crawler)
    if job is None:
        raise TiercrawlError("the job was stopped before it had started")
    error, frontier = job.error, Frontier.of(control.crawler)
    if status == 1 and not error:
        causes = "; ".join(map(described, frontier.first_failures))
        error = NothingFetchedError(f"no page could be fetched: {causes}")
    elif status == 3:
        error = TiercrawlError("fail_on was met: links are broken, and failures() lists them")
    return Ending(error, was_stopped=bool(job.stop_reason))


if __name__ == "__main__":
    main()
