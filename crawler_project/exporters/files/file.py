"""An output file that holds each record once, through kills and through others' changes."""

import os
import shutil
import zlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from crawler_project.errors import OutputError
from crawler_project.exporters.files.drafts import DraftFile, remove_abandoned_drafts

Note = dict[str, Any] | None
"""What the job's store has on a file: see ``FileOwnership.note``."""
SaveNote = Callable[[Path, Note], Awaitable[None]]
"""Commits the job's note about a file, or removes it."""


_BLOCK = 1 << 20


class FileCheckpoint(NamedTuple):
    """A file as the job left it, or was about to."""

    size: int = 0
    crc: int = 0
    position: int = 0
    """Of the last record that was streamed into it."""
    records: int = 0

    def extended(self, data: bytes, position: int, count: int) -> "FileCheckpoint":
        size, crc = self.size + len(data), zlib.crc32(data, self.crc)
        return FileCheckpoint(size, crc, position, self.records + count)


class FileOwnership(NamedTuple):
    """Where the job's part of a file starts and ends."""

    base: FileCheckpoint
    """What the file held before the job."""
    end: FileCheckpoint
    """The file as the job last left it."""

    def note(self, pending: FileCheckpoint | None = None) -> dict[str, Any]:
        """What to commit before the file is changed, so that either state is recognised."""
        return {"base": self.base, "marks": [self.end, pending or self.end]}


def claim(path: Path, note: Note, *, overwrite: bool) -> FileOwnership:
    """Find the job's part of a file. Raises ``OutputError`` or ``OSError``.

    Bytes past its ``end`` are the job's to remove.
    """
    size = path.stat().st_size if path.exists() else 0
    if note and size:
        old, new = (FileCheckpoint(*fields) for fields in note["marks"])
        base = FileCheckpoint(*note["base"])
        is_between = old.size <= size <= max(new.size, old.size)
        for end, fits in ((new, size == new.size), (old, is_between)):
            is_intact = fits and checkpoint_of(path, end.size).crc == end.crc
            if is_intact and not (overwrite and base.size):
                return FileOwnership(base, end)
        if not overwrite:
            raise OutputError(
                f"{path} was changed by something else since this job wrote to it; move it away, "
                "or use -O to replace it with the whole job"
            )
    base = FileCheckpoint() if overwrite or not size else checkpoint_of(path, size)
    return FileOwnership(base, base)


def checkpoint_of(path: Path, size: int) -> FileCheckpoint:
    """The checkpoint of the file's first ``size`` bytes."""
    crc, left = 0, size
    with path.open("rb") as file:
        while left and (block := file.read(min(_BLOCK, left))):
            crc, left = zlib.crc32(block, crc), left - len(block)
    return FileCheckpoint(size, crc)


@contextmanager
def output_errors(output: Path | str) -> Iterator[None]:
    """Turn an ``OSError`` into an ``OutputError`` that names the output."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"cannot write {output}: {error.strerror or error}. Nothing is lost: "
            "put that right, and run the same command again"
        ) from None


class OwnedFile:
    """A local output. The job replaces its own part atomically, and keeps what came before."""

    ends_lines = True
    """Whether a last line from before the job gets the line feed that it lacks."""

    def __init__(
        self, path: Path, note: Note, save_note: SaveNote | None, *, overwrite: bool
    ) -> None:
        """Without ``save_note`` this is an export, and others may be writing the file too."""
        self.path = path
        self._draft = DraftFile(path)
        self.draft_path = self._draft.path
        self._note = note
        self._save_note = save_note
        self._overwrite = overwrite
        with output_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Better to learn of an unwritable output now than after the crawl.
            if path.exists():
                path.open("ab").close()
            remove_abandoned_drafts(path)
            if save_note:  # The draft of a crawl that an earlier release began.
                path.with_name(f".{path.name}.part").unlink(missing_ok=True)
            self._draft.reserve().touch()
            self._draft.discard()
        self._claim()
        self._note = note or self._owned.note()

    @property
    def base(self) -> int:
        """How many bytes the file held before the job."""
        return self._owned.base.size

    def draft(self, *, of_lines: bool = False) -> IO[bytes]:
        """A new version of the file, which starts with what it held before the job."""
        self._claim()
        with output_errors(self.path):
            self._draft.reserve()
            if self.base:
                shutil.copyfile(self.path, self.draft_path)
                os.truncate(self.draft_path, self.base)
            file = self.draft_path.open("ab" if self.base else "wb")
            file.write(self._line_end() if of_lines else b"")
            return file

    async def publish(self, position: int = 0, count: int = 0) -> None:
        """Put the closed draft in the file's place."""
        self._claim()
        with output_errors(self.path):
            size = self.draft_path.stat().st_size if self._save_note else 0
            end = checkpoint_of(self.draft_path, size)._replace(position=position, records=count)
            await self._commit_note(self._owned.note(end))
            if self.path.exists():
                shutil.copymode(self.path, self.draft_path)
            with self.draft_path.open("rb") as file:
                os.fsync(file)
            self.draft_path.replace(self.path)
            self._draft.discard()
        await self._confirm(end)

    async def remove(self) -> None:
        """Leave only what the file held before the job."""
        with output_errors(self.path):
            if self.base:
                os.truncate(self.path, self.base)
            else:
                self.path.unlink(missing_ok=True)
        await self._commit_note(None)

    def discard(self) -> None:
        self._draft.discard()

    def _claim(self) -> None:
        """A crawl is long, so what was true of the file at its start is checked again."""
        with output_errors(self.path):
            self._owned = claim(self.path, self._note, overwrite=self._overwrite)

    def _line_end(self) -> bytes:
        """What the last line from before the job lacks."""
        if not (self.base and self.ends_lines):
            return b""
        with output_errors(self.path), self.path.open("rb") as file:
            file.seek(max(0, self.base - 4))
            # In UTF-16 and UTF-32 zeros may follow the line feed's own byte.
            return b"" if file.read(min(4, self.base)).rstrip(b"\0").endswith(b"\n") else b"\n"

    async def _commit_note(self, note: Note) -> None:
        if self._save_note:
            await self._save_note(self.path, note)
            self._note = note

    async def _confirm(self, end: FileCheckpoint) -> None:
        self._owned = FileOwnership(self._owned.base, end)
        await self._commit_note(self._owned.note())
