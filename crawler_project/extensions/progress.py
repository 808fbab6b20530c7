"""Live progress on a terminal."""

import asyncio
import sys
from collections.abc import Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project import signals
from crawler_project.errors import printable
from crawler_project.extensions.meter import ProgressMeter
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun, shared
from crawler_project.tiers.tier import Tier

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

_FRAME_SECONDS = 0.25
_HOSTS_SHOWN = 3
_GAP = "   "
_COLOURS = {Tier.HTTP: "green", Tier.LIGHTPANDA: "cyan", Tier.CHROMIUM: "magenta"}


class Progress:
    """Draws a job's counts, tiers and waiting hosts on the terminal while it runs."""

    def __init__(self, crawler: Crawler) -> None:
        from rich.console import Console
        from rich.live import Live

        self._job = JobRun.of(crawler)
        self._frontier = Frontier.of(crawler)
        self._meter = shared(crawler, ProgressMeter)
        screen = Console(stderr=True, highlight=False)
        self._live = Live(console=screen, auto_refresh=False, transient=True, redirect_stdout=False)
        self._next_frame: asyncio.TimerHandle | None = None
        crawler.signals.connect(self._draw, signals.job_opened)
        crawler.signals.connect(self._stop, signals.job_winding_up)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = JobRun.of(crawler)
        # A project with the add-on has Scrapy's own log handler, which would write across it.
        wanted = crawler.settings.getbool("TIERCRAWL_PROGRESS", bool(job.invocation))
        if not wanted or job.is_temporary or not sys.stderr.isatty():
            raise NotConfigured
        return cls(crawler)

    def _draw(self) -> None:
        self._live.start()
        self._live.update(self._frame(), refresh=True)
        self._next_frame = asyncio.get_running_loop().call_later(_FRAME_SECONDS, self._draw)

    def _stop(self) -> None:
        if self._next_frame:
            self._next_frame.cancel()
        self._live.stop()

    def _frame(self) -> "RenderableType":
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        meter, width = self._meter, self._live.console.width
        left = meter.seconds_left
        counts = [f"found {meter.found:,}", f"done {meter.done:,}", f"failed {meter.failed:,}"]
        counts.append(f"{meter.rate:,.1f} pages/s")
        if left is not None:
            counts.append(f"{timedelta(seconds=round(left))} left")
        total = max(1, meter.tiers.total())
        shares = [Text(f"{tier} {meter.tiers[tier] / total:.0%}", _COLOURS[tier]) for tier in Tier]
        waits = [
            f"waiting for {wait.host}: {wait.why}"
            + (f" ({wait.seconds:.1f} s)" if wait.seconds >= 0.1 else "")
            for wait in self._frontier.waits()[:_HOSTS_SHOWN]
        ]
        stopping = "stopping; Ctrl-C again to quit at once" if self._job.stop_reason else ""
        bar = ProgressBar(max(1, meter.found), meter.found - meter.queued, width=min(width, 72))
        return Group(
            Text(printable(stopping or self._job.id), "bold", no_wrap=True, overflow="ellipsis"),
            bar,
            Text(),
            *_lines(map(Text, counts), width),
            *_lines(shares, width),
            *(Text(printable(wait), "dim") for wait in waits),
        )


def _lines(figures: Iterable["Text"], width: int) -> list["Text"]:
    """A narrow terminal gets more lines, and each figure stays whole."""
    lines: list[Text] = []
    for figure in figures:
        if lines and len(lines[-1]) + len(_GAP) + len(figure) <= width:
            lines[-1].append(_GAP).append(figure)
        else:
            lines.append(figure)
    return lines
