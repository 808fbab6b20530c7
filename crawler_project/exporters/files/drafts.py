"""Hidden files that become outputs, and the removal of those whose writer was killed."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_LOCK_NAME = re.compile(r"\..*\.[0-9a-f]{12}\.part\.lock", re.DOTALL)


class DraftFile:
    """A name beside an output. A lock tells others, on any machine, that its writer lives."""

    def __init__(self, output: Path) -> None:
        self.path = output.with_name(f".{output.name[:50]}.{secrets.token_hex(6)}.part")
        self._lock = FileLock(f"{self.path}.lock", thread_local=False)

    def __enter__(self) -> Path:
        return self.reserve()

    def __exit__(self, *_: object) -> None:
        self.discard()

    def reserve(self) -> Path:
        """Call this before writing to ``path``."""
        if not self._lock.is_locked:
            self._lock.acquire()
        return self.path

    def discard(self) -> None:
        """Remove the draft, unless it has been moved into place."""
        self.path.unlink(missing_ok=True)
        Path(self._lock.lock_file).unlink(missing_ok=True)
        self._lock.release()


def remove_abandoned_drafts(output: Path) -> None:
    """Clear the output's folder of the drafts that nobody is writing."""
    # Earlier releases took no lock, and named an export's draft after its process.
    unlocked = re.compile(rf"\.{re.escape(output.name)}\.(\d{{1,7}})\.part")
    for path in output.parent.glob(".*.part*"):
        with suppress(OSError):  # filelock's Timeout is one, and means that the writer lives.
            if _LOCK_NAME.fullmatch(path.name):
                with FileLock(path, timeout=0):
                    path.with_suffix("").unlink(missing_ok=True)
                    path.unlink()
            elif (named := unlocked.fullmatch(path.name)) and _has_ended(int(named[1])):
                path.unlink()


def _has_ended(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False
