"""Decides whether a run got each URL right, and from which tier."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks.mixed.hosts import Case
from benchmarks.mixed.runs import Run

TIERS = ("http", "lightpanda", "chromium")


@dataclass(frozen=True)
class Mark:
    case: Case
    fault: str | None
    tier: str | None = None
    escalations: tuple[str, ...] = ()

    @property
    def right(self) -> bool:
        return self.fault is None

    def too_costly(self, cheapest: str | None) -> bool:
        """A page that no forced tier got right has no tier to be costlier than."""
        if not (self.right and self.tier and cheapest):
            return False
        return TIERS.index(self.tier) > TIERS.index(cheapest)


def mark_run(cases: Mapping[str, Case], run: Run) -> dict[str, Mark]:
    return {url: _mark(url, case, run) for url, case in cases.items()}


def _mark(url: str, case: Case, run: Run) -> Mark:
    records = [record for record in run.records if record["url"] == url]
    if not records:
        if case.blocked and run.failures.get(url) == "blocked":
            return Mark(case, None)
        return Mark(case, f"no record ({run.others.get(url, 'no outcome')})")

    record = records[0]
    text = " ".join((record.get("text") or "").split())
    missing = [phrase for phrase in case.phrases if phrase.strip() not in text]
    fault = None
    if case.blocked:
        fault = "the wall was saved as a page"
    elif len(records) > 1:
        fault = f"{len(records)} records"
    elif missing:
        fault = f"lacks {len(missing)} of {len(case.phrases)} phrases"
    steps = record.get("metadata", {}).get("escalations") or ()
    escalations = tuple(f"{step['from']}: {step['reason']}" for step in steps)
    return Mark(case, fault, record["tier"], escalations)
