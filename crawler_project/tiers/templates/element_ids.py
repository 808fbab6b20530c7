"""The ids on a page, and those that a script looks up."""

import re
from collections.abc import Set
from typing import NamedTuple
from weakref import WeakKeyDictionary

from crawler_project.web.page import Page

_ID_AND_STAND_IN = re.compile(
    rb"""id=["']?([\w-]++)([^<>]{0,500}+>\s*+"""
    rb"(?:[-.?0$ ]|\xe2\x80[\x93\x94\xa6]|&(?:nbsp|.dash|hellip);){1,6}+\s*+</)?"
)
_LOOKUPS = (
    re.compile(r"""getElementById\(\s*["'`]([\w-]+)"""),
    re.compile(r"""#(?<=["'`]#)([A-Za-z_][\w-]*)"""),
)


class ElementIds(NamedTuple):
    all: Set[bytes]
    stand_ins: Set[bytes]
    """Of elements that hold only a dash, a zero or the like."""


_found: WeakKeyDictionary[Page, ElementIds] = WeakKeyDictionary()


def ids_on(page: Page) -> ElementIds:
    ids = _found.get(page)
    if ids is None:
        pairs = _ID_AND_STAND_IN.findall(page.body)
        stand_ins = {name for name, stand_in in pairs if stand_in}
        ids = _found[page] = ElementIds({name for name, _ in pairs}, stand_ins)
    return ids


def ids_sought_by(code: str) -> set[bytes]:
    """Each may cost audits, so only a lookup or a selector counts."""
    return {name.encode() for lookup in _LOOKUPS for name in lookup.findall(code)}
