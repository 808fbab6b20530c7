"""Keywords as the plain data that a job saves, so that it resumes from any process."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from crawler_project.errors import UsageError


def plain(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords as JSON values. A function becomes its dotted path."""
    return {str(name): _plain(str(name), value) for name, value in keywords.items()}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {_plain(name, key): _plain(f"{name}.{key}", inner) for key, inner in value.items()}
    if callable(value):
        return _dotted_path(name, value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_plain(name, inner) for inner in value]
    raise UsageError(f"argument {name}: a job cannot take a value of type {type(value).__name__}")


def _dotted_path(name: str, function: object) -> str:
    module, own_name = getattr(function, "__module__", None), getattr(function, "__qualname__", "")
    if module in (None, "__main__") or not own_name.isidentifier():
        raise UsageError(
            f"argument {name}: the crawl runs in a process of its own, so define this function "
            "at the top level of a module that can be imported"
        )
    return f"{module}.{own_name}"
