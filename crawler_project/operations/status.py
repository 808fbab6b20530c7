"""What a job's store says of it, whether it is running or not."""

import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

from crawler_project.job.location import JobLocation, shown
from crawler_project.reasons import Reason
from crawler_project.store import notes
from crawler_project.store.anchors import broken_anchors
from crawler_project.store.interface import StoreReader
from crawler_project.store.values import KEPT_AFTER, JobTotals, PageOutcome, PageState
from crawler_project.tiers.tier import Tier

Report = dict[str, Any]

_HOSTS_SHOWN = 50
_FAILURES_AT_ONCE = 50_000


async def status_of(
    store: StoreReader, location: JobLocation, totals: JobTotals | None = None
) -> Report:
    """A job's state and counts, as ``tiercrawl status --json`` prints them."""
    totals, finished_at = totals or await store.totals(), await store.note(notes.FINISHED_AT)
    states = totals.states
    ended = "finished" if finished_at else "interrupted"
    return {
        "id": location.id,
        "state": "running" if await store.is_running() else ended,
        "spider": (await store.note(notes.MEANING) or {}).get("spider"),
        "records": totals.records,
        "done": states[PageState.DONE],
        "failed": states[PageState.FAILED],
        "queued": totals.queued,
        "started_at": _time(await store.note(notes.STARTED_AT)),
        "finished_at": _time(finished_at),
        "folder": str(location.folder),
    } | ({"store": shown(location.store)} if location.store else {})


async def stats_of(store: StoreReader, location: JobLocation) -> Report:
    """A job's status with its tiers, reasons, latencies and hosts, over all of its runs."""
    totals, fetch_stats = await store.totals(), await store.fetch_stats(_HOSTS_SHOWN)
    reasons: dict[str, dict[str, int]] = defaultdict(dict)
    for (state, reason), count in totals.reasons.most_common():
        reasons[state][reason] = count
    rows, empty = totals.fills
    durations = fetch_stats.durations
    workers = [
        worker._asdict() | {"joined_at": _time(worker.joined_at), "seen_at": _time(worker.seen_at)}
        for worker in await store.workers()
    ]
    return await status_of(store, location, totals) | {
        **({"workers": workers} if workers else {}),
        "pages": totals.states,
        "tiers": totals.tiers,
        "escalations": fetch_stats.escalations,
        "incomplete": totals.incomplete,
        "reasons": reasons,
        "status_codes": fetch_stats.status_codes,
        "latency_ms": {tier: _percentiles(durations[tier]) for tier in Tier if tier in durations},
        "hosts": fetch_stats.hosts,
        "audits": {name: totals.counts[name] for name in ("audits", "misses", "repairs")},
        "last_refresh": totals.changes,
        "dropped": totals.dropped,
        "partly_filled": {name: round(1 - count / rows, 4) for name, count in empty.items()},
    }


async def failures_of(store: StoreReader, *, everything: bool = False) -> AsyncIterator[Report]:
    """Each failed page. With ``everything``, each URL with no record and each dropped record."""
    group: list[PageOutcome] = []
    async for outcome in _without_records(store, everything=everything):
        group.append(outcome)
        if len(group) == _FAILURES_AT_ONCE:
            async for failure in _with_referrers(store, group):
                yield failure
            group = []
    async for failure in _with_referrers(store, group):
        yield failure
    if everything:
        async for url, cause in store.drops():
            yield {"url": url, "outcome": "dropped", "reason": "dropped", "detail": cause}


async def _without_records(store: StoreReader, *, everything: bool) -> AsyncIterator[PageOutcome]:
    """This includes the pages that the last refresh could not get, which keep old records."""
    others = (PageState.SKIPPED, PageState.DUPLICATE) if everything else ()
    for state in (PageState.FAILED, *others):
        async for outcome in store.outcomes(state):
            yield outcome
    for state in (PageState.DONE, PageState.JOINED) if await store.note(notes.REFRESH) else ():
        async for outcome in store.outcomes(state):
            if kept := re.match(rf"{KEPT_AFTER}(\w+): (?:HTTP (\d+))?", outcome.detail or ""):
                status = int(kept[2]) if kept[2] else None
                yield outcome._replace(reason=Reason(kept[1]), status_code=status)


async def _with_referrers(store: StoreReader, outcomes: list[PageOutcome]) -> AsyncIterator[Report]:
    sources: dict[int, list[int]] = {outcome.id: [] for outcome in outcomes}
    if outcomes:
        async for pages in store.links():
            for page, targets in pages:
                for target in sources.keys() & targets:
                    sources[target].append(page)
    if any(outcome.reason is Reason.ANCHOR for outcome in outcomes):
        async for anchor in broken_anchors(store):
            sources.get(anchor.id, []).append(anchor.source_id)
    for outcome in outcomes:
        linking = await store.outcomes_of(sources[outcome.id]) if sources[outcome.id] else {}
        referrers = [outcome.referrer, *(source.url for source in linking.values())]
        yield {
            "url": outcome.url,
            "outcome": outcome.state,
            "reason": outcome.reason,
            "detail": outcome.detail or outcome.original,
            "status_code": outcome.status_code,
            "referrer": outcome.referrer,
            "referrers": sorted(set(filter(None, referrers))),
        } | ({"columns": outcome.columns} if outcome.columns else {})


def _percentiles(durations: Counter[int]) -> dict[str, int]:
    shares = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}
    found: dict[str, int] = {}
    passed, total = 0, durations.total()
    for duration in sorted(durations):
        passed += durations[duration]
        for name in (name for name, share in shares.items() if passed >= share * total):
            found.setdefault(name, duration)
    return found


def _time(moment: float | None) -> str | None:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None
