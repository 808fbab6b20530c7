"""What a page's language tag implies, from Unicode's CLDR. Babel is imported at the first use."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_OF_MANY_COUNTRIES = ("en", "es", "pt", "fr", "ar")


def primary_language(tag: str | None) -> str:
    """``pt`` for ``pt-BR``, and an empty string for no tag."""
    return re.split("[-_]", (tag or "").lower())[0]


@lru_cache(maxsize=256)
def region_of(tag: str | None) -> str | None:
    """The country that the tag names, or the one that its language is mainly written in."""
    from babel.core import get_global

    primary, *rest = re.split("[-_]", (tag or "").lower())
    if named := [part for part in rest[:2] if re.fullmatch("[a-z]{2}", part)]:
        return {"uk": "GB"}.get(named[0], named[0].upper())
    likely = get_global("likely_subtags")
    full = likely.get("_".join([primary, *map(str.title, rest[:1])])) or likely.get(primary)
    return full.rpartition("_")[2] if full and primary not in (*_OF_MANY_COUNTRIES, "und") else None


@lru_cache(maxsize=256)
def cldr_locale(tag: str | None) -> "Locale | None":
    """The nearest locale that CLDR has."""
    from babel import Locale, UnknownLocaleError

    primary = primary_language(tag)
    if re.fullmatch("[a-z]{2,3}", primary) and primary != "und":
        for name in (f"{primary}_{region_of(tag)}", primary):
            with suppress(ValueError, UnknownLocaleError):
                return Locale.parse(name)
    return None


@lru_cache(maxsize=256)
def decimal_mark(tag: str | None) -> str | None:
    """The decimal mark that the tag implies, or ``None`` if it implies none."""
    if (locale := cldr_locale(tag)) is None:
        return None
    mark = str(locale.number_symbols["latn"]["decimal"])
    # Pages in en-DE or en-ZA follow the language as often as they follow the country.
    return None if locale.language == "en" and mark != "." else mark


@lru_cache(maxsize=256)
def local_currency(tag: str | None) -> str | None:
    """The ISO 4217 code of the money that is used in the tag's country."""
    from babel.numbers import get_territory_currencies

    region = region_of(tag)
    return next(iter(get_territory_currencies(region)), None) if region else None
