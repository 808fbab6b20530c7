"""An amount and its currency, from the way that a shop writes them."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from crawler_project.clean.currencies import (
    MINOR_UNIT,
    currency_of,
    currency_of_minor,
    currency_words,
    is_minor_unit,
    sign_pattern,
)
from crawler_project.clean.locales import decimal_mark, local_currency
from crawler_project.clean.numbers import NUMBER, WrittenNumber, number_at, plain_text, to_float
from crawler_project.errors import UnreadableError
from crawler_project.extract.problems import AmbiguousValueError

_LONGEST = 500
_MOST_NUMBERS = 12
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_WHOLE = r"(?<![\d.,])(\d{1,3}(?:[ .,']\d{3})+|\d+)"
_SIGN_AS_MARK = re.compile(rf"(?<![€$£])(?<![€$£] ){_WHOLE}([€$£])(\d\d)(?![.,]?\d| ?[€$£%])")
_RAISED_CENTS = re.compile(rf"{_WHOLE}[.,]?([€$£]?)([{_RAISED}]{{2}})(?![{_RAISED}])")
_JOINED = re.compile(r"[-−–—~〜+x×*.,]*|[^\W\d]+\.?")
_PER = re.compile(
    "for|per|pro|für|je|pour|par|les?|por|voor|för|za|за|(?:pack|pc|night|day|week|month|year)s?",
    re.IGNORECASE,
)
_NOT_THE_PRICE_BEFORE = re.compile(
    r"(?:\b(?:save|saving|savings|up to|under|over|less than|more than|minus|spare|sparen|bis zu"
    r"|économisez|jusqu['’]à|ahorra|hasta|risparmia|fino a|скидка|до):?|[<>≤≥▲△±]) ?$",
    re.IGNORECASE,
)
_NOT_THE_PRICE_AFTER = re.compile(
    r" ?(?:(?:off|discount|rabatt|de réduction|de descuento|and a half)\b(?!-)|引|割引|할인)",
    re.IGNORECASE,
)
_SHORT_SUFFIX = re.compile(
    r"(?![A-Z][a-z]{2})"  # The text of the next element, as in "$5Buy".
    r"(?i:(?!(?:ea|pm|pcm|pw|pa|pp|hr|wk|mo|yr|lb|kg|oz|ttc|ht|inc|ex|net|now|was)\b)[a-z]{1,3}\b)"
)
_SCALE_ELSEWHERE = re.compile(
    r"(?<!per )(?:thousand|[mb]illion|lakh|crore)|['’]000"
    r"|\b(?:mio|mrd|tsd|тыс|млн)\b|[千万][円元]|[천만]원",
    re.IGNORECASE,
)
_WORD_OF_A_PRICE = re.compile(
    r"(?:each|ea|per|pro|par|por|pr|a|an|al|au|à|monthly|yearly|annually|only|and|plus|net|netto"
    r"|brutto|ttc|ht|vat|iva|zzgl|bez|in[ck]l?|ex[ck]?l?|dh|тг|у)\b|ש[\"״]ח|起|から|税|块$",
    re.IGNORECASE,
)
_SPACED_DOLLAR = re.compile(r"(^CA?|\b(?:US|AU|NZ|HK|NT|MX|CDN)) \$")


class ParsedPrice(NamedTuple):
    """A price as a number and a currency."""

    amount: float
    currency: str | None
    """An ISO 4217 code, or the page's own sign where that does not tell."""


class _WrittenAmount(NamedTuple):
    """A number with the signs beside it. ``start`` and ``end`` take those in."""

    number: WrittenNumber
    start: int
    end: int
    sign: str | None
    minor_unit: str | None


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
    text = _with_decimal_marks(_SPACED_DOLLAR.sub(r"\1$", plain_text(value)))
    if text.lower() == "free":
        return ParsedPrice(0.0, currency)
    amounts = _without_counts(_amounts_in(text, language), text, language)
    # A shop may write the price twice: for the eye, and for a screen reader.
    prices = {_price(one, text, language, currency, decimal) for one in amounts}
    if len(prices) > 1:
        raise UnreadableError("ambiguous: several numbers")
    return prices.pop()


