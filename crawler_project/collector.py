"""Python's garbage collector, set for a process that only crawls."""

import atexit
import gc


def collect_rarely() -> None:
    """Pages leave next to no cycles, and looking for them as usual takes a quarter of a crawl."""
    gc.set_threshold(50_000, 20, 20)
    # Nor is there any need for a last look at exit.
    atexit.register(gc.freeze)
