"""The options that decide what a job's records mean, and so cannot change when it resumes."""

import hashlib
from collections.abc import Mapping
from typing import Any

from crawler_project.job.options.keys import Key, declared, leaves, names_under
from crawler_project.job.options.model import JobOptions
from crawler_project.job.options.traits import OnResume
from crawler_project.web.urls import parse_seed, without_credentials

FOR_RECORDS = [name for name in names_under(()) if OnResume.REEXTRACT in declared((name,))]
"""These can change after all, if the records are made again from kept pages."""


def _fixed(key: Key) -> Any:
    """What is marked at or under ``key``, in the form of pydantic's ``include``."""
    if any(mark in declared(key) for mark in OnResume):
        return True
    return {name: inner for name in names_under(key) if (inner := _fixed((*key, name)))}


def meaning_of(spider: str, options: JobOptions) -> dict[str, Any]:
    """The fixed options by their dotted keys, as the job stores them.

    Defaults are left out, so that a release with new options still opens old jobs.
    """
    fixed = options.model_dump(mode="json", include=_fixed(()), exclude_defaults=True)
    if (script := options.browsers.script_text) is not None:
        fixed["browsers"]["script"] = hashlib.sha256(script.encode()).hexdigest()[:16]
    if options.seed_requests:
        fixed["seed_bodies"] = sorted(options.seed_requests)
    if options.store and options.urls:
        fixed["urls"] = options.urls.name  # Each machine has its copy in a folder of its own.
    return {".".join(key): value for key, value in leaves((), fixed) if _counts(key, value)} | {
        "spider": spider,
        "seeds": sorted({without_credentials(parse_seed(seed)) for seed in options.seed_urls}),
        "content": sorted(set(options.content)),
    }


def after_rebuilding(meaning: Mapping[str, Any], options: JobOptions) -> dict[str, Any]:
    """The job's ``meaning`` once its records have been made again under ``options``."""
    new = meaning_of(meaning["spider"], options)
    kept = {key: value for key, value in meaning.items() if key.split(".")[0] not in FOR_RECORDS}
    return kept | {key: value for key, value in new.items() if key.split(".")[0] in FOR_RECORDS}


def _counts(key: Key, value: Any) -> bool:
    """An empty mapping is a section with only defaults, unless it is a rule or `paginate: auto`."""
    return value != {} or key == ("paginate",) or (key[:1] == ("extract",) and len(key) > 1)


def differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """A phrase for each option that differs between two results of ``meaning_of``."""
    return [
        f"{key} was {before.get(key, 'not set')} and is now {now.get(key, 'not set')}"
        for key in sorted({*before, *now})
        if before.get(key) != now.get(key)
    ]
