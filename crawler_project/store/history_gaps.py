"""What a job's history cannot tell."""

from datetime import datetime

from crawler_project.store.interface import NoteReader
from crawler_project.store.notes import FORGOTTEN_UNTIL, REFRESH_BEFORE_HISTORY


async def history_gaps(store: NoteReader, since: float = 0) -> list[str]:
    """A sentence for each reason that changes after this Unix time may be missing."""
    gaps = []
    first = await store.note(REFRESH_BEFORE_HISTORY)
    if first and since < first["started_at"]:
        gaps.append(
            f"Changes before {local_time(first['started_at'])} are unknown: the release that "
            "stored this job kept only its last refresh. That has no names of rows and no values "
            "of added or removed pages, and lacks a page that went together with its links."
        )
    if (until := await store.note(FORGOTTEN_UNTIL)) and since <= until:
        gaps.append(
            f"Changes up to {local_time(until)} were older than refresh.history, and are forgotten."
        )
    return gaps


def local_time(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")
