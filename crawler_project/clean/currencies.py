"""Currency signs, and the currency that each stands for on a page in a given language."""

import re
from functools import cache, lru_cache

from crawler_project.clean.locales import cldr_locale, local_currency, primary_language

_SIGNS = {
    "EUR": "€ euro euros Euro Euros EURO eur евро", "GBP": "£", "USD": "$ US$ $US U$S 美元",
    "JPY": "¥ JP¥ 円 日元", "CNY": "CN¥ 元 RMB", "CAD": "C$ CA$ $CA CAN$ CDN$", "AUD": "A$ AU$",
    "NZD": "NZ$", "HKD": "HK$", "SGD": "S$", "TWD": "NT$", "MXN": "MX$", "BRL": "R$",
    "ARS": "AR$", "CLP": "CL$", "COP": "CO$", "KRW": "₩ 원",
    "INR": "₹ रु रु. रुपये रुपए", "PLN": "zł Zł złoty złote złotych",
    "CZK": "Kč", "HUF": "Ft", "RON": "lei", "RUB": "₽ руб руб. р. рубль рубля рублей",
    "TRY": "₺ TL",
    "UAH": "₴ грн грн.", "ILS": "₪", "THB": "฿ บาท", "VND": "₫ đ đồng VNĐ vnđ", "PHP": "₱",
    "NGN": "₦", "IDR": "Rp", "MYR": "RM", "KZT": "₸", "BGN": "лв лв.", "KWD": "KD د.ك",
    "BHD": "BD د.ب", "JOD": "JD د.أ", "OMR": "ر.ع", "TND": "DT د.ت", "SAR": "ر.س",
    "AED": "د.إ", "EGP": "E£ ج.م",
}  # fmt: skip
_CODES = {sign: code for code, signs in _SIGNS.items() for sign in signs.split()}
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP JMD TTD BBD BSD BZD FJD NAD XCD"
_SHARED_SIGNS = {
    "$": _DOLLARS, "¥": "JPY CNY", "元": "CNY TWD HKD MOP", "kr": "SEK DKK NOK ISK",
    "rs": "INR PKR LKR NPR MUR", "₨": "INR PKR LKR NPR MUR", "fr": "CHF", "r": "ZAR",
    "s/": "PEN", "lei": "RON MDL", "руб": "RUB BYN", "р": "RUB BYN", "c$": "CAD NIO",
    "रु": "INR NPR",
}  # fmt: skip
"""A sign stands for the one of these that is used in the page's country."""
_HUNDREDTHS = {
    "¢": "$", "c": "", "ct": "", "cts": "", "cent": "", "cents": "", "centime": "", "centimes": "",
    "centavos": "", "céntimos": "", "centesimi": "", "p": "£", "pence": "£", "øre": "kr",
    "öre": "kr", "paise": "₹", "paisa": "₹", "коп": "", "копеек": "", "gr": "zł", "groszy": "zł",
    "rappen": "CHF", "kuruş": "₺", "sen": "",
}  # fmt: skip
"""Each with the sign of its whole unit, or with none if many currencies have it."""
MINOR_UNIT = re.compile(
    rf" ?({'|'.join(_HUNDREDTHS)})(?![^\W\d]|\.\w|(?<=[\d ][cp])/)", re.IGNORECASE
)


@cache
def sign_pattern() -> re.Pattern[str]:
    """Finds a currency's sign or code, but not inside a word, as "Fr" is in "From"."""
    from price_parser.parser import OTHER_CURRENCY_SYMBOLS, SAFE_CURRENCY_SYMBOLS

    known = (*SAFE_CURRENCY_SYMBOLS, *OTHER_CURRENCY_SYMBOLS, *_CODES, "Kr", "R", "S/", "F CFA")
    letter = "[A-Za-zÀ-ɏА-я]"
    forms = (
        f"(?<!{letter})" * bool(re.match(letter, sign))
        + re.escape(sign)
        + f"(?!{letter})" * bool(re.match(letter, sign[-1]))
        for sign in sorted({sign.strip(" \u200f") for sign in known}, key=len, reverse=True)
    )
    return re.compile("|".join(forms))


@lru_cache(maxsize=64)
def currency_words(language: str | None) -> frozenset[str]:
    """The words, in lower case, of what the language calls currencies: "dollars", "тенге"."""
    from babel.numbers import get_currency_name

    locale = cldr_locale(language)
    codes = list(map(str, locale.currencies)) if locale else []
    names = (get_currency_name(code, count, locale) for code in codes for count in (1, 2, 5))
    return frozenset(word for name in names for word in re.findall(r"[^\W\d]{2,}", name.lower()))


def currency_of(sign: str | None, language: str | None, given: str | None) -> str | None:
    """The ISO 4217 code, or the sign itself. ``given`` settles a sign that is shared."""
    if sign is None:
        return given
    code = _CODES.get(sign) or _CODES.get(sign.rstrip("."))
    shared = _SHARED_SIGNS.get(sign.lower().rstrip("."))
    if shared is None:
        return code or (sign if re.fullmatch("[A-Z]{3}", sign) else given or sign)
    if given and (given in shared or code is None or sign in ("$", "¥")):
        return given
    local = local_currency(language) if language else None
    return local if local and local in shared else code or sign


def currency_of_minor(unit: str, language: str | None, given: str | None) -> str | None:
    """The currency of a price such as ``79p``. ``unit`` is from ``MINOR_UNIT``."""
    sign, local = _HUNDREDTHS[unit.lower()], given or local_currency(language)
    if sign and not (unit == "¢" and local == "EUR"):
        return currency_of(sign, language, given)
    return local


def is_minor_unit(unit: str, language: str | None) -> bool:
    """Whether the unit can only be a hundredth: "p" is also a rouble, and "gr" a gram."""
    languages = {"p": ("", "en", "cy"), "gr": ("pl",), "c": ("", "en", "fr"), "sen": ("ms",)}
    if unit.lower() == "ct":  # In English it is a count or a carat.
        return primary_language(language) not in ("", "en")
    if unit == "¢" and local_currency(language) in ("CRC", "GHS"):  # Typed for ₡ and ₵.
        return False
    return unit.lower() not in languages or primary_language(language) in languages[unit.lower()]
