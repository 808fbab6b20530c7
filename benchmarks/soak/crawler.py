"""Run Scrapy's command line in a process that the kernel will kill, and keep its phase in a file.

The first argument is a plan in JSON: for some phases, at which entry to set a timer and for how
long. The timer sends SIGKILL, so it strikes between any two instructions, and is as exact on a busy
machine as on an idle one.
"""

import ctypes
import functools
import json
import mmap
import signal
import struct
import sys
import time
from pathlib import Path

from scrapy import cmdline

from crawler_project.frontier import Frontier
from crawler_project.frontier.buffer import StoreBuffer
from crawler_project.network.downloader import DirectDownloader
from crawler_project.tiers.renderer import TierRenderer

PHASES = ("start-up", "crawling", "rendering", "committing", "seeding", "exporting")
"""Of those that are under way at once, the last counts."""
PHASE_FILE = "phases"


def phase_in(folder):
    """The phase in which the folder's last run died."""
    depths = (folder / PHASE_FILE).read_bytes()
    return PHASES[max(index for index, depth in enumerate(depths) if depth)]


def _kill_in(seconds):
    timers, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    event = struct.pack("Pii", 0, signal.SIGKILL, 0).ljust(64, b"\0")
    assert timers.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(timer)) == 0
    setting = struct.pack("4l", 0, 0, *divmod(int(seconds * 1e9) + 1, 10**9))
    assert timers.timer_settime(timer, 0, setting, None) == 0


def _main():
    plan = json.loads(sys.argv.pop(1))
    Path(PHASE_FILE).write_bytes(bytes(len(PHASES)))
    with Path(PHASE_FILE).open("r+b") as file:
        depths = mmap.mmap(file.fileno(), 0)
    entries = dict.fromkeys(PHASES, 0)

    def enter(phase):
        depths[PHASES.index(phase)] += 1
        entries[phase] += 1
        if phase in plan and entries[phase] == plan[phase][0]:
            _kill_in(plan[phase][1])

    def watch(owner, name, phase, *, lasts=False):
        method = getattr(owner, name)

        @functools.wraps(method)
        async def watched(*arguments, **keywords):
            enter(phase)
            try:
                return await method(*arguments, **keywords)
            finally:
                index = PHASES.index(phase)
                depths[index] = max(lasts, depths[index] - 1)

        setattr(owner, name, watched)

    watch(Frontier, "add_seeds", "seeding")
    watch(DirectDownloader, "_send", "crawling", lasts=True)
    watch(TierRenderer, "_attempt", "rendering")
    watch(StoreBuffer, "commit", "committing")
    watch(Frontier, "close", "exporting", lasts=True)
    enter("start-up")
    cmdline.execute()


if __name__ == "__main__":
    _main()
