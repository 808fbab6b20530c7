"""Runs the benchmark and returns its figures."""

from collections import Counter
from dataclasses import dataclass
from random import Random
from statistics import median, median_high, median_low

from benchmarks.mixed.bundles import build
from benchmarks.mixed.calibration import cheapest_tiers
from benchmarks.mixed.marks import Mark, mark_run
from benchmarks.mixed.runs import run_peer, run_tiercrawl
from benchmarks.mixed.server import serve
from benchmarks.mixed.sites import all_hosts


@dataclass(frozen=True)
class Figures:
    """Medians over the repeats. A count between two runs takes the worse one."""

    urls: int
    right: int
    cheapest: int
    """Right, and from no costlier a tier than needed. A wall rightly failed as blocked counts."""
    document_requests: int
    seconds: float
    peer_seconds: float | None
    peer_whole: int | None
    """Pages that the peer got whole. It has no way to report a wall."""
    tiers: dict[str, str | None]
    """The cheapest right tier, by case name."""
    misses: Counter[Mark]
    """Each wrong or too costly result, and in how many runs."""
    refetched: dict[str, int]
    """Documents that a run requested more than once, with the highest count."""

    @property
    def ratio(self) -> float | None:
        return self.seconds / self.peer_seconds if self.peer_seconds else None


def measure(
    *, repeats: int = 1, peer: bool = True, calibrate: bool = False, apart: bool = False
) -> Figures:
    build()
    right, cheapest, requests, seconds, peer_seconds, peer_whole = [], [], [], [], [], []
    misses: Counter[Mark] = Counter()
    most: Counter[str] = Counter()
    with serve(all_hosts(), apart=apart) as served:
        # A real list is not sorted by site, nor with a site's easy pages first.
        urls = Random(0).sample(list(served.cases), len(served.cases))
        tiers = cheapest_tiers(served.cases, calibrate=calibrate)
        # The two take turns, so that a busy spell on the machine slows both.
        for _ in range(repeats):
            served.document_requests.clear()
            run = run_tiercrawl(urls)
            marks = mark_run(served.cases, run).values()
            missed = [m for m in marks if not m.right or m.too_costly(tiers[m.case.name])]
            right.append(sum(mark.right for mark in marks))
            cheapest.append(len(marks) - len(missed))
            requests.append(served.document_requests.total())
            seconds.append(run.seconds)
            misses.update(missed)
            most |= served.document_requests
            if peer:
                run = run_peer(urls)
                peer_seconds.append(run.seconds)
                peer_whole.append(sum(m.right for m in mark_run(served.cases, run).values()))
    return Figures(
        urls=len(urls),
        right=median_low(right),
        cheapest=median_low(cheapest),
        document_requests=median_high(requests),
        seconds=median(seconds),
        peer_seconds=median(peer_seconds) if peer else None,
        peer_whole=median_low(peer_whole) if peer else None,
        tiers=tiers,
        misses=misses,
        refetched={name: count for name, count in most.items() if count > 1},
    )
