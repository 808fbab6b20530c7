"""The folder that a job saves files in. A file appears there under a safe name, and only whole."""

import asyncio
import hashlib
import mimetypes
import os
import re
import secrets
import unicodedata
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from filelock import BaseFileLock, FileLock

from crawler_project.errors import OutputError

_PARTIAL = ".partial-"
_LONGEST_STEM = 60
_SUFFIX = re.compile(r"(?:\.tar)?\.[a-z\d]{1,8}\Z", re.ASCII | re.IGNORECASE)
_SCRIPTS = {".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".pl", ".do"}
"""The endings of programs that serve a file, which say nothing of the file."""


class SavedFile(NamedTuple):
    """A file in the folder, with its ``path`` relative to that."""

    path: str
    bytes: int
    sha256: str


def file_name(url: str, content_type: str = "", *, offered: str = "", suffix: str = "") -> str:
    """A name that any file system takes, and that no other URL has, whatever the case of letters.

    It starts like the name that the server ``offered``, or else like the URL's. Unless a ``suffix``
    is given, it ends like that too, or as is usual for the ``content_type``.
    """
    name = re.split(r"[/\\]", offered or unquote(urlsplit(url).path).rstrip("/"))[-1]
    own = found[0].lower() if (found := _SUFFIX.search(name)) else ""
    if not suffix and own not in _SCRIPTS:
        suffix = own
    suffix = suffix or mimetypes.guess_extension(content_type.partition(";")[0].strip()) or ""
    plain = unicodedata.normalize("NFKD", name[: len(name) - len(own)]).encode("ascii", "ignore")
    stem = "-".join(re.findall(r"\w+", plain.decode().lower()))[:_LONGEST_STEM].rstrip("-")
    digest = hashlib.sha256(url.encode(errors="surrogatepass")).hexdigest()[:16]
    return f"{stem or 'file'}-{digest}{suffix}"


class FileFolder:
    """Writes files into a folder that other processes may be writing to as well.

    Until it is whole a file has a hidden name, which starts with that of a lock that its writer
    holds. Raises ``OutputError`` if the folder cannot be written.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._prefix = f"{_PARTIAL}{secrets.token_hex(8)}"
        self._lock: BaseFileLock | None = None

    async def save(self, name: str, content: bytes | AsyncIterable[bytes]) -> SavedFile:
        """Write a file under a name from ``file_name``, in place of any that has it."""
        partial = self.path / f"{self._prefix}-{secrets.token_hex(8)}"
        digest, size = hashlib.sha256(), 0
        with self._errors():
            self._take_lock()
            file = partial.open("xb")
        try:
            async for chunk in _chunks(content):
                digest.update(chunk)
                with self._errors():
                    size += file.write(chunk)
            with self._errors():
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
                file.close()
                partial.replace(self.path / name)
        except BaseException:
            with suppress(OSError):
                file.close()
            partial.unlink(missing_ok=True)
            raise
        return SavedFile(name, size, digest.hexdigest())

    def close(self) -> None:
        """Stop writing, and remove the partial files of every writer that has stopped or died."""
        if self._lock:
            self._lock.release()
            self._lock = None
        hidden = list(self.path.glob(f"{_PARTIAL}*"))
        for prefix in {path.name[: len(self._prefix)] for path in hidden}:
            lock = self.path / f"{prefix}.lock"
            with suppress(OSError):  # filelock's Timeout is one, and means that the writer lives.
                with FileLock(lock, timeout=0):
                    for path in hidden:
                        if path.name.startswith(f"{prefix}-"):
                            path.unlink(missing_ok=True)
                lock.unlink(missing_ok=True)

    def _take_lock(self) -> None:
        if self._lock is None:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / f"{self._prefix}.lock")
            lock.acquire()
            self._lock = lock

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot save a file in {self.path}: {error.strerror}") from None


async def _chunks(content: bytes | AsyncIterable[bytes]) -> AsyncIterable[bytes]:
    if isinstance(content, bytes):
        yield content
    else:
        async for chunk in content:
            yield chunk
