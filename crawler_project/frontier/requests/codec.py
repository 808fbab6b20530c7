"""Python values as JSON that reads back the same. Reading imports nothing and runs no pickle."""

import base64
import dataclasses
import sys
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Any

from itemadapter import ItemAdapter

from crawler_project.meta import MetaKey

_TAG = "$type"
_PLAIN = (str, int, float, bool, type(None))
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "bytes": base64.b64decode,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "Decimal": Decimal,
}


def encode(value: Any) -> Any:
    """Raises ``TypeError`` for a value that would not read back."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if isinstance(value, str) and not isinstance(value, Enum):
        return str(value)  # lxml's strings are of a class of their own.
    if kind is list:
        return [encode(inner) for inner in value]
    if kind is dict:
        if _TAG not in value and all(type(key) in (str, MetaKey) for key in value):
            return {key: encode(inner) for key, inner in value.items()}
        return {_TAG: "dict", "value": [encode(list(pair)) for pair in value.items()]}
    if kind in (tuple, set, frozenset):
        return {_TAG: kind.__name__, "value": encode(list(value))}
    if kind is bytes:
        return {_TAG: "bytes", "value": base64.b64encode(value).decode()}
    if kind in (datetime, date, time, Decimal):
        return {_TAG: kind.__name__, "value": str(value)}
    if ItemAdapter.is_item(value) and not isinstance(value, dict) and _can_be_built(kind):
        return {_TAG: "item", "class": name_of(kind), "value": encode(dict(ItemAdapter(value)))}
    raise TypeError(f"a {kind.__name__} is not data")


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if _TAG not in value:
        return {key: decode(inner) for key, inner in value.items()}
    tag, inner = value[_TAG], decode(value["value"])
    if tag == "item":
        kind = loaded_class(value["class"])
        if not ItemAdapter.is_item_class(kind):
            raise TypeError(f"{value['class']} is not a class of items")
        return kind(**inner)
    return (dict if tag == "dict" else _COLLECTIONS.get(tag) or _FROM_TEXT[tag])(inner)


def name_of(kind: type) -> str:
    name = f"{kind.__module__}:{kind.__qualname__}"
    if loaded_class(name) is not kind:
        raise TypeError(f"{name} cannot be found by its name")
    return name


def loaded_class(name: str) -> type:
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, part, None)
    if not isinstance(found, type):
        raise TypeError(f"the spider has not imported a class {name}")
    return found


def _can_be_built(kind: type) -> bool:
    return not dataclasses.is_dataclass(kind) or all(f.init for f in dataclasses.fields(kind))
