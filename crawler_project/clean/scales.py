"""The words and letters that multiply a number, as in ``1.2M``, ``3 Mio.`` and ``3万``."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from crawler_project.clean.locales import cldr_locale, primary_language, region_of
from crawler_project.extract.problems import AmbiguousValueError

EAST_ASIAN = {"十": 1, "百": 2, "千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "兆": 12}
EAST_ASIAN |= {"십": 1, "백": 2, "천": 3, "만": 4, "억": 8, "조": 12}
"""Powers of ten. These combine within one number, and need no space after them."""

_MAJOR_LANGUAGES = {
    "LATIN": "en-IN de fr es pt it nl pl tr id vi",
    "CYRILLIC": "ru uk",
    "ARABIC": "ar fa ur",
    "DEVANAGARI": "hi mr",
    "BENGALI": "bn",
    "THAI": "th",
}
"""By script, the languages whose words are known on a page in any language."""
_NOT_IN_CLDR = {"mn": 6, "bn": 9, "lakhs": 5, "lac": 5, "lacs": 5, "crores": 7, "tsd": 3}
_NOT_IN_CLDR |= {"hundred": 2, "millions": 6, "mille": 3, "mds": 9, "trn": 12, "الف": 3}
_INFORMAL = re.compile(
    r"grand|dozens?|thousands|billions|thou|mill|bill?|tril?l?|[mt](?:kr|sek|nok|dkk|eur|usd|chf)|mios?|mia|milj|mrds?|arab|т|тыщ\w*"
)
_ALSO_UNITS = frozenset({"m", "mm", "b", "t", "l", "n", "w", "mi", "tn", "cr", "tr", "md"})
_LETTER_OF_A_NAME = re.compile(r" [A-Za-z](?:[.&][A-Za-z]|-[A-Za-z]{3})")
"""As in ``B&W``, ``M.R.P.`` and ``T-shirt``."""
_AFTER_OTHER_K = re.compile(r" (?:\w+ )?(?:gold|tv|u?hd|hdr|ultra|video|monitor)\b", re.IGNORECASE)
"""Before these, K is for carats or a screen's resolution."""
_WORD = re.compile(r" ?((?:[^\W\d_]|[\u0900-\u0963\u0981-\u09e3\u0e31-\u0e4e])+)")


class ScaleWord(NamedTuple):
    """A word that multiplies a number by a power of ten."""

    power: int
    end: int


def scale_at(text: str, start: int, language: str | None, *, is_money: bool) -> ScaleWord | None:
    """The scale word that follows a number which ends at ``start``, if one does.

    Raises ``AmbiguousValueError`` for a word that may be one, or that may be either of two.
    """
    found = _WORD.match(text, start)
    if found is None or _LETTER_OF_A_NAME.match(text, start):
        return None
    word, end = found[1], found.end()
    if word[0] in EAST_ASIAN:
        return _east_asian(word, found.start(1), is_spaced=found[0] != word)
    script = unicodedata.name(word[0], "").partition(" ")[0]
    if script == "THAI":  # It has no spaces between words.
        word = max(filter(word.startswith, _words_in("th")), key=len, default=word)
        end = found.start(1) + len(word)
    if word in ("к", "К"):  # The Cyrillic letter, typed for k.
        word, script = "k", "LATIN"
    if script == "LATIN" and len(word) < 3:
        is_spaced, rest = found[0] != found[1], text[end:]
        # These are minutes in French, and "moneda nacional" in Spanish.
        if (word, primary_language(language)) in (("mn", "fr"), ("MN", "es")):
            return None
        if not _may_be_scale(word, text, start, language, is_money=is_money):
            raise _ambiguous()
        power = _of_letters(word, rest, language, is_spaced=is_spaced, is_money=is_money)
    else:
        power = _of_word(word.casefold(), script, language)
    return ScaleWord(power, end + text.startswith(".", end)) if power else None


def _east_asian(word: str, start: int, *, is_spaced: bool) -> ScaleWord | None:
    # 千克 is a kilogram, 만점 a full score, and 조각 a piece.
    if re.match("[千百兆][克米瓦卡焦帕赫字分]|만[점족큼]|조[각회]", word):
        return None
    if is_spaced and re.fullmatch("[兆조]|[十百][^万萬億亿]", word):
        raise _ambiguous()
    if is_spaced and not re.fullmatch(f"[{''.join(EAST_ASIAN)}]+(?:.|[美日港欧]元|달러)?", word):
        raise _ambiguous()
    return ScaleWord(EAST_ASIAN[word[0]], start + 1)


