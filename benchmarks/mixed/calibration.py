"""Finds each URL's cheapest right tier by forcing each tier in turn.

The crawler's own engines do the measuring, so a fault in one makes the tier above it look
necessary. Read the change to ``tiers.json`` before committing it.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from benchmarks.mixed.hosts import Case
from benchmarks.mixed.marks import TIERS, mark_run
from benchmarks.mixed.runs import run_tiercrawl

_SAVED = Path(__file__).with_name("tiers.json")


def cheapest_tiers(cases: Mapping[str, Case], *, calibrate: bool) -> dict[str, str | None]:
    """By case name; None where no tier gives the page. Measures unless saved tiers fit the set."""
    if not calibrate and _SAVED.exists():
        saved: dict[str, str | None] = json.loads(_SAVED.read_text())
        if saved.keys() == {case.name for case in cases.values()}:
            return saved
    measured = _measure(cases)
    _SAVED.write_text(json.dumps(measured, indent=2) + "\n")
    return measured


def _measure(cases: Mapping[str, Case]) -> dict[str, str | None]:
    cheapest: dict[str, str | None] = {case.name: None for case in cases.values()}
    unsettled = {url: case for url, case in cases.items() if not case.blocked}
    for tier in TIERS:
        if not unsettled:
            break
        for url, mark in mark_run(unsettled, run_tiercrawl(unsettled, tier=tier)).items():
            if mark.right:
                cheapest[unsettled.pop(url).name] = tier
    return cheapest
