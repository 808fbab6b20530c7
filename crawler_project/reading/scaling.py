"""When ``processes: auto`` starts another reader."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from crawler_project.reading.pool import ReaderPool

_MAX_READERS = 8
"""One engine fetches no faster than so many read."""
_WINDOW_SECONDS = 0.15
_FIRST_PAGES = 16
_BUSY_CRAWLER = 0.6
_BUSY_READERS = 0.75


class PoolScaler:
    """Starts a reader once the crawler is short of CPU, and more while the readers are."""

    def __init__(self, pool: ReaderPool, cores: int, *, first: int) -> None:
        """It begins with ``first`` readers, and doubles them."""
        self._pool = pool
        self._most = min(cores, _MAX_READERS) if cores > 1 else 0
        self._first = first
        self._pages = 0
        self._start_window()

    def count_page(self) -> None:
        self._pages += 1
        readers = self._pool.readers
        if self._pages < _FIRST_PAGES or not all(reader.is_ready for reader in readers):
            self._start_window()
        elif (seconds := time.monotonic() - self._since) >= _WINDOW_SECONDS:
            if self._is_short(seconds):
                for _ in range(len(readers), min(self._most, 2 * len(readers) or self._first)):
                    self._pool.add_reader()
            self._start_window()

    def _is_short(self, seconds: float) -> bool:
        if readers := self._pool.readers:
            busy = sum(reader.busy_seconds for reader in readers)
            return busy > _BUSY_READERS * seconds * len(readers)
        return time.process_time() - self._cpu_before > _BUSY_CRAWLER * seconds

    def _start_window(self) -> None:
        self._since, self._cpu_before = time.monotonic(), time.process_time()
        for reader in self._pool.readers:
            reader.busy_seconds = 0


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that the process may run on, or fewer if its container has a quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.floor(min([cores or 1, *_quotas(root)]) + 0.5))


def _quotas(root: Path) -> list[float]:
    """In cores, of the process's control group and those above it, in either version."""
    quotas, groups, mount = [], [""], root / "sys/fs/cgroup"
    with suppress(OSError):
        groups += (root / "proc/self/cgroup").read_text().splitlines()
    paths = [Path(group.split(":", 2)[-1].lstrip("/")) for group in groups]
    for folder in {folder for path in paths for folder in (path, *path.parents)}:
        old = [mount / "cpu" / folder / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
        for files in ([mount / folder / "cpu.max"], old):
            with suppress(OSError, ValueError):
                quota, period = " ".join(file.read_text() for file in files).split()
                quotas.append(int(quota) / int(period))
    return [quota for quota in quotas if quota > 0]
