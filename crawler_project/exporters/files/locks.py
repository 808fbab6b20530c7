"""Workers of one job may be given the same outputs. One at a time then writes them."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from crawler_project.exporters.files.file import explained

logger = logging.getLogger(__name__)

_POLL = 0.1
_PATIENT_POLLS = 100


class OutputLocks:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = sorted(set(paths))
        self._held = ExitStack()

    def try_to_take(self) -> bool:
        """All of them or none, so that two workers never wait for each other."""
        try:
            for path in self._paths:
                with explained(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    self._take(path)
        except _LockTakenError:
            self.release()
            return False
        return True

    def _take(self, path: Path) -> None:
        try:
            self._held.enter_context(FileLock(path.with_name(f".{path.name}.lock"), timeout=0))
        except Timeout:
            raise _LockTakenError from None

    async def take(self) -> None:
        polls = 0
        while not self.try_to_take():
            if (polls := polls + 1) == _PATIENT_POLLS:
                logger.warning("Waiting for another worker to finish writing the same outputs.")
            await asyncio.sleep(_POLL)

    def release(self) -> None:
        self._held.close()


class _LockTakenError(Exception):
    """A lock's own ``Timeout`` is an ``OSError``, which would be explained as a failed write."""