def _with_decimal_marks(text: str) -> str:
    """``24€95`` and ``$24⁹⁵`` in the usual way, and without the marks of footnotes."""

    def written(found: re.Match[str]) -> str:
        cents = found[3].translate(str.maketrans(_RAISED, "0123456789"))
        return f"{found[1]}{',' if '.' in found[1] else '.'}{cents}{found[2]}"

    if re.search(r"\d[.,]\d\d⁹", text):
        raise AmbiguousValueError("ambiguous: a raised 9 may be a footnote or a third decimal")
    text = re.sub(r"(?<=\d):(?=\d\d ?kr)", ",", text)  # As Swedish shops write it.
    text = _RAISED_CENTS.sub(written, _SIGN_AS_MARK.sub(written, text))
    return re.sub(rf"(?<=\d)[{_RAISED}]{{1,2}}(?![{_RAISED}\d])", "", text)


def _amounts_in(text: str, language: str | None) -> list[_WrittenAmount]:
    """Every number but percentages."""
    signs, position = list(sign_pattern().finditer(text)), 0
    amounts: list[_WrittenAmount] = []
    while digits := NUMBER.search(text, position):
        position = digits.end()
        if text[position:].lstrip().startswith("%"):
            continue
        start, before = digits.start(), []
        for sign in reversed(signs):
            if sign.end() <= start and re.fullmatch(r"[.:]? ?[-−]?", text[sign.end() : start]):
                start = sign.start()
                before.append(sign[0])
        # The 2 of "$5 per 2 m" is no amount of money, so its "m" is no million.
        is_money = bool(before) or not any(one.sign for one in amounts)
        is_money &= not (signs and signs[0].start() > position + 12 and not amounts)
        number = number_at(text, digits, language, is_money=is_money)
        position = end = number.end
        gap = r" ?(?:de |di |d['’])?" if number.is_scaled else r"(?:[.,:] ?[-–—]+)? ?"
        after = []
        for sign in signs:
            # In "$20 $15" the second sign is the second number's.
            is_next = before and re.match(r" ?\d", text[sign.end() :]) and not sign[0].isalpha()
            if sign.start() >= end and re.fullmatch(gap, text[end : sign.start()]) and not is_next:
                end = sign.end()
                after.append(sign[0])
        minor = None if after else MINOR_UNIT.match(text, end)
        end = minor.end() if minor else end
        sign_used = _most_exact([*before, *after])
        amounts.append(_WrittenAmount(number, start, end, sign_used, minor[1] if minor else None))
        if len(amounts) > _MOST_NUMBERS:
            raise UnreadableError("ambiguous: several numbers")
    if not amounts:
        raise UnreadableError("not a price")
    return amounts


def _most_exact(signs: list[str]) -> str | None:
    """In ``NZD $5`` the code says more than the sign."""
    from babel.numbers import is_currency

    # These codes are also English words, as in "ALL $5".
    codes = (one for one in signs[1:] + signs[:1] if one not in ("ALL", "TOP", "TRY", "CUP", "PEN"))
    return next(filter(is_currency, codes), signs[0]) if signs[1:] else next(iter(signs), None)


def _without_counts(
    amounts: list[_WrittenAmount], text: str, language: str | None
) -> list[_WrittenAmount]:
    """Those with a sign, unless a bare number may be the other end of a range, or the cents."""
    money = [
        one
        for one in amounts
        if one.sign or (one.minor_unit and is_minor_unit(one.minor_unit, language))
    ]
    for left, right in pairwise(amounts):
        if (left in money) != (right in money) and left.number.terms != right.number.terms:
            has_unit = left in money and re.match(r" ?[^\W\d]", text[right.end :])
            is_adjective = left in money and re.match(r"-[^\W\d]{3}", text[right.end :])  # 30-day
            if not is_adjective and _joins(text[left.end : right.start], has_unit=bool(has_unit)):
                raise UnreadableError("ambiguous: several numbers")
    return money or amounts


def _joins(gap: str, *, has_unit: bool) -> bool:
    """Whether the text between two numbers may make one value of them, as "to" and "'" do."""
    if gap.strip() in ("/", "|"):
        return not has_unit
    is_unit = re.fullmatch(r"(?![xX] )[^\W\d]+ ", gap)  # As in "500g $5".
    is_joined = len(gap) == 1 or _JOINED.fullmatch(gap.strip())
    return bool(is_joined) and gap != "(" and not is_unit and not _PER.fullmatch(gap.strip())


