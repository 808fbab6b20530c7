"""An output file that only ever holds each of the job's records once."""

import os
import shutil
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from crawler_project.errors import OutputError
from crawler_project.exporters.ownership import Mark, Ownership, claim, mark_of
from crawler_project.frontier.store import Store

CHUNK = 500

Remember = Callable[[Path, dict[str, Any]], Awaitable[None]]
"""Makes a note about a file durable."""


class OwnedFile:
    def __init__(
        self, path: Path, note: dict[str, Any] | None, remember: Remember, *, overwrite: bool
    ) -> None:
        self.path = path
        self._remember = remember
        self._draft = path.with_name(f".{path.name}.part")
        with self.explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._owned = claim(path, note, overwrite=overwrite)
            # Better to learn of an unwritable output now than after the crawl.
            if path.exists():
                path.open("ab").close()
            self._draft.touch()
            self._draft.unlink()

    @property
    def base(self) -> int:
        """How many bytes the file held before the job."""
        return self._owned.base.size

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(
                f"cannot write {self.path}: {error.strerror or error}. Nothing is lost: "
                "put that right, and run the same command again"
            ) from None

    def draft(self) -> IO[bytes]:
        """A new version of the file, which starts with what it held before the job."""
        with self.explained():
            if self.base:
                shutil.copyfile(self.path, self._draft)
                os.truncate(self._draft, self.base)
            return self._draft.open("ab" if self.base else "wb")

    async def publish(self, position: int = 0, count: int = 0) -> None:
        """Put the closed draft in the file's place."""
        with self.explained():
            mark = mark_of(self._draft, self._draft.stat().st_size)
            mark = mark._replace(position=position, records=count)
            await self._remember(self.path, self._owned.note(mark))
            if self.path.exists():
                shutil.copymode(self.path, self._draft)
            with self._draft.open("rb") as file:
                os.fsync(file)
            self._draft.replace(self.path)
        await self._settle(mark)

    def discard(self) -> None:
        self._draft.unlink(missing_ok=True)

    async def _settle(self, mark: Mark) -> None:
        self._owned = Ownership(self._owned.base, mark)
        await self._remember(self.path, self._owned.note())


class Stream(OwnedFile):
    """JSON lines, appended as records settle."""

    _is_trimmed = False

    async def catch_up(self, store: Store, *, settled_only: bool) -> None:
        if not self._is_trimmed:
            self._trim()
        while rows := await store.records(
            self._owned.mark.position, CHUNK, settled_only=settled_only
        ):
            mark = self._owned.mark
            data = self._lines(rows, first=not mark.records)
            coming = mark.extended(data, rows[-1][0], len(rows))
            await self._remember(self.path, self._owned.note(coming))
            with self.explained(), self.path.open("ab") as file:
                if file.tell() != mark.size:
                    raise OutputError(f"{self.path} was changed by something else during the crawl")
                # If the write fails halfway, the next one must remove what it left.
                self._is_trimmed = False
                file.write(data)
            self._is_trimmed = True
            self._owned = Ownership(self._owned.base, coming)

    def _trim(self) -> None:
        """Remove half a line that a kill left, or under ``-O`` whatever is not this job's."""
        if not self._owned.mark.position:
            self._owned = Ownership(self._owned.base, self._owned.base)
        with self.explained(), self.path.open("ab") as file:
            file.truncate(self._owned.mark.size)
        self._is_trimmed = True

    async def finish(self, store: Store) -> None:
        mark = self._owned.mark
        if await store.count_records(mark.position) == mark.records:
            await self.catch_up(store, settled_only=False)
            await self._settle(self._owned.mark)
            return
        # A record that was streamed has been replaced since.
        position = count = 0
        try:
            with self.explained(), self.draft() as file:
                while rows := await store.records(position, CHUNK):
                    file.write(self._lines(rows, first=not count))
                    position, count = rows[-1][0], count + len(rows)
            await self.publish(position, count)
        finally:
            self.discard()

    def _lines(self, rows: Sequence[tuple[int, str]], *, first: bool) -> bytes:
        data = "".join(f"{record}\n" for _, record in rows).encode()
        if first and self.base:
            with self.explained(), self.path.open("rb") as file:
                file.seek(self.base - 1)
                return data if file.read(1) == b"\n" else b"\n" + data
        return data
