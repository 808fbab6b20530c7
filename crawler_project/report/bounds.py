"""Cut lists and texts, so that the page stays small whatever the site is like."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from crawler_project.report.model import Listing

T = TypeVar("T")

MAX_TEXT = 300
MAX_URL = 2000


def shortened(text: str, length: int = MAX_TEXT) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def bounded(items: Iterable[T], total: int, *, most: int, characters: int) -> Listing[T]:
    """At ``most`` so many items, and none after those that use up the ``characters``."""
    kept = []
    for item in islice(items, most):
        kept.append(item)
        if (characters := characters - len(repr(item))) <= 0:
            break
    return Listing(tuple(kept), total)
