"""Load scrapy-playwright without stalling the crawl."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


@contextmanager
def quick_import() -> Iterator[None]:
    """For importing Scrapy's Twisted handler, which scrapy-playwright's is built on.

    Its deprecated classes call ``inspect.stack()``, which looks for each frame's module by
    searching all that are loaded. That is four fifths of the import, and a frame knows the answer.
    """
    search = inspect.getmodule

    def getmodule(object: object, _filename: str | None = None) -> ModuleType | None:
        if inspect.isframe(object):
            return sys.modules.get(object.f_globals.get("__name__", ""))
        return search(object, _filename)

    inspect.getmodule = getmodule
    try:
        yield
    finally:
        inspect.getmodule = search