def _price(
    amount: _WrittenAmount, text: str, language: str | None, given: str | None, decimal: str | None
) -> ParsedPrice:
    number, before, after = amount.number, text[: amount.start], text[amount.end :]
    _check_context(amount, before, after, language)
    # As in "Price in EUR: 5".
    sign = amount.sign or next(iter(sign_pattern().findall(before)), None)
    code = currency_of(sign, language, given)
    value = number.value(decimal or _decimal_mark(amount, code, language))
    if sign == "Rp" and amount.start == number.start:  # After the number, it is Swiss Rappen.
        raise AmbiguousValueError("ambiguous: the amount may be in hundredths")
    if (unit := amount.minor_unit) and not (amount.sign and re.search(r"[.,]\d\d$", number.digits)):
        # Shops write .99¢ for 99¢.
        if amount.sign or number.is_scaled or value < 1 or not is_minor_unit(unit, language):
            raise AmbiguousValueError("ambiguous: the amount may be in hundredths")
        value, code = value / 100, currency_of_minor(unit, language, given)
    has_minus = re.search(r"(?:^|[\s(])[-−–]$|^− $", before)
    is_negative = has_minus or re.search("[-−]$", text[amount.start : number.start])
    return ParsedPrice(float(-value if is_negative else value), code)


def _check_context(amount: _WrittenAmount, before: str, after: str, language: str | None) -> None:
    """Refuse an amount if what is left of the text may change it."""
    if _NOT_THE_PRICE_BEFORE.search(before) or _NOT_THE_PRICE_AFTER.match(after):
        raise UnreadableError("ambiguous: a discount or a limit, and not a price")
    is_last = amount.end == amount.number.end
    is_unknown = is_last and _SHORT_SUFFIX.match(after)
    # Whatever stands between a number and its sign belongs to the amount.
    is_cut_off = not (amount.sign or amount.minor_unit) and (
        sign_pattern().search(after)
        or _may_be_unit(after, amount.number, language)
        or before.endswith("¢")
    )
    if is_unknown or is_cut_off or _SCALE_ELSEWHERE.search(f"{before} {after}"):
        raise UnreadableError("ambiguous: a word or a sign may change the amount")
    # Japanese shops close an amount with a dash.
    if (before, after) in (("(", ")"), ("", "-")) and (after, amount.sign) != ("-", "¥"):
        raise AmbiguousValueError("ambiguous: the amount may be negative")
    if is_last and not before and after in (".", ",") and amount.number.digits.isdigit():
        raise UnreadableError("the decimals are missing")


def _may_be_unit(after: str, number: WrittenNumber, language: str | None) -> bool:
    """Whether the word after a number with no sign may be a tenth or a thousand of the currency.

    An amount in such a unit is short, and has neither cents nor a group of thousands.
    """
    word = re.match(r" ?([^\W\d]+)", after)
    if word is None or re.search(r"[.,]\d\d$|\D\d{3}$", number.digits):
        return False
    is_currency = word[1].lower() in currency_words(language) | currency_words("en")
    return not (is_currency or _WORD_OF_A_PRICE.match(after.lstrip()))


def _decimal_mark(amount: _WrittenAmount, code: str | None, language: str | None) -> str | None:
    """The decimal mark by which to read ``1.299`` or ``1,299``, or ``None`` if it is open."""
    number = amount.number
    if not (found := re.fullmatch(r"\d+([.,])\d{3}", number.digits)):
        return None
    from babel.numbers import get_currency_precision

    mark, other = found[1], "," if found[1] == "." else "."
    usual = decimal_mark(language) or ("." if code in ("USD", "GBP") else None)
    places = get_currency_precision(code or "")
    if number.is_scaled:
        return usual or ("." if places == 0 else None)
    if places == 3:
        return usual or "."
    # Few prices have three decimals, so the mark is for thousands unless the page's readers differ.
    if mark != usual or places == 0 or code in ("IDR", "COP", "HUF", "ARS"):
        return other
    if code is not None and code == local_currency(language):
        return None if number.digits.endswith("0") else mark
    # "$1,299" and "1.299 €" are written wholly in the manner of their currency's own countries.
    sign, is_sign_first = (amount.sign or " ")[-1], amount.start < number.start
    is_native = sign in "$£" and is_sign_first if mark == "," else sign == "€" and not is_sign_first
    return other if is_native and amount.sign != "R$" else None
