"""Options from spider arguments. Flags are turned into these too."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from crawler_project.errors import UsageError
from crawler_project.extract.css import is_css
from crawler_project.job.jobfile import JobLoader
from crawler_project.job.sources import Given, Key, anchored, leaves, long_key

_SELECTOR_KEYS = re.compile(
    r"extract\..*|paginate.*|crawl\.follow|session\.check|.*\.(require_selectors|load_more)"
)
_TEXT_KEYS = re.compile(r"http\.headers\..*|name|url_column")


def from_arguments(arguments: Mapping[str, Any]) -> Iterator[Given]:
    for name, value in arguments.items():
        # scrapyd passes arguments of its own, such as _job.
        if name.startswith("_") or name == "config" or value is None:
            continue
        key = long_key(tuple(name.split(".")))
        if isinstance(value, str) and _is_yaml(key, value.strip()):
            value = _parsed(name, value)
        for leaf, inner in leaves(key, value):
            yield Given(leaf, anchored(leaf, inner, Path.cwd()), f"argument {name}")


def _is_yaml(key: Key, text: str) -> bool:
    dotted = ".".join(key)
    if not text.startswith(("[", "{")) or _TEXT_KEYS.fullmatch(dotted):
        return False
    # [data-code] is both a selector and a YAML list.
    return not (_SELECTOR_KEYS.fullmatch(dotted) and is_css(text))


def _parsed(name: str, text: str) -> Any:
    try:
        return yaml.load(text, JobLoader)
    except (yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", "unreadable")
        raise UsageError(f"argument {name}: not a YAML list or mapping: {problem}") from None
