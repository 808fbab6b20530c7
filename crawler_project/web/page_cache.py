"""Read something of a page once, however many rules ask for it, and in whichever process.

A result is kept in ``Page.readings`` under a key that is the same in every process. So one that
was made in a reader process is found by the same call in the crawler's.
"""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

if TYPE_CHECKING:
    from crawler_project.web.page import Page

P = ParamSpec("P")
T = TypeVar("T")
_UNREAD = object()


def once_per_page(
    read: Callable[Concatenate["Page", P], T],
) -> Callable[Concatenate["Page", P], T]:
    """Like ``functools.cache``, but a result lives only as long as its page.

    The other arguments must be hashable. They and the result must be fit to pickle, and so hold no
    node of the tree. Callers share the result, and never change it.
    """
    name = f"{read.__module__.partition('.')[2]}.{read.__qualname__}"

    @wraps(read)
    def cached(page: "Page", /, *args: Any, **options: Any) -> Any:
        key = (name, *args, *options.items()) if args or options else name
        if (result := page.readings.get(key, _UNREAD)) is _UNREAD:
            result = page.readings[key] = read(page, *args, **options)
        return result

    return cached
