"""Options from spider arguments. Flags are turned into these too."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from crawler_project.errors import UsageError
from crawler_project.extract.css import is_css
from crawler_project.job.options.keys import GivenOption, Key, anchored, leaves, long_key
from crawler_project.job.readers.job_file import JobFileLoader, problem_of

_SELECTOR_KEYS = re.compile(
    r"extract\..*|paginate.*|crawl\.follow|session\.check|.*\.(require_selectors|load_more)"
)
_TEXT_KEYS = re.compile(r"http\.headers\..*|extract\..*\.regex|each|name|url_column|urls")
_IPV6_HOST = re.compile(r"\[[\da-f]*:[\da-f]*:[\da-f:.]*\]", re.IGNORECASE)


def from_arguments(arguments: Mapping[str, Any]) -> Iterator[GivenOption]:
    for name, value in arguments.items():
        # scrapyd passes arguments of its own, such as _job.
        if not name.startswith("_") and name != "config":
            yield from from_value(name, value, f"argument {name}")


def from_value(name: str, value: Any, place: str) -> Iterator[GivenOption]:
    if value is None:
        return
    key = long_key(tuple(name.split(".")))
    if isinstance(value, str) and _is_yaml(key, value.strip()):
        value = _parsed(place, value)
    for leaf, inner in leaves(key, value):
        yield GivenOption(leaf, anchored(leaf, inner, Path.cwd()), place)


def _is_yaml(key: Key, text: str) -> bool:
    dotted = ".".join(key)
    if not text.startswith(("[", "{")) or _TEXT_KEYS.fullmatch(dotted):
        return False
    if key == ("seeds",) and _IPV6_HOST.match(text):
        return False
    # [data-code] is both a selector and a YAML list.
    return not (_SELECTOR_KEYS.fullmatch(dotted) and is_css(text))


def _parsed(place: str, text: str) -> Any:
    try:
        return yaml.load(text, JobFileLoader)
    except (yaml.YAMLError, RecursionError) as error:
        problem = problem_of(error) if isinstance(error, yaml.MarkedYAMLError) else "unreadable"
        raise UsageError(f"{place}: not a YAML list or mapping: {problem}") from None
