"""Which of two values a spider gets, where a script has changed a text or an attribute."""

import json
import re
from decimal import Decimal

from crawler_project.tiers.validity.shells import is_waiting

_NO_VALUE = re.compile(
    r"[\W_0]*(?:(?:[a-z]{1,3}|none|null|undefined|unknown|pending)[\W_0]*0[\W_0]*|0[\W_0]*[a-z]{1,3}"
    r"|n/?a|nan|tb[acd]|x{2,}|none|null|undefined|unknown|pending)?\W*",
    re.I,
)
_NO_ADDRESS = re.compile(r"javascript:|data:|about:blank", re.I)
_SKELETON = re.compile(r"skeleton|placeholder|spinner|shimmer|loading|loader", re.I)
_NUMBER = re.compile(r"\d+")
_AMOUNT = re.compile(r"\d{1,30}(?:[.,'\s]\d{1,30}){0,9}")
_CURRENCY = re.compile(r"[$£¥₠-₿]")
_MOMENT = re.compile(
    r"\d{10}|\d:\d\d|\d([-/.])\d\d?\1\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I
)
_UNITS = (0, 2, -2, -3, -6, -9)
"""As powers of ten: a share in per cent, cents in dollars, and thousands to billions."""
_SHORT = 40
_VALUE_WORDS = 6


def is_placeholder(text: str) -> bool:
    """Whether the text only holds a place: nothing, a dash, a zero, "Loading…" or ``{{ }}``."""
    text = text.strip()
    return (len(text) < _SHORT and bool(_NO_VALUE.fullmatch(text))) or is_waiting(text)


def is_skeleton(classes: str) -> bool:
    return bool(_SKELETON.search(classes))


def is_price(text: str) -> bool:
    return len(text) < _SHORT and bool(_CURRENCY.search(text) and _NUMBER.search(text))


def is_rewording(source: str, rendered: str) -> bool:
    """Whether ``rendered`` only presents ``source`` another way, or shows less of it.

    The source's is then the one to keep, since a spider may parse it. Another amount is newer,
    and any other text is taken to fill a gap.
    """
    if is_placeholder(source):
        return not rendered.strip() and not is_waiting(source.strip())
    if is_placeholder(rendered):
        return rendered.strip() != "00"  # The cents of a price, in an element of their own.
    old, new = _letters(source), _letters(rendered)
    is_value = re.search("[1-9]", source) and len(source.split()) <= _VALUE_WORDS
    is_amount = is_value and (is_price(source) or not _MOMENT.search(source))
    if not is_amount and _NUMBER.sub("0", source).split() == _NUMBER.sub("0", rendered).split():
        return sorted(_NUMBER.findall(source)) == sorted(_NUMBER.findall(rendered))
    if not is_value:
        return old.startswith(new) or source.rstrip().endswith(f" {rendered.strip()}")
    if not is_amount:
        return old.isdecimal() or old == new or old not in new
    signs = [set(_CURRENCY.findall(text)) for text in (source, rendered)]
    if all(signs) and signs[0] != signs[1]:
        return True
    if not _NUMBER.search(rendered):
        return old.isdecimal() or old.startswith(new)
    return _has_same_amounts(source, rendered) and (old.isdecimal() or old == new or old not in new)


def _has_same_amounts(source: str, rendered: str) -> bool:
    """Whether each amount shown is one of the source's, perhaps rounded or in another unit."""
    is_rescaled = _AMOUNT.fullmatch(source.strip()) and not _AMOUNT.fullmatch(rendered.strip())
    known = [
        value.scaleb(power)
        for amount in _AMOUNT.findall(source)
        for value in _readings(amount)
        for power in (_UNITS if is_rescaled else (0,))
    ]
    return all(
        any(
            abs(value - shown).scaleb(-int(shown.as_tuple().exponent)) * 2 <= 1
            for shown in _readings(amount)
            for value in known
        )
        for amount in _AMOUNT.findall(rendered)
    )


def _readings(amount: str) -> list[Decimal]:
    """The last separator is a decimal point, and before three digits it may also group them."""
    *groups, last = _NUMBER.findall(amount)
    whole = Decimal("".join(groups) + last)
    fraction = whole.scaleb(-len(last))
    return [whole] if not groups else [whole, fraction] if len(last) == 3 else [fraction]


def is_extended_json(source: str, rendered: str) -> bool:
    """Whether ``rendered`` is another object with all the source's keys."""
    try:
        old, new = json.loads(source), json.loads(rendered)
    except (ValueError, RecursionError):
        return False
    return type(old) is type(new) is dict and old != new and old.keys() <= new.keys()


def attribute_value(name: str, source: str | None, rendered: str) -> str:
    """The source's value, unless it is missing, only holds a place, or is an outdated amount."""
    if source is None:
        return rendered
    if name.startswith(("content", "data-")) and all(map(_AMOUNT.fullmatch, (source, rendered))):
        return source if is_rewording(source, rendered) else rendered
    is_unset = name in ("src", "srcset") or is_placeholder(source) or _NO_ADDRESS.match(source)
    if name == "style" and _AMOUNT.sub("0", rendered) == source:
        return rendered
    return rendered if is_unset and rendered and not _NO_ADDRESS.match(rendered) else source


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