def _of_word(word: str, script: str, language: str | None) -> int | None:
    if power := _words_in(language).get(word) or _words_in("en").get(word):
        return power
    if power := _NOT_IN_CLDR.get(word):
        return power
    others = _MAJOR_LANGUAGES.get(script, "").split()
    powers = {power for other in others if (power := _words_in(other).get(word))}
    # "mil" is a thousand in Spanish and a million in English, and "bin" is no number in English.
    is_false_friend = word in ("mil", "bin", "tri", "bio", "bln", "mila")
    if len(powers) == 1 and not is_false_friend:
        return powers.pop()
    if powers or _INFORMAL.fullmatch(word):
        raise _ambiguous()
    return None


def _may_be_scale(
    word: str, text: str, start: int, language: str | None, *, is_money: bool
) -> bool:
    """Whether letters can be trusted as a scale: ``$25 L`` is a size, and ``5 T€`` is 5000."""
    before, rest = text[:start], text[start:].lstrip()[len(word) :]
    if not is_money:
        is_size = word == "B" and re.fullmatch(r"(?:.* )?\d\dB", text)
        return not is_size and not (word in ("k", "K") and _AFTER_OTHER_K.match(rest))
    # A rounded amount has no cents, so the M of "$19.99 M" is a size.
    if word in ("M", "MN", "B") and text[start] == " " and re.search(r"[.,](?:00|9[59])$", before):
        return False
    if word.lower() == "cr":  # On a statement, it is a credit.
        return not re.search("[$€£]", text)
    if word in ("L", "l"):
        return bool(re.search("₹|Rs|INR", text)) or region_of(language) == "IN"
    return word not in ("T", "t") or "$" in text or primary_language(language) in ("id", "vi")


def _of_letters(
    word: str, rest: str, language: str | None, *, is_spaced: bool, is_money: bool
) -> int | None:
    """One or two letters, which may as well be a unit: ``5 m``, ``2L``, ``300 K``."""
    key = word.casefold()
    if re.match(r"[²³/]|[23](?!\d)", rest) and key == "m":
        return None
    usual = _words_in("en-IN").get(key) or _words_in("en").get(key) or _NOT_IN_CLDR.get(key)
    own = None if primary_language(language) == "en" else _words_in(language).get(key)
    if own and usual and own != usual and (is_money or word.isupper()):
        # B is a thousand in Turkish, and M a billion in Indonesian. Both follow a space there.
        if not is_spaced:
            raise _ambiguous()
        return own
    power = own or usual
    if is_money:
        is_unknown = not power and key in _ALSO_UNITS and not rest.startswith("/")
        if (is_spaced and word in ("m", "l", "t")) or is_unknown:
            raise _ambiguous()
        return power
    if word in ("k", "K", "M", "B"):
        if is_spaced and not own and word != "k":
            raise _ambiguous()
        return power
    if key not in _ALSO_UNITS or word == "Cr" or (own and len(word) == 2):
        return power
    # After a number, "m" alone is more often metres than millions. In "2m views" it is not.
    if own and key != "m":
        raise _ambiguous()
    if (
        word in ("m", "b", "T", "L", "w", "tn", "cr")
        and not is_spaced
        and re.match(r" ?\w|\+", rest)
    ):
        raise _ambiguous()
    # Chinese writes w for 万.
    if (
        word == "cr"
        or (word == "T" and not is_spaced)
        or (key, primary_language(language)) == ("w", "zh")
    ):
        raise _ambiguous()
    return None


@lru_cache(maxsize=256)
def _words_in(language: str | None) -> dict[str, int]:
    """The language's scale words in lower case, each with its power of ten."""
    locale, words = cldr_locale(language), {}
    styles = locale.compact_decimal_formats.values() if locale else ()
    for patterns in (patterns for style in styles for patterns in style.values()):
        for magnitude, pattern in patterns.items():
            word = re.sub(r"[0'.\u200e\u200f]", "", pattern.pattern).strip().casefold()
            if word and "0" in pattern.pattern:
                words[word] = len(magnitude) - pattern.pattern.count("0")
    return words


def _ambiguous() -> AmbiguousValueError:
    return AmbiguousValueError("ambiguous: an abbreviated number")
