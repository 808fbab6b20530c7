"""The ids and classes on a page, and those by which a script could pick out an element."""

import re
from collections.abc import Set
from typing import NamedTuple

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

_IN_CODE = re.compile(r"""["'`.#]([A-Za-z_][\w-]+)""")
_SELECTOR_ATTRIBUTE = re.compile(rb"""data-[\w-]+=["']([#.][^"']{1,200})""")
# Each starts with a literal, by which the regex engine skims. As one pattern they are 20x slower.
_MORE_CODE = (
    re.compile(r"""\.m?js["'`?]"""),
    re.compile(r"import(?<!\wimport)\("),
    re.compile(r"require(?<!\wrequire)(?:js)?\(\s*\["),
)
_ID_AND_DUMMY_TEXT = re.compile(
    rb"""id=["']?([\w-]++)([^<>]{0,500}+>\s*+"""
    rb"(?:[-.?0$ ]|\xe2\x80[\x93\x94\xa6]|&(?:nbsp|.dash|hellip);){1,6}+\s*+</)?"
)
_LOOKUPS = (
    re.compile(r"""getElementById\(\s*["'`]([\w-]+)"""),
    re.compile(r"""#(?<=["'`]#)([A-Za-z_][\w-]*)"""),
)
_STEM = re.compile(r"[A-Za-z_-]*")


def names_in(code: str) -> set[str]:
    """The stems of what may be ids or classes. Too many does no harm, so comments count too."""
    return set(map(stem, set(_IN_CODE.findall(code))))


def loads_more(code: str) -> bool:
    """Whether another page may get script files that this one did not, with names of their own."""
    return any(pattern.search(code) for pattern in _MORE_CODE)


@once_per_page
def names_on(page: Page) -> set[str]:
    """The stems in inline scripts and data blocks, and in data attributes that hold a selector."""
    inline = (node.text() for node in page.elements["script"])
    selectors = b"\n".join(_SELECTOR_ATTRIBUTE.findall(page.utf8)).decode(errors="replace")
    return names_in("\n".join([*inline, selectors]))


def stem(name: str) -> str:
    """``price-17`` is known by ``price-``, which is what a script would add the number to."""
    match = _STEM.match(name)
    return match[0].lower() if match else ""


class ElementIds(NamedTuple):
    """The ``id`` attributes on a page."""

    all: Set[bytes]
    dummies: Set[bytes]
    """Of elements that hold only a dash, a zero or the like."""


@once_per_page
def ids_on(page: Page) -> ElementIds:
    pairs = _ID_AND_DUMMY_TEXT.findall(page.body)
    return ElementIds({name for name, _ in pairs}, {name for name, dummy in pairs if dummy})


def ids_looked_up_by(code: str) -> set[bytes]:
    """The ids in lookups and selectors. Other mentions are left out, as each may cost audits."""
    return {name.encode() for lookup in _LOOKUPS for name in lookup.findall(code)}
