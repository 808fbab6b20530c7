"""Years of other calendars: converted where months and days are the same, and otherwise refused."""

import re

from crawler_project.clean.locales import cldr_locale, primary_language, region_of
from crawler_project.extract.problems import AmbiguousValueError

_BUDDHIST_ERA = 543
_MINGUO = 1911
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "民國": _MINGUO, "民国": _MINGUO}
"""The year before each era's first."""
_ERA_YEAR = re.compile(rf"(?:中[華华])?({'|'.join(_ERAS)}) ?(\d{{1,3}}|元)(?!\d)")
_ERA_INITIAL = re.compile(r"(?<![A-Za-z])[RHS] ?\d\d?[./]\d\d?[./]\d")
_YEAR = r"(?<![\d:+])(?<!:\d\d\.)({})(?![\d:])"
_OWN_CALENDAR = ("th", "lo", "fa", "ps", "ne", "am")
"""Languages in which two digits do not tell the year."""


def with_gregorian_year(text: str, language: str | None) -> str:
    """The text with a Thai, Japanese or Taiwanese year replaced by the Gregorian one."""
    primary = primary_language(language)
    text = _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    if primary in ("th", "lo") or re.search("[ก-๛]", text) or _is_in(language, "TH"):
        text = _with_thai_months_in_full(re.sub(r" ?[พค]\. ?ศ\.? ?", " ", text))
        text = re.sub(_YEAR.format(r"2[4-6]\d\d"), lambda y: str(int(y[1]) - _BUDDHIST_ERA), text)
    if _is_in(language, "TW"):
        text = re.sub(r"(?<![\d:])1\d\d(?=[年/.-]\d| 年)", lambda y: str(int(y[0]) + _MINGUO), text)
    is_hijri = primary in ("fa", "ps", "ar", "ur") and re.search(_YEAR.format(r"1[34]\d\d"), text)
    is_nepali = primary == "ne" and re.search(_YEAR.format(r"20[5-9]\d"), text)
    if is_hijri or is_nepali or _ERA_INITIAL.search(text):
        raise _other_calendar()
    return text


def check_year(year: int, text: str, language: str | None) -> None:
    """Refuse a year, as read from ``text``, that is likely to be of another calendar."""
    is_abbreviated = str(year) not in text
    has_own = primary_language(language) in _OWN_CALENDAR or re.search("[ก-๛]", text)
    # A historian writes "12 October 1492", and not 1492/10/12.
    is_early = year < 1583 and re.search(r"\d[./-]\d\d?[./-]\d|年", text)
    if is_early or 2200 < year < 9999 or (is_abbreviated and (has_own or _is_in(language, "TW"))):
        raise _other_calendar()


def _with_thai_months_in_full(text: str) -> str:
    """dateparser drops vowel marks, and so takes มี.ค., which is March, for ม.ค., January."""
    thai = cldr_locale("th")
    assert thai is not None
    months = thai.months["format"]
    for number, short in months["abbreviated"].items():
        text = re.sub(rf"{re.escape(short)}?", months["wide"][number], text)
    return text


def _is_in(language: str | None, region: str) -> bool:
    return bool(language) and region_of(language) == region


def _other_calendar() -> AmbiguousValueError:
    return AmbiguousValueError("ambiguous: the year may be of another calendar")
