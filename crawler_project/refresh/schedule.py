"""When a page is due for a revisit, and what one is worth. Changes are taken to come at random."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

_DAY = 86400
_CHANGEFREQ = {"always": 0, "hourly": 3600, "daily": _DAY, "weekly": 7 * _DAY}
_CHANGEFREQ |= {"monthly": 30 * _DAY, "yearly": 365 * _DAY, "never": 3650 * _DAY}
_USUAL_PRIORITY = 0.5

# A few revisits say little, so a page's mean time between changes is kept as a distribution over
# these multiples of the first guess. One best estimate would give up on a page after one change.
_LOGS = [step * 0.8 for step in range(-8, 9)]
_MULTIPLES = [math.exp(log) for log in _LOGS]
_PRIOR = [math.exp(-((log / 3) ** 2) / 2) for log in _LOGS]


@dataclass(frozen=True)
class IntervalBounds:
    """The first, shortest and longest interval between revisits, in seconds."""

    start: float
    """For a page of which no sitemap says anything."""
    shortest: float
    longest: float

    def clip(self, seconds: float) -> float:
        return max(self.shortest, min(self.longest, seconds))


@dataclass(frozen=True)
class ChangeForecast:
    """How often a page is expected to change, and so the ``interval`` until it is due."""

    distribution: Sequence[tuple[float, float]]
    """Mean seconds between changes, each with its probability."""
    importance: float
    interval: float

    def revisit_value(self, age: float) -> float:
        """The seconds of freshness that a revisit buys now, more than it would have at once.

        A page that changes all the time is worth little, since its copy goes stale again at once.
        """
        gains = (odds * mean * _gain(max(age, 0) / mean) for mean, odds in self.distribution)
        return self.importance * sum(gains)


def forecast(
    sitemap: Mapping[str, Any],
    rank: float,
    history: Iterable[tuple[float, bool]],
    checked_at: float,
    bounds: IntervalBounds,
) -> ChangeForecast:
    """An average page has ``rank`` 1. ``history`` has each revisit's gap, and if it had changed."""
    start = bounds.clip(_first_guess(sitemap, checked_at, bounds))
    means, odds = [start * multiple for multiple in _MULTIPLES], _PRIOR
    for gap, changed in history:
        odds = [old * _chance(gap / mean, changed) for old, mean in zip(odds, means, strict=True)]
    total = sum(odds)
    odds = [one / total for one in odds]
    learnt = math.exp(sum(map(operator.mul, odds, _LOGS)))
    priority = max(0.05, sitemap.get("priority", _USUAL_PRIORITY))
    importance = math.sqrt(rank) * priority / _USUAL_PRIORITY
    # Visits in proportion to changes would keep the copy less fresh than visiting in turn does.
    interval = bounds.clip(start * math.sqrt(learnt / importance))
    return ChangeForecast(list(zip(means, odds, strict=True)), importance, interval)


def _chance(changes: float, changed: bool) -> float:
    """Of what was seen, when so many changes were expected. Never 0, since sites change pace."""
    return 1e-6 + (-math.expm1(-changes) if changed else math.exp(-changes))


def _gain(changes: float) -> float:
    # For few changes the exact form cancels to nothing.
    return changes**2 / 2 if changes < 1e-4 else 1 - math.exp(-changes) * (1 + changes)


def _first_guess(sitemap: Mapping[str, Any], checked_at: float, bounds: IntervalBounds) -> float:
    guesses: list[float] = []
    if (stated := _CHANGEFREQ.get(sitemap.get("changefreq", ""))) is not None:
        guesses.append(stated)
    try:
        modified = datetime.fromisoformat(sitemap.get("lastmod", ""))
    except ValueError:
        pass
    else:
        age = checked_at - modified.replace(tzinfo=modified.tzinfo or UTC).timestamp()
        # Generators that know no date write today's, so a young date counts for no less than this.
        guesses.append(max(age / 2, bounds.start / 4))
    return min(guesses, default=bounds.start)
