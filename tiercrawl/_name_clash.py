"""A user's own package may be called ``crawler_project`` too, and Python imports only one."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec

_PACKAGE = "crawler_project"


def check_imported_package() -> None:
    """Raise ``ImportError`` if the user's package hides tiercrawl's."""
    _check(find_spec(_PACKAGE))


def check_search_path() -> None:
    """Raise ``ImportError`` if tiercrawl's hides the user's, which Scrapy puts last on the path."""
    for entry in sys.path:
        if (spec := PathFinder.find_spec(_PACKAGE, [entry])) and spec.origin:
            _check(spec)


def _check(spec: ModuleSpec | None) -> None:
    folders = list(spec.submodule_search_locations or ()) if spec else []
    if spec and not PathFinder.find_spec("reasons", folders):
        raise ImportError(
            f"{next(iter(folders), spec.origin)} has the same name as tiercrawl's package, "
            f"{_PACKAGE}, so only one of them can be imported. Rename yours (in scrapy.cfg, "
            "settings.py and its imports too), or install tiercrawl in another environment."
        )
