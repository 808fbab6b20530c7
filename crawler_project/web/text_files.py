"""The text in a user's file, whether it was saved as UTF-8, UTF-16 or Windows-1252."""

import io
from functools import partial
from pathlib import Path
from typing import Any

from crawler_project.errors import UsageError

NOT_TEXT = "not a text file in UTF-8, UTF-16 or Windows-1252; save it as UTF-8"

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_BLOCK = 16 * 1024


def open_text(file: Any) -> io.TextIOWrapper:
    """A seekable binary file as text, with ``\\n`` for every kind of line end.

    Reading raises ``UnicodeError`` at bytes that do not fit the file's encoding.
    """
    import chardet

    # The first accent may come after a million plain lines, so the sample goes on from there.
    blocks = iter(partial(file.read, _BLOCK), b"")
    head = next(blocks, b"")
    later = next((block for block in blocks if not block.isascii()), b"") if head.isascii() else b""
    found = chardet.detect(head + later + next(blocks, b""), include_encodings=_ENCODINGS)
    file.seek(0)
    return io.TextIOWrapper(file, found["encoding"] or "utf-8")


def read_text(path: Path, what: str, max_mb: int, advice: str, data: bytes | None = None) -> str:
    """The whole text of ``path``, or of ``data`` in its place. No error quotes the file.

    ``what`` names the file in errors, and ``advice`` says what to do with one that is too large.
    """
    try:
        with path.open("rb") if data is None else io.BytesIO(data) as file:
            data = file.read(max_mb * 2**20 + 1)
        if len(data) > max_mb * 2**20:
            raise UsageError(f"{path}: this is over {max_mb} MB, too large for {what}; {advice}")
        return open_text(io.BytesIO(data)).read()
    except OSError as error:
        raise UsageError(f"{path}: cannot read {what}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{path}: {NOT_TEXT}") from None
