"""How long a server asks to be left alone."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime

from crawler_project.web.page import Page

_SECONDS = re.compile(r"(\d{1,12}(?:\.\d+)?)\s*(?:,|$)", re.ASCII)


def retry_after(value: str, now: float, date_header: str | None = None) -> float | None:
    """The seconds that a ``Retry-After`` value asks for, or ``None`` if it cannot be read.

    A date is measured from the reply's own ``Date``, so that a wrong clock on either side does
    not matter, and from the Unix time ``now`` only without one.
    """
    if seconds := _SECONDS.match(value.strip()):
        return float(seconds[1])
    until = _timestamp(value)
    if until is None:
        return None
    sent = _timestamp(date_header or "")
    return max(0.0, until - (now if sent is None else sent))


def _timestamp(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def wait_asked_by(page: Page) -> float | None:
    """The seconds that the page's ``Retry-After`` asks for, if it has one."""
    return retry_after(page.headers.get("retry-after", ""), time.time(), page.headers.get("date"))
