"""JSON lines that grow while the job runs. Scrapy's exporter writes those that cannot."""

from collections.abc import Sequence

from crawler_project.exporters.dataset.records import chunks
from crawler_project.exporters.files.file import OwnedFile, explained
from crawler_project.exporters.files.ownership import FileOwnership
from crawler_project.store.interface import RecordReader


class JsonLinesAppender(OwnedFile):
    """Records are appended as they settle, exactly as the store has them."""

    _is_trimmed = False

    @property
    def count(self) -> int:
        return self._owned.mark.records

    async def catch_up(self, store: RecordReader, *, settled_only: bool) -> None:
        with explained(self.path):
            size = self.path.stat().st_size if self.path.exists() else None
        if not self._is_trimmed or size != self._owned.mark.size:
            self._trim()
        async for rows in chunks(store, self._owned.mark.position, settled_only=settled_only):
            mark = self._owned.mark
            data = (b"" if mark.records else self._line_end()) + _lines(rows)
            coming = mark.extended(data, rows[-1][0], len(rows))
            await self._keep(self._owned.note(coming))
            # If the write fails halfway, the next one must remove what it left.
            self._is_trimmed = False
            with explained(self.path), self.path.open("ab") as file:
                file.write(data)
            self._is_trimmed = True
            self._owned = FileOwnership(self._owned.base, coming)

    async def finish(self, store: RecordReader) -> None:
        self._trim()
        mark = self._owned.mark
        if await store.count_records(mark.position) == mark.records:
            await self.catch_up(store, settled_only=False)
            await self._settle(self._owned.mark)
            return
        # A record that was streamed has been replaced since.
        position = count = 0
        try:
            with explained(self.path), self.draft(of_lines=True) as file:
                async for rows in chunks(store):
                    file.write(_lines(rows))
                    position, count = rows[-1][0], count + len(rows)
            await self.publish(position, count)
        finally:
            self.discard()

    def _trim(self) -> None:
        """Remove half a line that a kill left, or under ``-O`` whatever is not this job's."""
        self._claim()
        if not self._owned.mark.position:
            self._owned = FileOwnership(self._owned.base, self._owned.base)
        with explained(self.path), self.path.open("ab") as file:
            file.truncate(self._owned.mark.size)
        self._is_trimmed = True


def _lines(rows: Sequence[tuple[int, str]]) -> bytes:
    return "".join(f"{record}\n" for _, record in rows).encode()
