"""Detects drift: a field that used to be filled on a kind of page, and no longer is."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from crawler_project.infer.page_groups import PageGroup

_MIN_FILLS = 3
_MIN_MISSES = 5
_FALSE_ALARMS = 0.001
_SAMPLE_URLS = 3
_MAX_GROUPS = 5000


class FieldDrift(NamedTuple):
    """A field that has been empty on ``misses`` pages in a row, some of which are in ``urls``."""

    field: str
    filled: int
    """Of the ``seen`` pages before the misses."""
    seen: int
    misses: int
    urls: list[str]


class FillHistory(NamedTuple):
    """How often one field was filled in one group of pages."""

    filled: int = 0
    seen: int = 0
    misses: int = 0
    """In a row, since the pages that are ``seen``."""
    urls: tuple[str, ...] = ()

    def after(self, url: str, is_filled: bool) -> "FillHistory":
        if is_filled:
            return FillHistory(self.filled + 1, self.seen + self.misses + 1)
        urls = (*self.urls, url)[-_SAMPLE_URLS:]
        return FillHistory(self.filled, self.seen, self.misses + 1, urls)

    def is_unlikely_run(self, misses: int) -> bool:
        """Whether so many misses in a row are too unlikely to be chance.

        An optional field has runs of misses, and longer ones the longer the crawl.
        """
        if self.filled < _MIN_FILLS or misses < _MIN_MISSES:
            return False
        chance = 1 - (self.filled + 1) / (self.seen + 2)
        return chance**misses * self.seen < _FALSE_ALARMS


class DriftDetector:
    """Tracks how often each field is filled in each group of pages, and reports drift."""

    def __init__(self, saved: Mapping[str, Any], save: Callable[[str, Any], None]) -> None:
        """``save`` gets a group's name and its state as JSON, or ``None`` to forget it."""
        self._groups = {
            group: {name: FillHistory(*history) for name, history in fields.items()}
            for group, fields in saved.items()
        }
        self._save = save
        self._reported: set[tuple[str, str]] = set()

    def see(self, url: str, page_group: PageGroup, fills: Mapping[str, bool]) -> list[FieldDrift]:
        """Count a page, and return the fields that have now drifted, each once for its groups."""
        template, section = (self._update(group, url, fills) for group in page_group)
        drifts = []
        for name in (name for name, is_filled in fills.items() if not is_filled):
            own, wider = template[name], section[name]
            # A new template has no past, so that of its section is used.
            for past, run in ((own if own.filled else wider, own), (wider, wider)):
                if past.is_unlikely_run(run.misses):
                    keys = {(group, name) for group in page_group}
                    drift = FieldDrift(name, past.filled, past.seen, run.misses, [*run.urls])
                    if not keys & self._reported:
                        drifts.append(drift)
                    self._reported |= keys
        return drifts

    def _update(self, group: str, url: str, fills: Mapping[str, bool]) -> dict[str, FillHistory]:
        fields = self._groups[group] = self._groups.pop(group, {})
        for name, is_filled in fills.items():
            fields[name] = fields.get(name, FillHistory()).after(url, is_filled)
        self._save(group, dict(fields))
        if len(self._groups) > _MAX_GROUPS:
            del self._groups[oldest := next(iter(self._groups))]
            self._save(oldest, None)
        return fields
