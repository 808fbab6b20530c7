"""An amount and its currency, from the way that a shop writes them."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from crawler_project.clean.numbers import MAGNITUDE, NUMBER, parse_digits, to_float
from crawler_project.extract.problems import UnreadableError

_SIGNS = {
    "EUR": "€ euro eur", "GBP": "£", "USD": "$ US$", "JPY": "¥ ￥ 円", "CNY": "CN¥ 元",
    "CAD": "C$ CA$", "AUD": "A$ AU$", "NZD": "NZ$", "HKD": "HK$", "SGD": "S$", "TWD": "NT$",
    "MXN": "MX$", "BRL": "R$", "ARS": "AR$", "CLP": "CL$", "COP": "CO$", "INR": "₹", "KRW": "₩ 원",
    "PLN": "zł Zł", "CZK": "Kč", "HUF": "Ft", "RON": "lei", "RUB": "₽ руб руб. р.", "TRY": "₺ TL",
    "UAH": "₴ грн грн.", "ILS": "₪", "THB": "฿", "VND": "₫", "PHP": "₱", "NGN": "₦", "IDR": "Rp",
    "MYR": "RM", "KZT": "₸", "BGN": "лв лв.",
}  # fmt: skip
_CODES = {sign: code for code, signs in _SIGNS.items() for sign in signs.split()}
_SHARED_SIGNS = {
    "$": {"ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "tw": "TWD"}
    | {"mx": "MXN", "ar": "ARS", "cl": "CLP", "co": "COP"},
    "¥": {"zh": "CNY"},
    "￥": {"zh": "CNY"},
    "kr": {"sv": "SEK", "da": "DKK", "nb": "NOK", "nn": "NOK", "no": "NOK", "is": "ISK"},
}
"""By the region for the dollar, and by the language for the rest."""
_THREE_DECIMALS = ("BHD", "JOD", "KWD", "OMR", "TND", "LYD")
_LONGEST = 500


class ParsedPrice(NamedTuple):
    """A price as a number and a currency."""

    amount: float
    currency: str | None
    """An ISO 4217 code, or the page's own sign where that does not tell."""


def read_price(
    value: Any,
    *,
    language: str | None = None,
    currency: str | None = None,
    decimal: str | None = None,
) -> ParsedPrice:
    """Read a price, or raise ``UnreadableError``.

    ``currency`` is for a price with no sign, or with one that several currencies share.
    """
    if isinstance(value, int | float | Decimal):
        return ParsedPrice(to_float(value, language), currency)
    if not isinstance(value, str) or len(value) > _LONGEST:
        raise UnreadableError("not a price")
    # French shops write the sign in place of the decimal mark.
    text = re.sub(r"(?<=\d)€(\d\d)(?!\d)", r",\1 €", " ".join(value.split()))
    if text.lower() == "free":
        return ParsedPrice(0.0, currency)
    sign = _sign(text)
    digits = _amount_in(text, sign)
    if MAGNITUDE.match(text, digits.end()):
        raise UnreadableError("ambiguous: an abbreviated number")
    code = _code(sign, language, currency)
    # Few currencies have three decimals, so in 1.299 and 1,299 the mark is for thousands.
    mark = decimal or ("." if code in _THREE_DECIMALS or "," in digits[0] else ",")
    amount = float(parse_digits(digits[0], mark))
    escaped = re.escape(sign or "")
    minus = rf"(?:^|[\s(])[-−](?:{escaped} ?)?$|{escaped}[-−]$" if sign else "^[-−]$"
    return ParsedPrice(-amount if re.search(minus, text[: digits.start()]) else amount, code)


def _sign(text: str) -> str | None:
    from price_parser.parser import extract_currency_symbol

    sign = (extract_currency_symbol(text, None) or "").strip()
    # The library also finds a sign inside a word, as "Fr" is in "From".
    if sign.isascii() and sign.isalpha():
        words = re.findall(r"[A-Za-z]+", text)
        signs = (word for word in words if extract_currency_symbol(word, None) == word)
        return "euro" if "euros" in words else next(signs, None)
    return sign or None


def _amount_in(text: str, sign: str | None) -> re.Match[str]:
    """Of several numbers, the one beside the sign. An old price and a new one are ambiguous."""
    found = [one for one in NUMBER.finditer(text) if not text[one.end() :].lstrip().startswith("%")]
    if not found:
        raise UnreadableError("not a price")
    if len(found) > 1 and sign and not re.search(r"\d ?(?:[-–—]|to) ?\D{0,4}\d|\d \d", text):
        before = [one for one in found if text[: one.start()].rstrip().endswith(sign)]
        after = [one for one in found if text[one.end() :].lstrip().startswith(sign)]
        found = list(dict.fromkeys(before + after))
    if len(found) != 1:
        raise UnreadableError("ambiguous: several numbers")
    return found[0]


def _code(sign: str | None, language: str | None, given: str | None) -> str | None:
    if sign is None:
        return given
    shared = _SHARED_SIGNS.get(sign.lower().rstrip("."))
    if shared is None:
        return _CODES.get(sign) or (sign if re.fullmatch("[A-Z]{3}", sign) else given or sign)
    primary, *regions = re.split("[-_]", (language or "").lower())
    local = shared.get("".join(regions[-1:]) if sign == "$" else primary)
    return given or local or _CODES.get(sign, sign)
