"""Merge the sources of options, and explain what is wrong with them."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from scrapy.settings import BaseSettings

from crawler_project.errors import UsageError
from crawler_project.extract.queries import language_of
from crawler_project.job.options import keys
from crawler_project.job.options.keys import SHORT_KEYS, GivenOption, Key, expanded
from crawler_project.job.options.meaning import FOR_RECORDS
from crawler_project.job.options.model import JobOptions
from crawler_project.job.options.withheld import restore
from crawler_project.job.readers.arguments import REBUILT, SAVED_JOB_FILE, from_arguments
from crawler_project.job.readers.job_file import from_job_file
from crawler_project.job.readers.scrapy_settings import from_settings

_MAX_PROBLEMS = 20
# What pydantic adds to an error's location for a side of a union, or for a mapping's key.
_NOT_A_KEY = re.compile(r"(?:literal|tuple|function-\w+)\[.*|\[\w+\]")


def read_options(arguments: Mapping[str, Any], settings: BaseSettings | None = None) -> JobOptions:
    """Merge and check the options. An argument beats the job file, which beats a setting."""
    given = _gathered(arguments, settings)
    try:
        return JobOptions.model_validate(restore(_merged(given)))
    except ValidationError as error:
        # A value that fits no side of a union has an error for each side. The last says most.
        errors = error.errors()[:_MAX_PROBLEMS]
        problems = dict(_explained(details, given) for details in errors)
        raise UsageError("\n".join(problems.values())) from None


def rules_for_records(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the options that say how a page becomes records, as they were given."""
    merged = _merged(_gathered(arguments, None))
    return {name: merged[name] for name in FOR_RECORDS if name in merged}


def _gathered(arguments: Mapping[str, Any], settings: BaseSettings | None) -> list[GivenOption]:
    given = list(from_settings(settings)) if settings is not None else []
    if config := arguments.get("config"):
        given = _overlaid(given, from_job_file(expanded(config), arguments.get(SAVED_JOB_FILE)))
    given = _overlaid(given, list(from_arguments(arguments)))
    if (rules := arguments.get(REBUILT)) is not None:
        given = [one for one in given if one.key[0] not in FOR_RECORDS]
        given += [GivenOption((name,), rule, "tiercrawl extract") for name, rule in rules.items()]
    return given


def _overlaid(weaker: list[GivenOption], stronger: list[GivenOption]) -> list[GivenOption]:
    """Drop what ``stronger`` says under another spelling. Merging settles the rest."""
    replaced = {_usual_spelling(one.key) for one in stronger if one.value != {}}
    return [one for one in weaker if _usual_spelling(one.key) not in replaced] + stronger


def _usual_spelling(key: Key) -> Key:
    if key[:2] == ("http", "headers"):
        return tuple(map(str.lower, key))
    return ("crawl", "scope") if key == ("crawl", "same_domain") else key


def _merged(given: Sequence[GivenOption]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for key, value, _ in given:
        if key[:2] == ("http", "headers") and isinstance(value, bool):
            value = str(value).lower()
        section = root
        for name in key[:-1]:
            if not isinstance(section.get(name), dict):
                is_field = key[0] in ("extract", "detail") and isinstance(section.get(name), str)
                section[name] = {language_of(section[name]): section[name]} if is_field else {}
            section = section[name]
        if value != {} or not isinstance(section.get(key[-1]), dict):
            section[key[-1]] = dict(value) if isinstance(value, dict) else value
    return root


def _explained(error: ErrorDetails, given: Sequence[GivenOption]) -> tuple[Key, str]:
    """The message never repeats the value, which may be a secret."""
    location = error["loc"]
    key = tuple(part for part in location if isinstance(part, str) and not _NOT_A_KEY.match(part))
    nearest = max(reversed(given), key=lambda one: _nearness(one.key, key))
    # A missing space, as in {Authorization:Bearer abc}, makes the value a part of the key.
    key = tuple(re.sub(r"(?s)([:=\s]).+", r"\1...", part) for part in key) or nearest.key
    source = re.sub(r"(?s)^(argument [^:=\s]*[:=\s]).+", r"\1...", nearest.source)
    if error["type"] == "extra_forbidden":
        return key, f'{source}: unknown key "{".".join(key)}"{_suggestion(key)}'
    problem = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if error["type"] == "path_not_file":
        problem = f"no such file: {error['input']}"
    elif error["type"] in ("model_type", "dict_type"):
        problem = "should be a mapping"
    elif error["type"] == "missing":
        problem = "is missing"
    items = [part for part in location if isinstance(part, int)]
    if items and (items[0] or isinstance(nearest.value, list)):
        problem = f"item {items[0] + 1}: {problem}"
    return key, f"{source}: {'.'.join(key)}: {problem}"


def _nearness(given: Key, wrong: Key) -> tuple[int, int]:
    shared = 0
    while shared < min(len(given), len(wrong)) and given[shared] == wrong[shared]:
        shared += 1
    return shared, -len(given)


def _suggestion(key: Key) -> str:
    siblings = [*keys.names_under(key[:-1]), *([] if key[1:] else [*SHORT_KEYS, "config"])]
    if close := difflib.get_close_matches(key[-1], siblings, n=1):
        return f'; did you mean "{".".join((*key[:-1], close[0]))}"?'
    elsewhere = {other[-1]: ".".join(other) for other in keys.all_keys()}
    if close := difflib.get_close_matches(key[-1], elsewhere, n=1, cutoff=0.8):
        return f'; did you mean "{elsewhere[close[0]]}"?'
    return ""
