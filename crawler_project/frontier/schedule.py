"""When a page is due for a revisit, and what one is worth. Changes are taken to come at random."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

_DAY = 86400
_CHANGEFREQ = {"always": 0, "hourly": 3600, "daily": _DAY, "weekly": 7 * _DAY}
_CHANGEFREQ |= {"monthly": 30 * _DAY, "yearly": 365 * _DAY, "never": 3650 * _DAY}
_USUAL_PRIORITY = 0.5
_MEMORY = 0.95
"""What is left of the earlier evidence after each revisit."""


@dataclass(frozen=True)
class Bounds:
    start: float
    """For a page of which no sitemap says anything."""
    shortest: float
    longest: float

    def clip(self, seconds: float) -> float:
        return max(self.shortest, min(self.longest, seconds))


@dataclass(frozen=True)
class Outlook:
    calm: float
    """The expected seconds between changes."""
    importance: float
    interval: float

    def worth(self, age: float) -> float:
        """The seconds of freshness that a revisit buys now, more than it would have at once.

        A page that changes all the time is worth little, since its copy goes stale again at once.
        """
        changes = max(age, 0) / self.calm
        # For few changes the exact form cancels to nothing.
        gain = changes**2 / 2 if changes < 1e-4 else 1 - math.exp(-changes) * (1 + changes)
        return self.importance * self.calm * gain


def outlook(
    sitemap: Mapping[str, Any],
    rank: float,
    history: Iterable[tuple[float, bool]],
    checked_at: float,
    bounds: Bounds,
) -> Outlook:
    """``rank`` is 1 for an average page. ``history`` has each revisit's gap and whether it changed."""
    start = bounds.clip(_first_guess(sitemap, checked_at, bounds))
    seconds, changes = start, 1.0
    for gap, changed in history:
        calm = seconds / changes
        # A change ended the calm somewhere inside the gap, and this is where to expect that.
        ratio = min(max(gap / calm, 1e-6), 50)
        seconds = seconds * _MEMORY + (calm * (1 - ratio / math.expm1(ratio)) if changed else gap)
        changes = changes * _MEMORY + changed
    calm = seconds / changes
    priority = max(0.05, sitemap.get("priority", _USUAL_PRIORITY))
    importance = math.sqrt(rank) * priority / _USUAL_PRIORITY
    # Visits in proportion to changes would keep the copy less fresh than visiting in turn does.
    return Outlook(calm, importance, bounds.clip(math.sqrt(start * calm / importance)))


def _first_guess(sitemap: Mapping[str, Any], checked_at: float, bounds: Bounds) -> float:
    guesses: list[float] = []
    if (said := _CHANGEFREQ.get(sitemap.get("changefreq", ""))) is not None:
        guesses.append(said)
    try:
        modified = datetime.fromisoformat(sitemap.get("lastmod", ""))
    except ValueError:
        pass
    else:
        age = checked_at - modified.replace(tzinfo=modified.tzinfo or UTC).timestamp()
        # Generators that know no date write today's, so a young date counts for no less than this.
        guesses.append(max(age / 2, bounds.start / 4))
    return min(guesses, default=bounds.start)
