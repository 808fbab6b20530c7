"""JSON to values."""

import json
from collections.abc import Mapping, Sequence
from enum import Enum, Flag
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Field, Item, Request
from scrapy.http import Response

from crawler_project.store.codec.classes import ClassFinder, can_rebuild, set_attributes
from crawler_project.store.codec.stand_ins import FixedZone, in_order, show, stand_in_class
from crawler_project.store.codec.standard_types import (
    BY_NAME,
    IMMUTABLE,
    MUTABLE,
    TAG,
    base_of,
    new_instance,
)

_MESSAGES: dict[str, Any] = {"Request": Request, "Response": Response}


class ValueDecoder:
    """Reads one encoded value. Raises ``TypeError`` if that needs a class which is not loaded.

    ``keeps_order`` gives sets that iterate as they did, at the price of their exact type. If the
    value is an item and needs a stand-in, that has its ``parents`` and its ``serialized`` fields.
    """

    def __init__(
        self,
        classes: ClassFinder,
        *,
        keeps_order: bool = False,
        parents: Sequence[str] = (),
        serialized: Sequence[str] = (),
    ) -> None:
        self._classes = classes
        self._keeps_order = keeps_order
        self._parents = parents
        self._serialized = serialized
        self._shared: dict[int | None, Any] = {}
        self._root: Any = None

    def read(self, text: str) -> Any:
        node = json.loads(text)
        if TAG not in text:
            return node
        self._root = node
        return self._decode(node)

    def _decode(self, node: Any, number: int | None = None) -> Any:
        if type(node) is list:
            elements = self._shared[number] = []
            elements += map(self._decode, node)
            return elements
        if type(node) is not dict:
            return node
        if TAG not in node:
            entries = self._shared[number] = {}
            entries.update((key, self._decode(inner)) for key, inner in node.items())
            return entries
        if node[TAG] == "again":
            return self._shared[node["number"]]
        if node[TAG] == "shared":
            return self._decode(node["value"], node["number"])
        value = self._shared[number] = self._tagged(node[TAG], node, number)
        return value

    def _tagged(self, tag: str, node: Mapping[str, Any], number: int | None) -> Any:
        if tag == "object":
            return self._object(node, number)
        if tag == "item":
            return _item_of(self._classes.require(node["class"]), self._decode(node["value"]))
        if tag == "zone":
            return FixedZone(*self._decode(node["value"]))
        if base := _MESSAGES.get(tag):
            shown, stored = self._decode(node["shown"]), self._decode(node["value"])
            arguments = {
                name: stored[name] for name in ("url", "method", "status") if name in stored
            }
            message = stand_in_class(node["class"], base, shown)(**arguments)
            show(message, shown)
            return message
        kind = BY_NAME[tag]
        value = self._shared[number] = kind() if kind in MUTABLE else None
        content = self._decode(node["value"])
        if kind in MUTABLE:
            MUTABLE[kind].fill(value, content)
        else:
            value = IMMUTABLE[kind].build(content)
        return in_order(value, content) if self._keeps_order and kind in (set, frozenset) else value

    def _object(self, node: Mapping[str, Any], number: int | None) -> Any:
        base, shown = BY_NAME[node["base"]], node.get("shown")
        find = self._classes.require if shown is None else self._classes.find
        kind = find(node["class"])
        try:
            if kind and issubclass(kind, Enum) and "member" in node:
                return _member_of(kind, self._decode(node["member"]))
            if kind and "attributes" in node and base_of(kind) is base and can_rebuild(kind, base):
                return self._rebuilt(kind, base, node, number)
            raise TypeError(f"{node['class']} cannot be built from what is stored")
        except TypeError:
            if shown is None:
                raise
        return self._stand_in(base, node, number)

    def _rebuilt(self, kind: type, base: type, node: Mapping[str, Any], number: int | None) -> Any:
        instance = self._instance(kind, base, node, number)
        attributes = self._decode(node["attributes"])
        shown = self._decode(node.get("shown", {}))
        set_attributes(instance, attributes)
        if isinstance(instance, Item):
            # Some classes declare a field when it is first set, which a new process has not seen.
            for name in (
                name for name in attributes.get("_values", ()) if name not in instance.fields
            ):
                instance.fields[name] = Field()
        elif "fields" in shown:
            declared = ItemAdapter.get_field_names_from_class(kind)
            if declared not in (None, shown["fields"]):
                raise TypeError(f"{kind.__name__} has other fields now")
        return instance

    def _stand_in(self, base: type, node: Mapping[str, Any], number: int | None) -> Any:
        outline = node["shown"]
        if node is self._root:
            parents = list(filter(None, map(self._classes.find, self._parents)))
            kind = stand_in_class(node["class"], base, outline, parents, self._serialized)
        else:
            kind = stand_in_class(node["class"], base, outline)
        instance = self._instance(kind, base, node, number)
        attributes = self._decode(node.get("attributes", {})) if "fields" in outline else {}
        shown = self._decode(outline)
        set_attributes(instance, attributes | shown.get("values", {}))
        show(instance, shown)
        return instance

    def _instance(self, kind: type, base: type, node: Mapping[str, Any], number: int | None) -> Any:
        value = IMMUTABLE[base].build(self._decode(node["value"])) if base in IMMUTABLE else None
        instance = self._shared[number] = new_instance(kind, base, value)
        if base in MUTABLE:
            MUTABLE[base].fill(instance, self._decode(node["value"]))
        return instance


def _member_of(kind: type[Enum], member: Any) -> Enum:
    """A combination of flags has no name of its own, and is stored as a number."""
    if isinstance(member, int) and issubclass(kind, Flag):
        return kind(member)
    if member not in kind.__members__:
        raise TypeError(f"{kind.__name__} has no member {member}")
    return kind.__members__[member]


def _item_of(kind: type, fields: dict[str, Any]) -> Any:
    """An item in a request of store version 1, which has only the item's fields."""
    if not ItemAdapter.is_item_class(kind) or not can_rebuild(kind, object):
        raise TypeError(f"{kind.__name__} is not a class of items")
    item: Any = object.__new__(kind)
    if issubclass(kind, Item):
        fields = {"_values": fields}
    elif hasattr(kind, "__pydantic_fields__"):
        unset = dict.fromkeys(("__pydantic_extra__", "__pydantic_private__"))
        fields = fields | unset | {"__pydantic_fields_set__": set(fields)}
    set_attributes(item, fields)
    return item
