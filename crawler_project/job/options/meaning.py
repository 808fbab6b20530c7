"""The options that decide what a job's records mean, and so cannot change when it resumes."""

from collections.abc import Mapping
from typing import Any

from crawler_project.job.options.keys import leaves
from crawler_project.job.options.model import JobOptions
from crawler_project.web.urls import parse_seed, without_credentials

_FIXED: dict[str, Any] = {
    "urls": True,
    "url_column": True,
    "crawl": {"scope", "follow", "sitemaps", "dedupe", "strip_params", "merge_trailing_slash"},
    "filters": True,
    "paginate": True,
    "check": True,
    "each": True,
    "extract": True,
    "clean": True,
    "politeness": {"obey_nofollow", "obey_noindex"},
    "router": {"tier_preference": True, "validity": {"require_selectors"}},
    "browsers": {"load_more"},
}

FOR_RECORDS = ("content", "each", "extract", "clean")
"""These can change after all, if the records are made again from kept pages."""


def meaning_of(spider: str, options: JobOptions) -> dict[str, Any]:
    """Defaults are left out, so that a release with new options still opens old jobs."""
    fixed = options.model_dump(mode="json", include=_FIXED, exclude_defaults=True)
    if options.store and options.urls:
        fixed["urls"] = options.urls.name  # Each machine has its copy in a folder of its own.
    return {
        "spider": spider,
        "seeds": sorted({without_credentials(parse_seed(seed)) for seed in options.seeds}),
        "content": sorted(set(options.content)),
    } | {".".join(key): value for key, value in leaves((), fixed) if _counts(key, value)}


def after_rebuilding(meaning: Mapping[str, Any], options: JobOptions) -> dict[str, Any]:
    """The job's ``meaning`` once its records have been made again under ``options``."""
    new = meaning_of(meaning["spider"], options)
    kept = {key: value for key, value in meaning.items() if key.split(".")[0] not in FOR_RECORDS}
    return kept | {key: value for key, value in new.items() if key.split(".")[0] in FOR_RECORDS}


def _counts(key: tuple[str, ...], value: Any) -> bool:
    return value != {} or key == ("paginate",) or (key[:1] == ("extract",) and len(key) > 1)


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [
        f"{key} was {before.get(key, 'not set')} and is now {now.get(key, 'not set')}"
        for key in sorted({*before, *now})
        if before.get(key) != now.get(key)
    ]
