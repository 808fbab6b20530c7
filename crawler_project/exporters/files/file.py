"""An output file that only ever holds each of the job's records once."""

import os
import shutil
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from crawler_project.errors import OutputError
from crawler_project.exporters.files.ownership import FileCheckpoint, FileOwnership, claim, mark_of

Remember = Callable[[Path, dict[str, Any] | None], Awaitable[None]]
"""Makes a note about a file durable, or removes it."""


@contextmanager
def explained(output: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"cannot write {output}: {error.strerror or error}. Nothing is lost: "
            "put that right, and run the same command again"
        ) from None


class OwnedFile:
    def __init__(
        self, path: Path, note: dict[str, Any] | None, remember: Remember | None, *, overwrite: bool
    ) -> None:
        """Without ``remember`` the writer is a reader of the job, and others may be at work too."""
        self.path = path
        self.draft_path = path.with_name(
            f".{path.name}{'' if remember else f'.{os.getpid()}'}.part"
        )
        self._note = note
        self._remember = remember
        self._overwrite = overwrite
        with explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Better to learn of an unwritable output now than after the crawl.
            if path.exists():
                path.open("ab").close()
            self.draft_path.touch()
            self.draft_path.unlink()
        self._claim()
        self._note = note or self._owned.note()

    @property
    def base(self) -> int:
        """How many bytes the file held before the job."""
        return self._owned.base.size

    def draft(self, *, of_lines: bool = False) -> IO[bytes]:
        """A new version of the file, which starts with what it held before the job."""
        self._claim()
        with explained(self.path):
            if self.base:
                shutil.copyfile(self.path, self.draft_path)
                os.truncate(self.draft_path, self.base)
            file = self.draft_path.open("ab" if self.base else "wb")
            file.write(self._line_end() if of_lines else b"")
            return file

    async def publish(self, position: int = 0, count: int = 0) -> None:
        """Put the closed draft in the file's place."""
        self._claim()
        with explained(self.path):
            size = self.draft_path.stat().st_size if self._remember else 0
            mark = mark_of(self.draft_path, size)._replace(position=position, records=count)
            await self._keep(self._owned.note(mark))
            if self.path.exists():
                shutil.copymode(self.path, self.draft_path)
            with self.draft_path.open("rb") as file:
                os.fsync(file)
            self.draft_path.replace(self.path)
        await self._settle(mark)

    async def withdraw(self) -> None:
        """Leave only what the file held before the job."""
        with explained(self.path):
            if self.base:
                os.truncate(self.path, self.base)
            else:
                self.path.unlink(missing_ok=True)
        await self._keep(None)

    def discard(self) -> None:
        self.draft_path.unlink(missing_ok=True)

    def _claim(self) -> None:
        """A crawl is long, so what was true of the file at its start is checked again."""
        with explained(self.path):
            self._owned = claim(self.path, self._note, overwrite=self._overwrite)

    def _line_end(self) -> bytes:
        """What the last line from before the job lacks."""
        if not self.base:
            return b""
        with explained(self.path), self.path.open("rb") as file:
            file.seek(max(0, self.base - 4))
            # In UTF-16 and UTF-32 zeros may follow the line feed's own byte.
            return b"" if file.read(min(4, self.base)).rstrip(b"\0").endswith(b"\n") else b"\n"

    async def _keep(self, note: dict[str, Any] | None) -> None:
        if self._remember:
            await self._remember(self.path, note)
            self._note = note

    async def _settle(self, mark: FileCheckpoint) -> None:
        self._owned = FileOwnership(self._owned.base, mark)
        await self._keep(self._owned.note())
