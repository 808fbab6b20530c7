"""Which part of an output file is the job's, through kills and through others' changes."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

from crawler_project.errors import OutputError

_BLOCK = 1 << 20


class FileCheckpoint(NamedTuple):
    """A file as the job left it, or was about to."""

    size: int = 0
    crc: int = 0
    position: int = 0
    """Of the last record that was streamed into it."""
    records: int = 0

    def extended(self, data: bytes, position: int, count: int) -> "FileCheckpoint":
        return FileCheckpoint(
            self.size + len(data), zlib.crc32(data, self.crc), position, self.records + count
        )


class FileOwnership(NamedTuple):
    base: FileCheckpoint
    """What the file held before the job."""
    mark: FileCheckpoint

    def note(self, coming: FileCheckpoint | None = None) -> dict[str, Any]:
        """What to commit before the file is changed, so that either state is recognised."""
        return {"base": self.base, "marks": [self.mark, coming or self.mark]}


def claim(path: Path, note: dict[str, Any] | None, *, overwrite: bool) -> FileOwnership:
    """Bytes past the returned mark are the job's to remove. Raises ``OutputError``, ``OSError``."""
    size = path.stat().st_size if path.exists() else 0
    if note and size:
        old, new = (FileCheckpoint(*fields) for fields in note["marks"])
        base = FileCheckpoint(*note["base"])
        for mark, fits in (
            (new, size == new.size),
            (old, old.size <= size <= max(new.size, old.size)),
        ):
            if fits and mark_of(path, mark.size).crc == mark.crc and not (overwrite and base.size):
                return FileOwnership(base, mark)
        if not overwrite:
            raise OutputError(
                f"{path} was changed by something else since this job wrote to it; move it away, "
                "or use -O to replace it with the whole job"
            )
    base = FileCheckpoint() if overwrite or not size else mark_of(path, size)
    return FileOwnership(base, base)


def mark_of(path: Path, size: int) -> FileCheckpoint:
    """The mark of the file's first ``size`` bytes."""
    crc, left = 0, size
    with path.open("rb") as file:
        while left and (block := file.read(min(_BLOCK, left))):
            crc, left = zlib.crc32(block, crc), left - len(block)
    return FileCheckpoint(size, crc)
