"""A job's history of changes, for the command and the API."""

import re
import time
from collections.abc import AsyncIterator
from datetime import date, datetime, timedelta

from pydantic import TypeAdapter

from crawler_project.errors import UsageError
from crawler_project.job.options.values import Seconds
from crawler_project.refresh.history import Change
from crawler_project.store.interface import StoreReader

Since = str | date | timedelta | None


def parse_since(since: Since) -> float:
    """The Unix time of an age or a date. One with no zone is in local time."""
    try:
        if isinstance(since, timedelta):
            return time.time() - since.total_seconds()
        if since is None:
            return 0
        # An age needs its unit, since 2026 or 20261225 would read as seconds.
        if re.fullmatch(r"[\d.]+ *[a-zA-Z]+", text := str(since).strip()):
            return time.time() - TypeAdapter[float](Seconds).validate_python(text)
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"since: expected an age such as 7d, 12h or 30m, or a date such as 2026-12-25 or "
            f"2026-12-25T09:30Z, not {since!r}"
        ) from None


async def changes_of(store: StoreReader, since: float) -> AsyncIterator[Change]:
    """Oldest first."""
    async for entry in store.history(since):
        yield entry.as_json()
