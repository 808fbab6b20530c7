"""How many pages this machine, or this container, can render at once."""

import contextlib
import math
import os
from pathlib import Path

from crawler_project.open_files import max_browser_pages

MEMORY_SHARE = 0.4
"""For each of the two browsers, which leaves the crawler a fifth."""

_CGROUP = Path("/sys/fs/cgroup")


def pool_size(*, pages_per_core: int, page_megabytes: int, most: int) -> int:
    """As many pages as the cores, the memory and the open files allow, from 1 to ``most``."""
    by_memory = int(memory() * MEMORY_SHARE) // (page_megabytes << 20)
    return max(1, min(cores() * pages_per_core, by_memory, max_browser_pages(), most))


def cores(cgroup: Path = _CGROUP) -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    match _numbers(cgroup, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return min(count, math.ceil(quota / period))
        case _:
            return count


def memory(cgroup: Path = _CGROUP) -> int:
    """In bytes."""
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *_numbers(cgroup, "memory.max", "memory/memory.limit_in_bytes")])


def _numbers(cgroup: Path, *names: str) -> list[int]:
    """What the files hold, without ``max`` and ``-1``, which both mean no limit."""
    words = []
    for name in names:
        with contextlib.suppress(OSError):
            words += (cgroup / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]
