"""The words by which a script could pick out an element, in a form that both sides share."""

import re

from crawler_project.web.page import Page

_IN_CODE = re.compile(r"""["'`.#]([A-Za-z_][\w-]+)""")
_SELECTOR_ATTRIBUTE = re.compile(rb"""data-[\w-]+=["']([#.][^"']{1,200})""")
# Each starts with a literal, by which the regex engine skims. As one pattern they are 20x slower.
_MORE_CODE = (
    re.compile(r"""\.m?js["'`?]"""),
    re.compile(r"import(?<!\wimport)\("),
    re.compile(r"require(?<!\wrequire)(?:js)?\(\s*\["),
)
_STEM = re.compile(r"[A-Za-z_-]*")


def names_in(code: str) -> set[str]:
    """Too many does no harm, so comments and properties count too."""
    return set(map(stem, set(_IN_CODE.findall(code))))


def loads_more(code: str) -> bool:
    """Whether another page may get script files that this one did not, with names of their own."""
    return any(pattern.search(code) for pattern in _MORE_CODE)


def names_on(page: Page) -> set[str]:
    """Those in inline scripts and data blocks, and in data attributes that hold a selector."""
    inline = (node.text() for node in page.elements["script"])
    selectors = b"\n".join(_SELECTOR_ATTRIBUTE.findall(page.utf8)).decode(errors="replace")
    return names_in("\n".join([*inline, selectors]))


def stem(name: str) -> str:
    """``price-17`` is known by ``price-``, which is what a script would add the number to."""
    match = _STEM.match(name)
    return match[0].lower() if match else ""
