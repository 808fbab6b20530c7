"""Stored items are plain data, so for feeds with ``item_classes`` they carry class names."""

from collections.abc import Set
from typing import Any

from scrapy.settings import BaseSettings

CLASSES = "_item_classes"
"""The key in a stored item."""


def needs_classes(settings: BaseSettings) -> bool:
    return any(feed.get("item_classes") for feed in settings.getdict("FEEDS").values())


def class_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def classes_of(item: object) -> dict[str, list[str]]:
    return {CLASSES: [class_name(kind) for kind in type(item).__mro__[:-1]]}


def is_of(names: Set[str], item: dict[str, Any]) -> bool:
    return not names.isdisjoint(item.get(CLASSES, [class_name(dict)]))


def without_classes(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name != CLASSES}
