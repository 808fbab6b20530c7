"""Templates that differ only in empty elements which none of their scripts names are one.

Most empty elements are an author's or a generator's leftovers, and each would cost new audits.
"""

import asyncio
import zlib
from collections import OrderedDict
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, Self

from crawler_project.tiers.audit.mounts import MountPoints
from crawler_project.tiers.scripts import scripts_of
from crawler_project.tiers.templates.element_ids import ids_on, ids_sought_by
from crawler_project.tiers.templates.placeholders import handles_of
from crawler_project.tiers.templates.script_names import loads_more, names_in, names_on
from crawler_project.web.page import Page

_FAMILIES_KEPT = 32


class _PagePlaceholders(NamedTuple):
    handles: Mapping[str, Set[str] | None]
    inline_names: Set[str]

    @classmethod
    def of(cls, page: Page) -> Self:
        return cls(handles_of(page), names_on(page))

    def within_reach(self, names: Set[str]) -> frozenset[str]:
        return frozenset(
            placeholder
            for placeholder, handles in self.handles.items()
            if handles is None or handles & names or handles & self.inline_names
        )


class _FirstAuditedPage(NamedTuple):
    """The page whose audit loaded the scripts."""

    template: int
    placeholders: _PagePlaceholders
    compressed_scripts: bytes


class TemplateFamily:
    """Pages with the same host, scripts and layout."""

    def __init__(self) -> None:
        self.read = asyncio.Event()
        """Set once the audit that reads the scripts is over."""
        self.mounts = MountPoints()
        self._founder: _FirstAuditedPage | None = None
        self._names: Set[str] | None = None
        self._templates: dict[frozenset[str], int] = {}

    async def learn(self, page: Page, template: int, scripts: Sequence[str]) -> None:
        """Take the script files that ``page`` loaded. One that is missing could name anything."""
        code = "\n".join([*scripts, *(one.code for one in scripts_of(page))])
        self.mounts = MountPoints(ids_sought_by(code) - ids_on(page).all)
        if sum(map(bool, scripts)) >= len({one.src for one in scripts_of(page) if one.src}):
            # Listing a bundle's names is slow, and most families never have a second template.
            data = code.encode(errors="replace")
            compressed = await asyncio.to_thread(zlib.compress, data, level=1)
            self._founder = _FirstAuditedPage(template, _PagePlaceholders.of(page), compressed)

    def template_for(self, page: Page, own: int) -> int:
        """The first template that had the same holes within the scripts' reach, or else ``own``."""
        if founder := self._founder:
            self._founder = None
            code = zlib.decompress(founder.compressed_scripts).decode()
            if not loads_more(code):
                self._names = names_in(code)
                self._templates[founder.placeholders.within_reach(self._names)] = founder.template
        if self._names is None:
            return own
        return self._templates.setdefault(_PagePlaceholders.of(page).within_reach(self._names), own)


class TemplateFamilyCache:
    def __init__(self) -> None:
        self._families: OrderedDict[int, TemplateFamily] = OrderedDict()

    def find(self, key: int) -> TemplateFamily | None:
        if family := self._families.get(key):
            self._families.move_to_end(key)
        return family

    def found(self, key: int) -> TemplateFamily:
        family = self._families[key] = TemplateFamily()
        if len(self._families) > _FAMILIES_KEPT:
            self._families.popitem(last=False)
        return family
