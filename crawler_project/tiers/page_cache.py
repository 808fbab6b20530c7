"""Compute something of a page once, however many rules ask for it."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from crawler_project.web.page import Page

T = TypeVar("T")


def once_per_page(compute: Callable[[Page], T]) -> Callable[[Page], T]:
    """Like ``functools.cache``, but a result lives only as long as its page."""
    results: WeakKeyDictionary[Page, T] = WeakKeyDictionary()

    def cached(page: Page) -> T:
        if (result := results.get(page)) is None:
            result = results[page] = compute(page)
        return result

    return cached
