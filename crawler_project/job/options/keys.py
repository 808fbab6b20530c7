"""The keys of options, and what the model declares about each."""

import os.path
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from crawler_project.errors import UsageError
from crawler_project.job.options.extraction import FieldOptions
from crawler_project.job.options.model import JobOptions
from crawler_project.job.options.traits import ReadAs, ShortName

Key = tuple[str, ...]


class GivenOption(NamedTuple):
    """A value as one source gave it, before the sources are merged and checked."""

    key: Key
    value: Any
    source: str
    """What an error should point at, such as ``job.yaml:12``."""


@lru_cache(maxsize=1024)
def declared(key: Key) -> tuple[Any, ...]:
    """The types and marks in the annotation of the option at ``key``. An unknown key has none."""
    if not key:
        return (JobOptions,)
    kinds = []
    for parent in declared(key[:-1]):
        if get_origin(parent) is dict:
            kinds.append(get_args(parent)[1])
        elif field := fields_of(parent).get(key[-1]):
            kinds += [field.annotation, *field.metadata]
    for kind in kinds:  # The list grows, so that nested annotations are taken apart too.
        kinds += () if get_origin(kind) is dict else get_args(kind)
    return tuple(kinds)


def fields_of(kind: Any) -> dict[str, Any]:
    """A section's fields by their keys. A key that pydantic reserves is a field's alias."""
    return {field.alias or name: field for name, field in getattr(kind, "model_fields", {}).items()}


def names_under(key: Key) -> list[str]:
    """The names of the options in the section at ``key``."""
    return list(dict.fromkeys(name for kind in declared(key) for name in fields_of(kind)))


def all_keys(section: Key = ()) -> Iterator[Key]:
    """The keys in ``section`` at any depth, short of those that have a user's own name in them."""
    for name in names_under(section):
        yield (*section, name)
        if FieldOptions not in declared((*section, name)):  # Its keys nest without end.
            yield from all_keys((*section, name))


SHORT_KEYS = {m.name: key for key in all_keys() for m in declared(key) if isinstance(m, ShortName)}


def long_key(name: str) -> Key:
    """The key for a dotted name, which may start with a short name."""
    first, *rest = name.split(".")
    return (*SHORT_KEYS.get(first, (first,)), *rest)


def leaves(key: Key, value: Any) -> Iterator[tuple[Key, Any]]:
    """Take mappings apart, so that a later source replaces single keys and not whole sections."""
    if isinstance(value, Mapping) and value:
        for name, inner in value.items():
            yield from leaves((*key, str(name)), inner)
    else:
        yield key, value


def anchored(key: Key, value: Any, folder: Path) -> Any:
    """Make an option's paths absolute, so that they mean the same from any folder."""
    if isinstance(value, list):
        return [anchored(key, item, folder) for item in value]
    if isinstance(value, dict):
        return {name: anchored((*key, name), inner, folder) for name, inner in value.items()}
    marks, text = declared(key), str(value) if isinstance(value, str | Path) else ""
    if ReadAs.OUTPUT in marks:
        is_path = "://" not in text and not text.startswith("-:")
    else:
        is_path = "/" in text if ReadAs.PROGRAM in marks else Path in marks
    return str(folder.absolute() / expanded(text)) if is_path and text not in ("", "-") else value


def expanded(path: str | Path) -> Path:
    """``Path.expanduser`` would raise for a file whose name starts with ``~``."""
    try:
        os.fsencode(path)
    except UnicodeEncodeError as error:
        advice = "set PYTHONUTF8=1, or use a UTF-8 locale"
        raise UsageError(f"{path}: this is no file name in {error.encoding}; {advice}") from None
    return Path(os.path.expanduser(path))  # noqa: PTH111
