"""JSON lines that grow while the job runs. Scrapy's exporter writes those that cannot."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from crawler_project.exporters.dataset.records import record_batches
from crawler_project.exporters.files.file import FileOwnership, OwnedFile, output_errors
from crawler_project.store.interface import RecordReader
from crawler_project.store.values import ItemRecord


class JsonLinesAppender(OwnedFile):
    """Records are appended as they settle, exactly as the store has them."""

    item_lines: Callable[[Sequence[tuple[int, ItemRecord]]], bytes] | None = None
    """Writes an add-on spider's items in place of their records."""
    _is_trimmed = False

    @property
    def count(self) -> int:
        return self._owned.end.records

    async def catch_up(self, store: RecordReader, *, settled_only: bool) -> None:
        with output_errors(self.path):
            size = self.path.stat().st_size if self.path.exists() else None
        if not self._is_trimmed or size != self._owned.end.size:
            self._trim()
        after = self._owned.end.position
        async for rows in self._batches(store, after, settled_only=settled_only):
            end = self._owned.end
            data = (b"" if end.records else self._line_end()) + self._lines(rows)
            pending = end.extended(data, rows[-1][0], len(rows))
            await self._commit_note(self._owned.note(pending))
            # If the write fails halfway, the next one must remove what it left.
            self._is_trimmed = False
            with output_errors(self.path), self.path.open("ab") as file:
                file.write(data)
            self._is_trimmed = True
            self._owned = FileOwnership(self._owned.base, pending)

    async def finish(self, store: RecordReader, *, is_amended: bool = False) -> None:
        self._trim()
        end = self._owned.end
        if not is_amended and await store.count_records(end.position) == end.records:
            await self.catch_up(store, settled_only=False)
            await self._confirm(self._owned.end)
            return
        # A record that was streamed has been replaced or amended since.
        position = count = 0
        try:
            with output_errors(self.path), self.draft(of_lines=True) as file:
                async for rows in self._batches(store):
                    file.write(self._lines(rows))
                    position, count = rows[-1][0], count + len(rows)
            await self.publish(position, count)
        finally:
            self.discard()

    def _trim(self) -> None:
        """Remove half a line that a kill left, or under ``-O`` whatever is not this job's."""
        self._claim()
        if not self._owned.end.position:
            self._owned = FileOwnership(self._owned.base, self._owned.base)
        with output_errors(self.path), self.path.open("ab") as file:
            file.truncate(self._owned.end.size)
        self._is_trimmed = True

    def _batches(
        self, store: RecordReader, after: int = 0, *, settled_only: bool = False
    ) -> AsyncIterator[Sequence[tuple[int, Any]]]:
        with_items = self.item_lines is not None
        return record_batches(store, after, settled_only=settled_only, with_items=with_items)

    def _lines(self, rows: Sequence[tuple[int, Any]]) -> bytes:
        if self.item_lines:
            return self.item_lines(rows)
        return "".join(f"{record}\n" for _, record in rows).encode()
