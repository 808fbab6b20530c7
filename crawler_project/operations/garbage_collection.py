"""Python's garbage collector, set for a process that only crawls."""

import atexit
import gc
import itertools

_ticks = itertools.count(1)


def collect_rarely() -> None:
    """Pages leave next to no cycles, and looking for them as usual takes a quarter of a crawl."""
    gc.set_threshold(50_000, 20, 20)
    # Nor is there any need for a last look at exit.
    atexit.register(gc.freeze)


def freeze_loaded_objects() -> None:
    """Called when the job opens. What is loaded by then stays, so the collector can skip it."""
    gc.freeze()


def collect_periodically() -> None:
    """Called each second. A failed page's traceback is a cycle of few objects and many bytes."""
    tick = next(_ticks)
    if tick % 5 == 0:
        gc.collect(1 if tick % 30 else 2)
