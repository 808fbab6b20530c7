"""Elements that scripts look up, and that only some pages of a template have.

One that holds text is no hole, but "No reviews yet" may only stand in for the content. Its page
gets no template of its own: script files are known only after an audit, so a resumed job, a repair
and the tier memory could not find that template again.
"""

import asyncio
from collections import Counter
from collections.abc import Set

from crawler_project.tiers.templates.element_ids import ids_on
from crawler_project.web.page import Page

_HARMLESS_AFTER = 2


class MountPoints:
    def __init__(self, ids: Set[bytes] = frozenset()) -> None:
        self.turn = asyncio.Lock()
        """Pages are tried one at a time, since each may settle the doubt for the rest."""
        self._doubtful = set(ids)
        self._filled: set[bytes] = set()
        self._harmless: Counter[bytes] = Counter()

    def are_filled(self, page: Page) -> bool:
        """Whether the page has one that came with a miss."""
        return not self._filled.isdisjoint(ids_on(page).all)

    def are_doubtful(self, page: Page) -> bool:
        return not (self._doubtful.isdisjoint(ids_on(page).all) or self.are_filled(page))

    def learn(self, page: Page, *, missed: bool) -> None:
        ids = self._doubtful & ids_on(page).all
        if missed:
            self._filled |= ids
        else:
            self._harmless.update(ids)
            self._doubtful -= {one for one in ids if self._harmless[one] >= _HARMLESS_AFTER}
