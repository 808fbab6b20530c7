"""A job's records as they settle."""

from collections.abc import Callable
from typing import cast

from crawler_project.exporters.dataset.records import chunks, loaded
from crawler_project.items import Record
from crawler_project.job.location import JobLocation
from crawler_project.operations.snapshots import read
from crawler_project.store.interface import StoreReader

POLL_SECONDS = 0.1
_CHARACTERS_AT_ONCE = 2_000_000


class RecordStream:
    """It holds no snapshot between calls: a slow reader's would keep the store's log growing."""

    def __init__(self, location: JobLocation, is_running: Callable[[], bool]) -> None:
        self._location = location
        self._is_running = is_running
        self._position = 0

    def take(self) -> list[Record] | None:
        """Those that are new, which may be none. ``None`` once there will be no more."""
        # Asked first, or the last commit could fall between the snapshot and the answer.
        is_running = self._is_running()
        records = read(self._location, lambda store: self._read(store, settled_only=is_running))
        return records if records or is_running else None

    async def _read(self, store: StoreReader, *, settled_only: bool) -> list[Record]:
        texts: list[str] = []
        async for rows in chunks(store, self._position, settled_only=settled_only):
            texts += (text for _, text in rows)
            self._position = rows[-1][0]
            if sum(map(len, texts)) > _CHARACTERS_AT_ONCE:
                break
        return [cast("Record", loaded(text)) for text in texts]
