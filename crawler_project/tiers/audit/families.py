"""Merges templates that differ only in empty elements which none of their scripts names.

Most empty elements are an author's or a generator's leftovers, and each would cost new audits.
"""

import asyncio
import zlib
from collections import Counter, OrderedDict
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, Self

from crawler_project.tiers.scripts import scripts_of
from crawler_project.tiers.templates.element_names import (
    ids_looked_up_by,
    ids_on,
    loads_more,
    names_in,
    names_on,
)
from crawler_project.tiers.templates.placeholders import names_by_placeholder
from crawler_project.web.page import Page

_FAMILIES_KEPT = 32
_HARMLESS_AFTER = 2


class _PagePlaceholders(NamedTuple):
    names: Mapping[str, Set[str] | None]
    inline_names: Set[str]

    @classmethod
    def of(cls, page: Page) -> Self:
        return cls(names_by_placeholder(page), names_on(page))

    def reachable_by(self, names: Set[str]) -> frozenset[str]:
        named, inline = self.names.items(), self.inline_names
        return frozenset(kind for kind, own in named if own is None or own & names or own & inline)


class _FirstAuditedPage(NamedTuple):
    """The page whose audit loaded the scripts."""

    template: int
    placeholders: _PagePlaceholders
    compressed_scripts: bytes


class TemplateFamily:
    """Pages with the same host, scripts and layout."""

    def __init__(self) -> None:
        self.scripts_read = asyncio.Event()
        """Set once the audit that reads the scripts is over."""
        self.mounts = MountPoints()
        self._first: _FirstAuditedPage | None = None
        self._names: Set[str] | None = None
        self._templates: dict[frozenset[str], int] = {}

    async def learn(self, page: Page, template: int, scripts: Sequence[str]) -> None:
        """Take the script files that ``page`` loaded. One that is missing could name anything."""
        code = "\n".join([*scripts, *(one.code for one in scripts_of(page))])
        self.mounts = MountPoints(ids_looked_up_by(code) - ids_on(page).all)
        if sum(map(bool, scripts)) >= len({one.src for one in scripts_of(page) if one.src}):
            # Listing a bundle's names is slow, and most families never have a second template.
            data = code.encode(errors="replace")
            compressed = await asyncio.to_thread(zlib.compress, data, level=1)
            self._first = _FirstAuditedPage(template, _PagePlaceholders.of(page), compressed)

    def template_for(self, page: Page, own: int) -> int:
        """The first template with the same placeholders that scripts name, or else ``own``."""
        if first := self._first:
            self._first = None
            code = zlib.decompress(first.compressed_scripts).decode()
            if not loads_more(code):
                self._names = names_in(code)
                self._templates[first.placeholders.reachable_by(self._names)] = first.template
        if self._names is None:
            return own
        return self._templates.setdefault(_PagePlaceholders.of(page).reachable_by(self._names), own)


class TemplateFamilyCache:
    """The most recently used families, by id."""

    def __init__(self) -> None:
        self._families: OrderedDict[int, TemplateFamily] = OrderedDict()

    def find(self, key: int) -> TemplateFamily | None:
        if family := self._families.get(key):
            self._families.move_to_end(key)
        return family

    def add(self, key: int) -> TemplateFamily:
        family = self._families[key] = TemplateFamily()
        if len(self._families) > _FAMILIES_KEPT:
            self._families.popitem(last=False)
        return family

    def forget(self, key: int) -> None:
        self._families.pop(key, None)


class MountPoints:
    """The ids that a family's scripts look up, and that only some of its pages have.

    Such an element may hold text, like "No reviews yet", that a script replaces. Its page gets no
    template of its own: script files are known only after an audit, so a resumed job, a repair
    and the tier memory could not find that template again.
    """

    def __init__(self, ids: Set[bytes] = frozenset()) -> None:
        self.lock = asyncio.Lock()
        """Pages are audited one at a time, since each may make the next audit needless."""
        self._untested = set(ids)
        self._filled: set[bytes] = set()
        self._harmless: Counter[bytes] = Counter()

    def are_filled(self, page: Page) -> bool:
        """Whether the page has an id that was on a page whose audit found a miss."""
        return not self._filled.isdisjoint(ids_on(page).all)

    def need_audit(self, page: Page) -> bool:
        """Whether the page has an untested id, and is not already known to need a browser."""
        return not (self._untested.isdisjoint(ids_on(page).all) or self.are_filled(page))

    def learn(self, page: Page, *, missed: bool) -> None:
        """Count the result of the page's audit for each untested id on it."""
        ids = self._untested & ids_on(page).all
        if missed:
            self._filled |= ids
        else:
            self._harmless.update(ids)
            self._untested -= {one for one in ids if self._harmless[one] >= _HARMLESS_AFTER}
