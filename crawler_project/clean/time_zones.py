"""Time zones whose names leave the offset open: ``ET`` by the season, and ``IST`` by the country.

dateparser reads the other names, each of which has one offset.
"""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from crawler_project.clean.locales import region_of
from crawler_project.extract.problems import AmbiguousValueError

_SEASONAL = {
    "ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver",
    "PT": "America/Los_Angeles", "AKT": "America/Anchorage", "AET": "Australia/Sydney",
    "NZT": "Pacific/Auckland",
}  # fmt: skip
_USUAL_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "PST": -8}
"""Names that mean something else only in a few countries."""
_SHARED = "ACT AMST AMT AST BDT BST CST ECT GST IST LMT NST SST WST WT"
_LOCAL_HOURS: dict[str, dict[str, float | None]] = {
    "AST": dict.fromkeys(("SA", "QA", "KW", "BH", "IQ", "YE"), 3),
    "GST": {"AE": 4, "OM": 4},
    "BST": {"BD": 6, "IE": 1},
    "BDT": {"BD": 6},
    "SST": {"SG": 8},
    "MST": {"MY": 8},
    "PST": {"PK": None},
    "NST": {"NP": 5.75},
    "AMT": {"AM": 4, "BR": -4},
    "ECT": {"EC": -5},
    "WST": {"AU": 8},
    **{name: {"AU": None} for name in ("EST", "EDT", "CDT", "ET", "CT")},
}
"""Local uses that the time zone database does not have. ``None`` is for one of several."""
_NAMES = "|".join([*_SEASONAL, *_USUAL_HOURS, *_SHARED.split()])
_SPELLED = r"(Eastern|Central|Mountain|Pacific)(?: (Standard|Daylight))?(?: Time)?(?! \w*[a-z])"
_ZONE = re.compile(rf",? ?\(?(?<![^\W\d])(?:({_NAMES})|{_SPELLED})(?![^\W\d])\)?", re.IGNORECASE)
_DOTTED = re.compile(r"\b[ECMP]\.(?:[SD]\.)?T\b\.?")
_TIME = re.compile(
    r"\d[:h]\d\d|(?<![\d.])\d\d?\.\d\d(?![\d.])"
    r"|\d ?(?:[ap]\.?m|[時时点]|Uhr|h\b|hrs)|noon|midnight",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?::\d\d(?:\.\d+)? ?|GMT|UTC)[-+]\d")


def split_zone(text: str, language: str | None) -> tuple[str, tzinfo | None]:
    """The text without the name of such a zone, and the zone unless the text gives an offset."""
    text = _DOTTED.sub(lambda name: name[0].replace(".", ""), text)
    time = _TIME.search(text)
    # Before the time, "et" and "ist" are words.
    names = (one for one in _ZONE.finditer(text) if time and one.start() >= time.end())
    found = next(names, None) or next((o for o in _ZONE.finditer(text) if o[0].isupper()), None)
    if found is None:
        return text, None
    rest = f"{text[: found.start()]} {text[found.end() :].lstrip()}".strip()
    if time is None or _OFFSET.search(rest):
        return rest, None
    name = found[1] or f"{found[2][0]}{(found[3] or '')[:1]}T"
    # Spelled out, "Central Standard Time" is not China's.
    region = region_of(language) if found[1] or region_of(language) == "AU" else "US"
    return rest, _zone(name.upper(), region)


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """The moment as a time in the zone, unless a change of clocks skips or repeats it."""
    if moment.tzinfo is not None:
        return moment
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise AmbiguousValueError("ambiguous: the clocks change at that time")
    return local


@lru_cache(maxsize=256)
def _zone(name: str, region: str | None) -> tzinfo:
    if region in _LOCAL_HOURS.get(name, {}):
        hours = _LOCAL_HOURS[name][region]
    elif name in _SEASONAL:
        return ZoneInfo(_SEASONAL[name])
    else:
        local = _hours_in(region, name)
        hours = local.pop() if len(local) == 1 else _USUAL_HOURS.get(name)
    if hours is None:
        raise AmbiguousValueError("ambiguous: several time zones have that name")
    return timezone(timedelta(hours=hours))


def _hours_in(region: str | None, name: str) -> set[float]:
    """The offsets that the country's own zones call by that name, in winter or in summer."""
    from babel.core import get_global

    zones = map(ZoneInfo, get_global("territory_zones").get(region or "", ()))
    moments = (datetime(2024, month, 1, tzinfo=zone) for zone in zones for month in (1, 7))
    offsets = (moment.utcoffset() for moment in moments if moment.tzname() == name)
    return {offset / timedelta(hours=1) for offset in offsets if offset is not None}
