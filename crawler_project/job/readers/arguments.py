"""Options from spider arguments. Flags are turned into these too."""

import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from crawler_project.errors import UsageError
from crawler_project.extract.css import is_css
from crawler_project.job.options.keys import GivenOption, Key, anchored, declared, leaves, long_key
from crawler_project.job.options.traits import ReadAs
from crawler_project.job.readers.job_file import JobFileLoader, problem_of

SAVED_JOB_FILE = "_saved_job_file"
"""The argument that stands in for a job file which is gone."""

REBUILT = "_rebuilt"
"""The argument with the rules that the records were last made again by, which beat all others."""

_IPV6_HOST = re.compile(r"\[[\da-f]*:[\da-f]*:[\da-f:.]*\]", re.IGNORECASE)


def from_arguments(arguments: Mapping[str, Any]) -> Iterator[GivenOption]:
    for name, value in arguments.items():
        # scrapyd passes arguments of its own, such as _job.
        if not name.startswith("_") and name != "config":
            yield from from_value(name, value, f"argument {name}")


def from_value(name: str, value: Any, source: str) -> Iterator[GivenOption]:
    """The options in one dotted name and its value, which may be a list or a mapping in YAML."""
    if value is None:
        return
    if isinstance(value, str):
        value = _as_typed(value)
    key = long_key(_as_typed(name))
    for leaf, inner in leaves(key, as_data(key, value, source)):
        yield GivenOption(leaf, anchored(leaf, inner, Path.cwd()), source)


def _as_typed(text: str) -> str:
    """In an ASCII locale, Python gives the other bytes of an argument as lone surrogates."""
    if sys.getfilesystemencoding() != "ascii":
        return text
    return text.encode(errors="surrogateescape").decode(errors="surrogateescape")


def as_data(key: Key, value: Any, source: str) -> Any:
    """The value, or the list or mapping that its text stands for."""
    return (
        _parsed(source, value) if isinstance(value, str) and _is_yaml(key, value.strip()) else value
    )


def _is_yaml(key: Key, text: str) -> bool:
    if not text.startswith(("[", "{")) or ReadAs.TEXT in declared(key):
        return False
    if ReadAs.URLS in declared(key) and _IPV6_HOST.match(text):
        return False
    # [data-code] is both a selector and a YAML list.
    takes_css = any(ReadAs.SELECTOR in declared(key[: end + 1]) for end in range(len(key)))
    return not (takes_css and is_css(text))


def _parsed(source: str, text: str) -> Any:
    try:
        return yaml.load(text, JobFileLoader)
    except (yaml.YAMLError, RecursionError) as error:
        problem = problem_of(error) if isinstance(error, yaml.MarkedYAMLError) else "unreadable"
        raise UsageError(f"{source}: not a YAML list or mapping: {problem}") from None
