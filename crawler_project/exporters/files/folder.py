"""An output folder, of which the job owns only the files that it wrote."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath

from crawler_project.errors import OutputError, UsageError
from crawler_project.exporters.files.drafts import DraftFile, remove_abandoned_drafts
from crawler_project.exporters.files.file import output_errors
from crawler_project.exporters.scratch import scratch

MANIFEST = ".tiercrawl"
"""JSON lines: the job, and then each of its files with a checksum."""

_SCHEMA = "CREATE TABLE files (name TEXT PRIMARY KEY, crc INTEGER, is_current INTEGER)"


class OwnedFolder:
    """A folder with a manifest of the job's files, so that no others are replaced or removed."""

    def __init__(self, path: Path, job: str, *, overwrite: bool) -> None:
        self.path = path
        self._job = job
        self._overwrite = overwrite
        self._manifest = path / MANIFEST
        self._draft = DraftFile(self._manifest)
        with output_errors(path):
            path.mkdir(parents=True, exist_ok=True)
            # Better to learn of an unwritable output now than after the crawl.
            self._manifest.touch()
            remove_abandoned_drafts(self._manifest)
            with self._manifest.open() as file:
                owner = file.readline()
        if owner and owner != _line(job) and not overwrite:
            raise UsageError(
                f"{path} holds another job's pages, and nothing can be appended to markdown; "
                "use -O to replace them"
            )

    @contextmanager
    def replacing(self) -> Iterator[Callable[[PurePosixPath, bytes], None]]:
        """Gives a function that writes a file. The job's other files go at the end."""
        with output_errors(self.path), closing(scratch(_SCHEMA)) as db, self._draft as draft:
            db.executemany("REPLACE INTO files VALUES (?, ?, 0)", self._listed())
            yield lambda name, data: self._put(db, name, data)
            for name, crc in db.execute("SELECT name, crc FROM files WHERE NOT is_current"):
                self._remove(name, crc)
            current = db.execute("SELECT name, crc FROM files WHERE is_current")
            with draft.open("w") as file:
                file.write(_line(self._job))
                file.writelines(map(_line, current))
            draft.replace(self._manifest)

    def _listed(self) -> Iterator[tuple[str, int]]:
        with self._manifest.open() as file:
            file.readline()
            for line in file:
                with suppress(ValueError, TypeError):
                    name, crc = json.loads(line)
                    yield str(name), int(crc)

    def _put(self, db: sqlite3.Connection, wanted: PurePosixPath, data: bytes) -> None:
        known, name, number = "SELECT crc, is_current FROM files WHERE name = ?", wanted, 1
        # Two requests to one URL, such as POSTs, are two pages.
        while (before := db.execute(known, (str(name),)).fetchone()) and before[1]:
            number += 1
            name = wanted.with_stem(f"{wanted.stem}~{number}")
        path = self.path / name
        if not self._holds(path):
            raise OutputError(f"cannot write {path}: a symbolic link leads out of {self.path}")
        held = path.read_bytes() if path.exists() else None
        if held != data:
            is_ours = held is None or (before and before[0] == zlib.crc32(held))
            if not is_ours and not self._overwrite:
                raise OutputError(
                    f"{path} was written by something else; move it away, or use -O to replace it"
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            self._draft.path.write_bytes(data)
            self._draft.path.replace(path)
        db.execute("REPLACE INTO files VALUES (?, ?, 1)", (str(name), zlib.crc32(data)))

    def _remove(self, name: str, crc: int) -> None:
        """A file that someone has edited since is theirs."""
        path = self.path / name
        if self._holds(path) and path.is_file() and zlib.crc32(path.read_bytes()) == crc:
            path.unlink()
            with suppress(OSError):
                while (path := path.parent) != self.path:
                    path.rmdir()

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path)


def _line(value: object) -> str:
    return json.dumps(value) + "\n"
