"""Decides whether a run got an app whole, and if not, whether it said so."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from benchmarks.apps.app import App
from benchmarks.mixed.runs import Run


class Grade(StrEnum):
    """Repeats, rows out of order and a wrong count of pages are faults, as missing text is."""

    WHOLE = "whole"
    FLAGGED = "flagged"
    SILENT = "silently partial"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class AppMark:
    """How one crawler did on one app."""

    grade: Grade
    share: float = 0.0
    tiers: str = ""
    remarks: tuple[str, ...] = ()


def mark_run(app: App, run: Run) -> AppMark:
    text = _unspaced("".join(record.get("text") or "" for record in run.records))
    missing = [phrase for phrase in app.text if _unspaced(phrase) not in text]
    faults = [f"lacks {len(missing)} of {len(app.text)}, first {missing[0]!r}"] if missing else []
    if app.ordered:
        faults += _order_faults(app, text)
    pages = len(app.routes) or 1
    if len(run.records) != pages:
        faults.append(f"{len(run.records)} pages for {pages}")

    flags = {record.get("metadata", {}).get("incomplete") for record in run.records}
    reasons = sorted(filter(None, flags | set(run.failures.values())))
    remarks = faults + [f"says {reason}" for reason in reasons]
    tiers = "+".join(sorted({record["tier"] for record in run.records}))
    if app.tier and tiers != app.tier:
        remarks.append(f"{app.tier} is enough")
    grade = Grade.WHOLE if not faults else Grade.FLAGGED if reasons else Grade.SILENT
    return AppMark(grade, 1 - len(missing) / len(app.text), tiers, tuple(remarks))


def _order_faults(app: App, text: str) -> Iterator[str]:
    found = [phrase for phrase in map(_unspaced, app.text) if phrase in text]
    if repeated := sum(text.count(phrase) > 1 for phrase in found):
        yield f"{repeated} repeated"
    if found != sorted(found, key=text.index):
        yield "out of order"


def _unspaced(text: str) -> str:
    """Crawlers differ in where they put spaces between elements, which is no loss of text."""
    return "".join(text.split())
