"""The items of store version 1 are plain data, which for ``item_classes`` carries class names."""

from typing import Any

CLASSES = "_item_classes"
"""The key in a stored item."""


def class_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def without_classes(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name != CLASSES}
