"""What a value looks like: a price, a number, a date, a URL or just text."""

import math
import re
from enum import StrEnum, auto

_SIGN = r"[$€£¥₹₩₽₺₪฿₫₴円元]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|kr|zł|Kč|Ft)\b"
_DIGITS = r"\d(?:[\d.,' ]{0,15}\d)?"
_MONEY = re.compile(rf"[A-Z]{{0,2}}(?:{_SIGN})\.? ?{_DIGITS}|{_DIGITS}(?:,-)? ?(?:{_SIGN})")
_NUMBER = re.compile(rf"[-−+]?{_DIGITS}")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\d\d?([./-])\d\d?\1\d{4}"
    r"|(?:\w+,? )?(?:\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,}\.?|[^\W\d]{3,}\.? \d\d?(?:\w\w)?),? \d{4}"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))


class ValueShape(StrEnum):
    """The kind of value that a text looks like."""

    PRICE = auto()
    NUMBER = auto()
    DATE = auto()
    URL = auto()
    TEXT = auto()


def tidy(text: str) -> str:
    return " ".join(text.translate(_INVISIBLE).split())


def shape_of(value: str) -> ValueShape:
    if len(value) < 40:
        if prices_in(value) == 1 and len(_MONEY.sub("", value)) <= 12:
            return ValueShape.PRICE
        if _DATE.fullmatch(value):
            return ValueShape.DATE
        if _NUMBER.fullmatch(value):
            return ValueShape.NUMBER
    return ValueShape.URL if re.fullmatch(r"https?://\S+", value) else ValueShape.TEXT


def prices_in(text: str) -> int:
    return len(_MONEY.findall(text[:200]))


def dissimilarity(one: str, other: str) -> float:
    """From 0, for values that could be of one field, to 1."""
    if shape_of(one) is not shape_of(other):
        return 1.0
    if shape_of(one) is not ValueShape.TEXT or _outline(one) == _outline(other):
        return 0.0
    return min(0.7, 0.1 + abs(math.log((len(one) + 10) / (len(other) + 10))) / 4)


def _outline(text: str) -> str:
    return re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d[\d.,]*", "9", text[:200]))


def find_whole(value: str, text: str) -> int:
    """Where the value is in the text, and is no part of a longer word or number, or else -1."""
    if not value or value not in text:
        return -1
    # Scripts from Thai onwards put no spaces between words.
    letter = r"[^\W\d_\u0e00-\uffff]"
    start = r"(?<!\d)(?<!\d[.,])" if value[0].isdigit() else ""
    end = r"(?![.,]?\d)" if value[-1].isdigit() else ""
    start += f"(?<!{letter})" if re.match(letter, value[0]) else ""
    end += f"(?!{letter})" if re.match(letter, value[-1]) else ""
    found = re.search(start + re.escape(value) + end, text)
    return found.start() if found else -1
