"""The words by which a script could pick out an element, in a form that both sides share."""

import re

_IN_CODE = re.compile(r"""["'`.#]([A-Za-z_][\w-]+)""")
_STEM = re.compile(r"[A-Za-z_-]*")


def names_in(code: str) -> set[str]:
    """Too many does no harm, so comments and properties count too."""
    return set(map(stem, set(_IN_CODE.findall(code))))


def stem(name: str) -> str:
    """``price-17`` is known by ``price-``, which is what a script would add the number to."""
    match = _STEM.match(name)
    return match[0].lower() if match else ""
