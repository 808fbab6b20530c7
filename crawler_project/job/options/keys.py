"""Options as they were given, each with the place that gave it."""

import os.path
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

Key = tuple[str, ...]

SHORT_KEYS = {
    "url": "seeds",
    "depth": "crawl.depth",
    "max_pages": "crawl.max_pages",
    "scope": "crawl.scope",
    "follow": "crawl.follow",
    "tier": "router.tier_preference",
    "require": "router.validity.require_selectors",
    "rate": "politeness.rate_per_domain",
    "concurrency": "politeness.concurrent_per_domain",
}
_PATH_KEYS = {"urls", "template", "http.ca_file", "session.cookies", "proxy.list"}
_PROGRAM_KEYS = {"browsers.chromium_path", "browsers.lightpanda_path"}


class GivenOption(NamedTuple):
    key: Key
    value: Any
    place: str
    """What an error should point at, such as ``job.yaml:12``."""


def long_key(key: Key) -> Key:
    return (*SHORT_KEYS.get(key[0], key[0]).split("."), *key[1:])


def leaves(key: Key, value: Any) -> Iterator[tuple[Key, Any]]:
    """Take mappings apart, so that a later source replaces single keys and not whole sections."""
    if isinstance(value, Mapping) and value:
        for name, inner in value.items():
            yield from leaves((*key, str(name)), inner)
    else:
        yield key, value


def anchored(key: Key, value: Any, folder: Path) -> Any:
    """Make an option's paths absolute, so that they mean the same from any folder."""
    dotted = ".".join(key)
    if key[0] == "output":
        if isinstance(value, list):
            return [anchored(key, output, folder) for output in value]
        if isinstance(value, dict):
            return {name: anchored((*key, name), inner, folder) for name, inner in value.items()}
        is_path = dotted in ("output", "output.path", "output.template")
        is_path &= "://" not in str(value) and not str(value).startswith("-:")
    else:
        is_path = dotted in _PATH_KEYS or (dotted in _PROGRAM_KEYS and "/" in str(value))
    if is_path and isinstance(value, str | Path) and str(value) not in ("", "-"):
        return str(folder.absolute() / expanded(value))
    return value


def expanded(path: str | Path) -> Path:
    """``Path.expanduser`` would raise for a file whose name starts with ``~``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
