"""Another project's items in the store: as plain JSON for any reader, and whole for its feeds."""

import json
import logging
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from io import BytesIO
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import MarshalItemExporter, PickleItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from crawler_project.exporters.dataset.item_classes import CLASSES, without_classes
from crawler_project.exporters.dataset.records import Item, load_item
from crawler_project.store.codec.classes import ClassFinder, reference_to
from crawler_project.store.codec.decoder import ValueDecoder
from crawler_project.store.codec.encoder import Fidelity, encode, text_of
from crawler_project.store.values import ItemRecord

logger = logging.getLogger(__name__)

BINARY_EXPORTERS = (PickleItemExporter, MarshalItemExporter)
"""What these write depends on which objects are shared or interned, so it is stored as it is."""

Options = Mapping[str, Any]

_MAX_DEPTH = 100
_ENCODER = ScrapyJSONEncoder(ensure_ascii=False)


def record_text(fields: Item) -> str:
    """JSON that can be encoded as UTF-8."""
    text = _ENCODER.encode(fields)
    try:
        text.encode()
    except UnicodeEncodeError:  # Half a surrogate pair, which JSON can hold only as an escape.
        return json.dumps(json.loads(text))
    return text


def exporter_arguments(options: Options) -> dict[str, Any]:
    """Those that Scrapy gives to a feed's exporter, besides the file."""
    named = {"fields_to_export": options["fields"]}
    named |= {name: options[name] for name in ("encoding", "indent")}
    return named | dict(options["item_export_kwargs"])


def binary_key(exporter: type, options: Options) -> str:
    return f"{exporter.__name__} {options['fields']} {options['item_export_kwargs']}"


def record_of(item: Any, binary_feeds: Iterable[tuple[type, Options]] = ()) -> ItemRecord:
    """The item as it is now. Its fields' serialisers run here, and not when it is exported."""
    whole: dict[str, Any] = {"item": encode(item, Fidelity.EXPORT)}
    for exporter, options in binary_feeds:
        with suppress(Exception):  # It fails again, and is reported, when the feed is written.
            exporter(file := BytesIO(), **exporter_arguments(options)).export_item(item)
            whole[binary_key(exporter, options)] = b64encode(file.getvalue()).decode()
    fields, serialized = _fields_of(item)
    if serialized:
        whole["serialized"] = encode(serialized, Fidelity.EXPORT)
    if type(item) is not dict:
        kinds = [type(item), *filter(ItemAdapter.is_item_class, type(item).__mro__[1:])]
        whole["classes"] = list(map(reference_to, kinds))
    try:
        text = record_text(fields | serialized)
    except (TypeError, ValueError, RecursionError):
        text = record_text(_as_json(fields | serialized))
    is_plain = len(whole) == 1 and "$type" not in whole["item"] and type(item) is dict
    return ItemRecord(text, "" if is_plain else json.dumps(whole))


def _fields_of(item: Any) -> tuple[Item, Item]:
    """The item's fields, and what the serialisers make of those that have one."""
    if type(item) is dict or not ItemAdapter.is_item(item):
        return item if type(item) is dict else {"item": item}, {}
    adapter, fields, serialized = ItemAdapter(item), {}, {}
    for name in adapter:
        with suppress(Exception):  # It fails again, and is reported, when a feed is written.
            fields[name] = adapter[name]
            if serializer := adapter.get_field_meta(name).get("serializer"):
                serialized[name] = serializer(fields[name])
    return fields, serialized


def _as_json(value: Any, outer: tuple[int, ...] = ()) -> Any:
    """For a value that Scrapy's JSON refuses: bytes as text or Base64, and the rest as ``str``."""
    if isinstance(value, int) and value.bit_length() > 10_000:
        return hex(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in outer or len(outer) > _MAX_DEPTH:
        return "..."
    outer = (*outer, id(value))
    if isinstance(value, Enum):
        return _as_json(value.value, outer)
    if isinstance(value, bytes | bytearray):
        with suppress(UnicodeDecodeError):
            return value.decode()
        return b64encode(value).decode()
    if isinstance(value, Mapping) or ItemAdapter.is_item(value):
        pairs = (value if isinstance(value, Mapping) else _fields_of(value)[0]).items()
        return {text_of(_as_json(key)): _as_json(inner, outer) for key, inner in pairs}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(inner, outer) for inner in value]
    with suppress(TypeError):
        return _ENCODER.default(value)
    return text_of(value)


@dataclass
class StoredItem:
    """An item as the spider gave it, or as a dict if a release stored no more than that."""

    record: ItemRecord
    item: Any
    serialized: Mapping[str, Any] = field(default_factory=dict)
    whole: Mapping[str, Any] = field(default_factory=dict)
    class_names: Sequence[str] = ("builtins.dict",)
    """Those of the class that it had, and of that class's bases."""
    is_stand_in: bool = False

    @classmethod
    def read(cls, record: ItemRecord, classes: ClassFinder, *, keeps_order: bool) -> "StoredItem":
        if record.item is None:
            names = (fields := load_item(record)).get(CLASSES, cls.class_names)
            return cls(record, without_classes(fields), class_names=names)
        if not record.item:
            return cls(record, json.loads(record))
        whole = json.loads(record.item)
        kinds = whole.get("classes", ["builtins:dict"])
        names = [kind.partition("#")[0].replace(":", ".") for kind in kinds]
        decoder = partial(ValueDecoder, classes, keeps_order=keeps_order)
        try:
            serialized = decoder().read(whole.get("serialized", "{}"))
            item = decoder(parents=kinds[1:], serialized=list(serialized)).read(whole["item"])
        except Exception as error:
            logger.warning("An item cannot be built again, and is exported as a dict: %r", error)
            return cls(record, load_item(record), {}, whole, names, is_stand_in=True)
        is_stand_in = ItemAdapter.is_item(item) and type(item) is not classes.find(kinds[0])
        return cls(record, item, serialized, whole, names, is_stand_in)

    @property
    def plain(self) -> Item:
        return without_classes(load_item(self.record))

    def binary(self, key: str) -> bytes | None:
        return b64decode(self.whole[key]) if key in self.whole else None


class StoredItemExporter:
    """Gives stored items to one of Scrapy's exporters, or to the project's own."""

    def __init__(self, exporter: Any, options: Options) -> None:
        self._exporter = exporter
        self._binary_key = binary_key(type(exporter), options)
        self._serialized: dict[tuple[int, int], Any] = {}
        """By the ids of a serialiser and of its argument."""
        if serialize_field := getattr(exporter, "serialize_field", None):
            self._serialize_field = serialize_field
            exporter.serialize_field = self._serialize_once

    def export(self, stored: StoredItem) -> None:
        """Raises whatever the exporter does."""
        if type(self._exporter) in BINARY_EXPORTERS and (data := stored.binary(self._binary_key)):
            self._exporter.file.write(data)
            return
        self._serialized.clear()
        for name, result in stored.serialized.items():
            adapter = ItemAdapter(stored.item)
            serializer = adapter.get_field_meta(name).get("serializer")
            self._serialized[id(serializer), id(adapter[name])] = result
        self._exporter.export_item(stored.item)

    def _serialize_once(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        serializer: Callable[[Any], Any] | None = field.get("serializer")
        if serializer and (key := (id(serializer), id(value))) in self._serialized:
            result = self._serialized[key]
            field = {**field, "serializer": lambda it: result if it is value else serializer(it)}
        return self._serialize_field(field, name, value)
