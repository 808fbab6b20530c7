"""tiercrawl: the cheapest engine that gives the whole page, and every record exactly once."""

import importlib
import sys
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any

from crawler_project.moved import MovedModuleFinder

if TYPE_CHECKING:
    from crawler_project.addon import Addon
    from crawler_project.api.job import Job
    from crawler_project.api.results import Failure, ScrapeError, Status
    from crawler_project.api.starting import crawl, open_job, scrape
    from crawler_project.errors import OutputError, StoreError, TiercrawlError, UsageError
    from crawler_project.items import Record
    from crawler_project.reasons import Reason
    from crawler_project.refresh.history import Change
    from crawler_project.search import Hit, Suggestion
    from crawler_project.tiers.tier import Tier
    from crawler_project.tiers.validity.verdict import Action, Evidence, Verdict
    from crawler_project.web.page import Page

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Addon",
    "Change",
    "Evidence",
    "Failure",
    "Hit",
    "Job",
    "OutputError",
    "Page",
    "Reason",
    "Record",
    "ScrapeError",
    "Status",
    "StoreError",
    "Suggestion",
    "Tier",
    "TiercrawlError",
    "UsageError",
    "Verdict",
    "crawl",
    "open_job",
    "scrape",
]

# Imported when first used, or `tiercrawl --help` would wait for Scrapy.
_MODULES = {
    "addon": ("Addon",),
    "api.job": ("Job",),
    "refresh.history": ("Change",),
    "api.results": ("Failure", "ScrapeError", "Status"),
    "api.starting": ("crawl", "open_job", "scrape"),
    "errors": ("OutputError", "StoreError", "TiercrawlError", "UsageError"),
    "items": ("Record",),
    "reasons": ("Reason",),
    "search": ("Hit", "Suggestion"),
    "tiers.tier": ("Tier",),
    "tiers.validity.verdict": ("Action", "Evidence", "Verdict"),
    "web.page": ("Page",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _give_way_to_egg() -> None:
    """scrapyd puts a deployed egg last on the path, where an installed copy would shadow it."""
    for egg in (entry for entry in reversed(sys.path) if entry.endswith(".egg")):
        if spec := PathFinder.find_spec(__name__, [egg]):
            if spec.origin != __file__:
                sys.path.insert(0, egg)
                del sys.modules[__name__]
                importlib.import_module(__name__)
            return


sys.meta_path.append(MovedModuleFinder())
if "scrapyd" in sys.modules:
    _give_way_to_egg()
