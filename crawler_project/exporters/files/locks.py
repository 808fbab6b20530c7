"""Workers of one job may be given the same outputs. One at a time then writes them."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from crawler_project.exporters.files.file import output_errors

logger = logging.getLogger(__name__)

_POLL = 0.1
_POLLS_BEFORE_WARNING = 100


class OutputLocks:
    """File locks on a worker's outputs."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = sorted(set(paths))
        self._held = ExitStack()

    def try_to_take(self) -> bool:
        """Take all of them or none, so that two workers never wait for each other."""
        for path in self._paths:
            with output_errors(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
                try:
                    self._held.enter_context(lock)
                except Timeout:
                    self.release()
                    return False
        return True

    async def take(self) -> None:
        """Wait until all of them are free, and take them."""
        polls = 0
        while not self.try_to_take():
            if (polls := polls + 1) == _POLLS_BEFORE_WARNING:
                logger.warning("Waiting for another worker to finish writing the same outputs.")
            await asyncio.sleep(_POLL)

    def release(self) -> None:
        self._held.close()
