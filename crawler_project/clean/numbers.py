"""Numbers and truth values, as pages write them."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from crawler_project.clean.locales import decimal_mark
from crawler_project.clean.scales import EAST_ASIAN, scale_at
from crawler_project.errors import UnreadableError
from crawler_project.extract.problems import AmbiguousValueError

_GROUPING = r" '’\xa0\u202f\u2009\u066c"
_ARABIC_DECIMAL = "\u066b"
NUMBER = re.compile(
    rf"(?:\d|(?<![\w.])\.(?=\d))"
    rf"(?:\d|[.,{_ARABIC_DECIMAL}](?=\d)|[{_GROUPING}](?=\d{{3}}(?!\d)))*"
)

_PLAIN_FORMS: dict[int, int | None] = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_PLAIN_FORMS |= str.maketrans("￥￦￡￠،", "¥₩£¢,", "\u200b\u200e\u200f\u061c\u2060\ufeff")
_PLAIN_FORMS |= dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])
_SCIENTIFIC = re.compile(r"[-+]?\d{1,20}(?:\.\d+)?[eE][-+]?\d{1,3}")
_NEGATIVE = re.compile(r"(?:^|[\s(:])[-−–][$€£¥₹]?$|^− $")
_NUMERAL = re.compile("[¼-¾⅐-⅞]| [¼-¾⅐-⅞]|[⁰¹²³⁴-⁹⁻〇一二三四五六七八九两半]")
_LONGEST = 40
_TRUTH = dict.fromkeys(("true", "yes", "y", "on", "1"), True)
_TRUTH |= dict.fromkeys(("false", "no", "n", "off", "0"), False)


class WrittenNumber(NamedTuple):
    """A number in a text, with its scale words."""

    start: int
    end: int
    terms: list[tuple[str, int]]
    """Digits, with the power of ten that follows them. ``1億2千万`` has 1, 2, and 0 for 万."""

    @property
    def digits(self) -> str:
        return self.terms[0][0]

    @property
    def is_scaled(self) -> bool:
        return bool(self.terms[0][1])

    def value(self, mark: str | None) -> Decimal:
        """``mark`` is the decimal mark, for digits that leave it open."""
        parts: list[tuple[Decimal, int]] = []
        # Where 万 and 億 are written, a comma is for thousands.
        mark = "." if any(power in (4, 8) for _, power in self.terms) else mark
        for digits, power in self.terms:
            part = parse_digits(digits, mark)
            while parts and parts[-1][1] < power:
                part += parts.pop()[0]
            if power:
                part = part.scaleb(power)
            if parts and (not part or part >= 10 ** parts[-1][1]):
                raise UnreadableError("ambiguous: several numbers")
            parts.append((part, power))
        return sum((part for part, _ in parts[1:]), parts[0][0])


def plain_text(text: str) -> str:
    """The text with ASCII digits, single spaces, and no full-width forms or direction marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return " ".join(text.split())


def number_at(
    text: str, digits: re.Match[str], language: str | None, *, is_money: bool
) -> WrittenNumber:
    """The number that starts with ``digits``, a match of ``NUMBER`` in a plain text."""
    terms, end, pending = [], digits.end(), digits[0]
    while scale := scale_at(text, end, language, is_money=is_money):
        terms.append((pending or "0", scale.power))
        end, pending = scale.end, ""
        if text[end - 1] in EAST_ASIAN and digits[0].isdigit():
            more = NUMBER.match(text, end + text.startswith(" ", end))
            end, pending = (more.end(), more[0]) if more else (end, "")
        if len(terms) > 8:
            raise UnreadableError("too many digits")
    # 1万5 is 15000 in Chinese, 2700K is a temperature, and 1k5 is 1500.
    is_clipped = terms and (0 < len(pending) < 3 or text[end : end + 1].isdigit())
    # In speech, 3억 5천 leaves out a last 만.
    is_clipped = is_clipped or (len(terms) > 1 and terms[-2][1] >= 8 and terms[-1][1] < 4)
    is_kelvin = (
        terms and not is_money and re.fullmatch(r"[\d,]{4,} ?[kK]", text[digits.start() : end])
    )
    if is_clipped or (is_kelvin and re.search(r"\d{3}", digits[0])):
        raise AmbiguousValueError("ambiguous: an abbreviated number")
    if _NUMERAL.match(text, end):
        raise UnreadableError("ambiguous: a fraction, a power or a numeral follows the digits")
    return WrittenNumber(digits.start(), end, [*terms, (pending, 0)] if pending else terms)


def parse_digits(digits: str, mark: str | None) -> Decimal:
    """A match of ``NUMBER``. The decimal ``mark`` settles only what the digits leave open.

    That is one mark before three digits, as in ``1.299``.
    """
    if _ARABIC_DECIMAL in digits:
        digits, mark = digits.replace(_ARABIC_DECIMAL, "."), "."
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
                raise AmbiguousValueError(
                    "ambiguous: the mark may be for thousands or for decimals"
                )
            if mark != marks[0]:
                return Decimal(groups[0] + last)
        return Decimal(f"{groups[0]}.{last}")
    whole, fraction = ([*groups, last], "0") if marks[-1] == marks[0] else (groups, last)
    # Indian numbers have groups of two before the last group of three.
    is_grouped = len(whole[-1]) == 3 and all(len(group) in (2, 3) for group in whole[1:])
    if len(set(marks[:-1])) > 1 or not is_grouped:
        raise UnreadableError("not a number")
    return Decimal(f"{''.join(whole)}.{fraction}")


def _number(value: Any, language: str | None, *, is_whole: bool = False) -> Decimal:
    """The one number in a text such as ``1,204 reviews``."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        if not (number := Decimal(str(value))).is_finite():
            raise UnreadableError("not a number")
        return number
    text = plain_text(value) if isinstance(value, str) else ""
    if _SCIENTIFIC.fullmatch(text):
        return Decimal(text)
    if (digits := NUMBER.search(text)) is None:
        raise UnreadableError("not a number")
    is_money = bool(re.search("[$€£¥₹]", text[max(0, digits.start() - 2) : digits.end() + 4]))
    written = number_at(text, digits, language, is_money=is_money)
    if NUMBER.search(text, written.end):
        raise UnreadableError("ambiguous: several numbers")
    marks = re.findall(r"\d([.,])\d{3}(?!\d)", digits[0])
    mark = decimal_mark(language) if marks else None
    if is_whole and mark is None and not written.is_scaled:
        # In a whole number, a mark before three digits can only be for thousands.
        mark = "," if marks == ["."] else "."
    number = written.value(mark)
    return -number if _NEGATIVE.search(text[: written.start]) else number


def to_int(value: Any, language: str | None) -> int:
    number = _number(value, language, is_whole=True)
    if number != number.to_integral_value():
        raise UnreadableError("not a whole number")
    return int(number)


def to_float(value: Any, language: str | None) -> float:
    number = float(_number(value, language))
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
