"""Dates as ISO 8601. A date that could be read in two ways is not read."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from crawler_project.clean.calendars import check_year, with_gregorian_year
from crawler_project.clean.numbers import plain_text
from crawler_project.clean.time_zones import in_zone, split_zone
from crawler_project.errors import UnreadableError
from crawler_project.extract.problems import AmbiguousValueError

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_UNIX_TIME = re.compile(r"(\d{10})(?:\.?\d{3}|\.\d+)?")
_NUMERIC = re.compile(r"(?<![\d:])(\d{1,4})([./ -]) ?\d{1,2}\2 ?(\d{1,4})(?![\d:])")
_RANGE = re.compile(
    r"(?<![\w/.:+-])\d\d?(?:\.|st|nd|rd|th)? ?[-–] ?\d\d?(?![\d/:-]|\.\d)"
    r"|(?<![\w:])\d\d?:\d\d[-–]\d\d?:\d\d"
)
"""dateparser takes ``4-6`` for a month and a day, and the end of ``10:00-11:00`` for an offset."""
_EAST_ASIAN_WEEKDAY = re.compile(r"\([月火水木金土日월화수목금토일]\)")
_LABEL = re.compile(r"[^\d\s]+\s+(?=.*\d{4})")
_LABEL_WORDS = 4
_LONGEST = 200


def read_date(
    raw: Any, *, language: str | None = None, order: str | None = None, now: datetime | None = None
) -> str:
    """A date, with its time and zone if it gives them.

    ``order`` is ``dmy``, ``mdy`` or ``ymd``. "Yesterday" counts from ``now``, which is in UTC.
    """
    if isinstance(raw, date):
        return raw.isoformat()
    text = _EAST_ASIAN_WEEKDAY.sub("", plain_text(str(raw)))
    if not isinstance(raw, str | int | float) or len(text) > _LONGEST:
        raise UnreadableError("not a date")
    text, zone = split_zone(with_gregorian_year(text, language), language)
    now = now or datetime.now(UTC)
    found = _read(text, language, order, now.astimezone(zone) if zone else now)
    return (
        in_zone(datetime.fromisoformat(found), zone).isoformat() if zone and found[10:] else found
    )


def _read(text: str, language: str | None, order: str | None, now: datetime) -> str:
    if _ISO.fullmatch(text) or re.fullmatch(r"(?:19|20)\d{6}", text):
        with suppress(ValueError):
            return (datetime if text[10:] else date).fromisoformat(text).isoformat()
        if not text[10:]:
            raise UnreadableError("not a date")
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC).isoformat()
    if text.isdigit():
        raise UnreadableError("not a date")
    if _RANGE.search(text):
        raise UnreadableError("ambiguous: a range of days or times")
    locale = locale_of(language) if language else None
    # Trying every language takes seconds at first, so English goes ahead of them.
    for locales in [(locale, "en")] if locale else [("en",), ()]:
        if found := _absolute(text, locales, _orders(text, locale, order)):
            check_year(int(found[:4]), text, language)
            return found
        if found := _relative(text, locales, now):
            return found
    raise UnreadableError("not a date")


@lru_cache(maxsize=256)
def locale_of(language: str) -> str | None:
    """dateparser's nearest name for a language tag."""
    from dateparser.data import language_locale_dict

    primary, *rest = re.split("[-_]", language.lower())
    primary = {"no": "nb", "iw": "he"}.get(primary, primary)
    if primary not in language_locale_dict:
        return None
    regional = f"{primary}-{rest[-1].upper()}" if rest else primary
    return regional if regional in (*language_locale_dict[primary], "en-US") else primary


def _orders(text: str, locale: str | None, order: str | None) -> tuple[str, ...]:
    """The orders of day, month and year that the text may be in."""
    numeric = _NUMERIC.search(text)
    if numeric and len(numeric[1]) == 4:
        return ("YMD",)
    # English is written in both orders, so only a region settles it.
    known = order.upper() if order else _order_in(locale) if locale and locale != "en" else None
    if not numeric:
        return (known or "DMY",)
    has_year_last = len(numeric[3]) == 4
    if known and not (known == "YMD" and has_year_last):
        return (known,)
    return ("DMY", "MDY") if has_year_last or locale else ("DMY", "MDY", "YMD")


@lru_cache(maxsize=256)
def _order_in(locale: str) -> str:
    from dateparser.languages.loader import default_loader

    return str(default_loader.get_locale(locale).info["date_order"])


@lru_cache(maxsize=4096)
def _absolute(text: str, locales: tuple[str, ...], orders: tuple[str, ...]) -> str | None:
    for _ in range(_LABEL_WORDS + 1):
        readings = {_iso(*one) for order in orders if (one := _parse(text, locales, order))}
        if len(readings) > 1:
            raise AmbiguousValueError("ambiguous: day and month could be either way round")
        if readings or not (label := _LABEL.match(text)):
            return next(iter(readings), None)
        text = text[label.end() :]  # As in "Last updated on 3 March 2024".
    return None


def _relative(text: str, locales: tuple[str, ...], now: datetime) -> str | None:
    # dateparser keeps caches for each base that it is given, so it gets only a few for a day.
    midnight = datetime.combine(now.date(), time())
    found = _parse(text, locales, base=midnight)
    if found is None:
        return None
    moment, has_time = found
    if has_time and found != _parse(text, locales, base=midnight + timedelta(seconds=1)):
        moment = now.replace(microsecond=0) + (moment.replace(tzinfo=None) - midnight)
    return _iso(moment, has_time)


def _parse(
    text: str, locales: tuple[str, ...], order: str = "DMY", base: datetime | None = None
) -> tuple[datetime, bool] | None:
    try:
        found = _parser(locales, order, base).get_date_data(text)
    except (ValueError, OverflowError):
        return None
    # "2 months ago" names no day.
    if found.date_obj is None or found.period not in ("day", "time"):
        return None
    return found.date_obj, found.period == "time"


@lru_cache(maxsize=256)
def _parser(locales: tuple[str, ...], order: str, base: datetime | None) -> Any:
    from dateparser.date import DateDataParser

    settings = {"DATE_ORDER": order, "STRICT_PARSING": True, "RETURN_TIME_AS_PERIOD": True}
    settings["PARSERS"] = ["relative-time" if base else "absolute-time"]
    return DateDataParser(
        languages=list(dict.fromkeys(locale.partition("-")[0] for locale in locales)) or None,
        use_given_order=bool(locales),
        try_previous_locales=False,
        settings=settings | ({"RELATIVE_BASE": base} if base else {}),
    )


def _iso(moment: datetime, has_time: bool) -> str:
    return (moment if has_time else moment.date()).isoformat()
