"""Templates that differ only in empty elements which none of their scripts names are one.

Most empty elements are an author's or a generator's leftovers, and each would cost new audits.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Set
from dataclasses import dataclass, field

from crawler_project.tiers.holes import handles_of
from crawler_project.tiers.names import names_on
from crawler_project.web.page import Page

_FAMILIES_KEPT = 32


@dataclass(eq=False)
class Family:
    """Pages with the same host, scripts and layout."""

    read: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the audit that reads the scripts is over."""
    names: Set[str] | None = None
    """What the script files could select an element by."""
    _templates: dict[frozenset[str], int] = field(default_factory=dict)

    def template_for(self, page: Page, own: int) -> int:
        """The first template that had the same holes within the scripts' reach, or else ``own``."""
        if self.names is None:
            return own
        holes = handles_of(page)
        names = self.names | names_on(page)
        in_reach = frozenset(hole for hole in holes if self._reaches(holes[hole], names))
        return self._templates.setdefault(in_reach, own)

    @staticmethod
    def _reaches(handles: Set[str] | None, names: Set[str]) -> bool:
        return handles is None or not names.isdisjoint(handles)


class Families:
    def __init__(self) -> None:
        self._families: OrderedDict[int, Family] = OrderedDict()

    def find(self, key: int) -> Family | None:
        if family := self._families.get(key):
            self._families.move_to_end(key)
        return family

    def found(self, key: int) -> Family:
        family = self._families[key] = Family()
        if len(self._families) > _FAMILIES_KEPT:
            self._families.popitem(last=False)
        return family
