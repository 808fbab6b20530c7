"""tiercrawl: the cheapest engine that gives the whole page, and every record exactly once."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawler_project.addon import Addon

__version__ = "0.1.0"
__all__ = ["Addon"]

# Imported when first used, or `tiercrawl --help` would wait for Scrapy.
_MODULES = {"Addon": "addon"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
