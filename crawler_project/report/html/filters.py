"""How the template shows URLs, numbers and times, and how it keeps the file small."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import unquote

from markupsafe import Markup

from crawler_project.report.model import Listing

T = TypeVar("T")

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ENCODED_NON_ASCII = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
_LONGEST_URL_SHOWN = 160
# A browser's time goes on elements more than on bytes, so each tag is charged this many more.
_TAG_BYTES = 25


def show_controls(value: object) -> object:
    """Spell out control characters, since those for direction can disguise the text near them."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _CONTROLS.sub(lambda control: f"[U+{ord(control[0]):04X}]", value)
    return value


def is_linkable(url: str | None) -> bool:
    """Whether this is a web address, and a whole one."""
    return url is not None and url.startswith(("http://", "https://")) and not url.endswith("…")


def readable(url: str, origin: str | None = None) -> str:
    """The URL in its own alphabet, without ``origin``, and without its middle if it is long."""
    if origin and url.startswith(f"{origin}/") and not url.startswith(f"{origin}//"):
        url = url.removeprefix(origin)
    url = _ENCODED_NON_ASCII.sub(_decode, url)
    return (
        url if len(url) <= _LONGEST_URL_SHOWN else f"{url[: _LONGEST_URL_SHOWN - 41]}…{url[-40:]}"
    )


def without_origin(text: str, origin: str | None) -> str:
    """A sentence with the site's own URLs as paths."""
    return re.sub(rf"(?<= ){re.escape(origin)}(?=/(?!/))", "", text) if origin else text


def _decode(encoded: re.Match[str]) -> str:
    # An invisible character is often the very reason why a link is broken.
    text = unquote(encoded[0])
    return text if text.isprintable() and "\ufffd" not in text else encoded[0]


def fit(listing: Listing[T], render: Callable[[T, int], str], budget: int) -> Listing[str]:
    """Render the first items that fit in ``budget`` bytes. ``render`` is told how many are left."""
    rendered = []
    for item in listing.items:
        markup = render(item, budget)
        budget -= len(markup.encode()) + _TAG_BYTES * markup.count("<")
        if budget < 0:
            break
        rendered.append(markup)
    return Listing(tuple(rendered), listing.total)


def number(count: int, noun: str = "") -> str:
    """``1,200``, or with a noun, ``1 page`` and ``1,200 pages``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if noun else f"{count:,}"


def percent(part: int, whole: int) -> str:
    """A share that reads 0% only for none, and 100% only for all."""
    share = round(100 * part / whole) if whole else 0
    if share == 0 and part:
        return "<1%"
    return ">99%" if share == 100 and part < whole else f"{share}%"


def moment(timestamp: str) -> str:
    """``3 May 2026, 14:05 UTC`` for a time in ISO 8601 and UTC."""
    time = datetime.fromisoformat(timestamp)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (readable, without_origin, fit, number, percent, moment)
}
