"""How fresh the refresh schedule keeps a copy, against round-robin with the same requests.

Run it with ``python -m benchmarks.freshness``.
"""

import bisect
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from crawler_project.refresh.changes import HISTORY
from crawler_project.refresh.schedule import ChangeForecast, IntervalBounds, forecast

HOUR, DAY = 3600, 86400
STEP, SPAN = 6 * HOUR, 180 * DAY
BOUNDS = IntervalBounds(DAY, 60, 90 * DAY)


class Figures(NamedTuple):
    requests: int
    scheduled: float
    round_robin: float


@dataclass(eq=False)
class Copy:
    changes: list[float]
    checked_at: float = 0
    fresh_for: float = 0
    history: list[tuple[float, bool]] = field(default_factory=list)
    ahead: ChangeForecast = field(default_factory=lambda: forecast({}, 1, [], 0, BOUNDS))

    def revisit(self, now: float) -> None:
        stale_at = self.changes[bisect.bisect(self.changes, self.checked_at)]
        self.fresh_for += min(stale_at, now) - self.checked_at
        self.history.append((now - self.checked_at, stale_at <= now))
        self.checked_at = now
        self.ahead = forecast({}, 1, self.history[-HISTORY:], now, BOUNDS)


def measure(pages: int = 500, budget: int | None = None, seed: int = 1) -> Figures:
    """Each page changes at random, on average once in between 6 hours and a year."""
    chance = random.Random(seed)
    site = [_changes(chance, STEP * 1460 ** chance.random()) for _ in range(pages)]
    spent: list[int] = []

    def by_schedule(copies: list[Copy], now: float) -> list[Copy]:
        due = [copy for copy in copies if now - copy.checked_at >= copy.ahead.interval]
        due.sort(key=lambda copy: -copy.ahead.revisit_value(now - copy.checked_at))
        spent.append(len(due[:budget]))
        return due[:budget]

    def in_turn(copies: list[Copy], now: float) -> list[Copy]:
        return sorted(copies, key=lambda copy: copy.checked_at)[: spent[int(now // STEP) - 1]]

    scheduled = _freshness(site, by_schedule)
    return Figures(sum(spent), scheduled, _freshness(site, in_turn))


def _changes(chance: random.Random, calm: float) -> list[float]:
    times = [chance.expovariate(1 / calm)]
    while times[-1] <= SPAN:
        times.append(times[-1] + chance.expovariate(1 / calm))
    return times


def _freshness(
    site: list[list[float]], choose: Callable[[list[Copy], float], Iterable[Copy]]
) -> float:
    """The share of the time in which a page's copy is current, over all pages."""
    copies = [Copy(changes) for changes in site]
    for now in range(STEP, SPAN, STEP):
        for copy in choose(copies, now):
            copy.revisit(now)
    for copy in copies:
        copy.revisit(SPAN)
    return sum(copy.fresh_for for copy in copies) / SPAN / len(copies)


if __name__ == "__main__":
    print("max_pages  requests  scheduled  round-robin")
    for limit in (None, 25, 10):
        requests, scheduled, round_robin = measure(budget=limit)
        print(f"{limit or 'none':>9}  {requests:>8,}  {scheduled:>9.1%}  {round_robin:>11.1%}")
