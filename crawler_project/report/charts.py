"""The crawl's status codes, depths, response times and tiers."""

import sqlite3
from bisect import bisect_right
from collections import Counter

from crawler_project.report.model import Bar, Chart, Severity
from crawler_project.store.values import FetchStats, JobTotals
from crawler_project.tiers.tier import Tier

_MAX_BARS = 16
_DURATIONS = {100: "under 0.1 s", 250: "0.1 to 0.25 s", 500: "0.25 to 0.5 s", 1000: "0.5 to 1 s"}
_DURATIONS |= {2000: "1 to 2 s", 5000: "2 to 5 s"}
_TIERS = {Tier.HTTP: "HTTP", Tier.LIGHTPANDA: "Lightpanda", Tier.CHROMIUM: "Chromium"}


def charts_of(db: sqlite3.Connection, totals: JobTotals, stats: FetchStats) -> tuple[Chart, ...]:
    """``db`` is that of ``SiteFindings``. A chart with nothing to show is left out."""
    timed = db.execute(
        "SELECT response_ms, count(*) FROM pages WHERE response_ms NOTNULL GROUP BY 1"
    )
    responses = Counter(dict(timed))
    # A visit also takes the time of rendering and of audits, which is not the server's.
    visits = Counter[int]() if responses else sum(stats.durations.values(), Counter())
    charts = {
        "Status codes": _status_codes(db),
        "Depth": _depths(db),
        "Response time": _durations(responses),
        "Time to read a page": _durations(visits),
        "Tiers": [Bar(label, totals.tiers[tier]) for tier, label in _TIERS.items()],
    }
    return tuple(
        Chart(title, tuple(bars)) for title, bars in charts.items() if any(b.count for b in bars)
    )


def _status_codes(db: sqlite3.Connection) -> list[Bar]:
    """A URL that redirects counts as that, and where it leads counts once."""
    rows = db.execute(
        """
        SELECT coalesce(status, 'no answer'), count(DISTINCT final_url) FROM urls
        WHERE status NOT BETWEEN 300 AND 399 AND reason IS NOT 'bad_sitemap'
            OR status IS NULL AND id IN (SELECT id FROM failures) GROUP BY 1
        UNION ALL SELECT '3xx', count(*) FROM urls WHERE hops OR reason = 'redirect_loop'
        ORDER BY 2 DESC LIMIT ?
        """,
        (_MAX_BARS,),
    )
    counts = sorted((str(status), count) for status, count in rows if count)
    return [Bar(label, count, Severity.ERROR if label >= "4" else None) for label, count in counts]


def _depths(db: sqlite3.Connection) -> list[Bar]:
    last = _MAX_BARS - 1
    sql = "SELECT min(depth, ?), count(*) FROM urls WHERE state = 'done' GROUP BY 1"
    labels = {last: f"{last}+", None: "no path found"}
    rows = db.execute(f"{sql} ORDER BY 1 NULLS LAST", (last,))
    return [Bar(labels.get(depth, str(depth)), count) for depth, count in rows]


def _durations(milliseconds: Counter[int]) -> list[Bar]:
    counts, limits = Counter[int](), list(_DURATIONS)
    for duration, count in milliseconds.items():
        counts[bisect_right(limits, duration)] += count
    labels = [*_DURATIONS.values(), "5 s or more"]
    return [Bar(label, counts[place]) for place, label in enumerate(labels)]
