"""Numbers and truth values, as pages write them."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from crawler_project.extract.problems import UnreadableError

_GROUPING = r" '’\xa0\u202f\u2009"
NUMBER = re.compile(rf"(?:\d|(?<![\w.])\.(?=\d))(?:\d|[.,](?=\d)|[{_GROUPING}](?=\d{{3}}(?!\d)))*")
MAGNITUDE = re.compile(r"(?:[kKM]|m|bn)\b|\s?(?i:thousand|million|billion|mio|mrd|lakh|crore)")
"""What makes ``1.2M`` something other than 1.2."""

_SCIENTIFIC = re.compile(r"[-+]?\d{1,20}(?:\.\d+)?[eE][-+]?\d{1,3}")
_NEGATIVE = re.compile(r"(?:^|[\s(:])[-−]$")
_LONGEST = 40
_TRUTH = dict.fromkeys(("true", "yes", "y", "on", "1"), True)
_TRUTH |= dict.fromkeys(("false", "no", "n", "off", "0"), False)
_DECIMAL_POINT = "en ja zh ko th he hi ms ta te bn ga mt fil sw"
_DECIMAL_COMMA = (
    "de fr es it pt nl pl cs sk sv da nb nn no fi ru uk tr ro hu el bg hr sl sr lt lv et id vi ca"
)
_REGIONS_WITH_POINT = ("ch", "li", "mx", "us", "pe", "gt", "do", "pr", "pa", "hn", "ni", "sv")


def decimal_mark(language: str | None) -> str | None:
    """The decimal mark that a language tag implies, or ``None`` if it is not known."""
    primary, *rest = re.split("[-_]", (language or "").lower())
    if primary in _DECIMAL_POINT.split():
        return "."
    if primary in _DECIMAL_COMMA.split():
        return "." if rest and rest[-1] in _REGIONS_WITH_POINT else ","
    return None


def parse_digits(digits: str, mark: str | None) -> Decimal:
    """A match of ``NUMBER``. The decimal ``mark`` settles only what the digits leave open.

    That is one mark before three digits, as in ``1.299``.
    """
    plain = re.sub(f"[{_GROUPING}]", "", digits)
    *groups, last = re.split("[.,]", plain)
    marks = re.findall("[.,]", plain)
    if len(plain) > _LONGEST:
        raise UnreadableError("too many digits")
    if not marks:
        return Decimal(plain)
    if len(marks) == 1:
        if len(last) == 3 and plain == digits and re.fullmatch(r"[1-9]\d{0,2}", groups[0]):
            if mark is None:
                raise UnreadableError("ambiguous: the mark may be for thousands or for decimals")
            if mark != marks[0]:
                return Decimal(groups[0] + last)
        return Decimal(f"{groups[0]}.{last}")
    whole, fraction = ([*groups, last], "0") if marks[-1] == marks[0] else (groups, last)
    # Indian numbers have groups of two before the last group of three.
    is_grouped = len(whole[-1]) == 3 and all(len(group) in (2, 3) for group in whole[1:])
    if len(set(marks[:-1])) > 1 or not is_grouped:
        raise UnreadableError("not a number")
    return Decimal(f"{''.join(whole)}.{fraction}")


def _number(value: Any, mark: str | None) -> Decimal:
    """The one number in a text such as ``1,204 reviews``."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        if not (number := Decimal(str(value))).is_finite():
            raise UnreadableError("not a number")
        return number
    text = value.strip() if isinstance(value, str) else ""
    if _SCIENTIFIC.fullmatch(text):
        return Decimal(text)
    found = list(NUMBER.finditer(text))
    if len(found) != 1:
        raise UnreadableError("ambiguous: several numbers" if found else "not a number")
    [digits] = found
    # After a number, "m" is more often metres than millions.
    if (suffix := MAGNITUDE.match(text, digits.end())) and suffix[0] != "m":
        raise UnreadableError("ambiguous: an abbreviated number")
    number = parse_digits(digits[0], mark)
    return -number if _NEGATIVE.search(text[: digits.start()]) else number


def to_int(value: Any, language: str | None) -> int:
    # In a whole number, a mark before three digits can only be for thousands.
    marks = re.findall(r"\d([.,])\d{3}(?!\d)", value) if isinstance(value, str) else []
    number = _number(value, "," if marks == ["."] else ".")
    if marks and marks[0] == decimal_mark(language):
        number = _number(value, marks[0])
    if number != number.to_integral_value():
        raise UnreadableError("not a whole number")
    return int(number)


def to_float(value: Any, language: str | None) -> float:
    number = float(_number(value, decimal_mark(language)))
    if not math.isfinite(number):
        raise UnreadableError("not a number")
    return number


def to_bool(value: Any, language: str | None) -> bool:
    truth = _TRUTH.get(str(value).strip().lower())
    if truth is None:
        raise UnreadableError("neither true nor false")
    return truth


def to_str(value: Any, language: str | None) -> str:
    if isinstance(value, dict):
        raise UnreadableError("a mapping is not text")
    return str(value).lower() if isinstance(value, bool) else str(value)


CONVERSIONS: dict[str, Callable[[Any, str | None], Any]] = {
    "int": to_int,
    "float": to_float,
    "bool": to_bool,
    "str": to_str,
}
