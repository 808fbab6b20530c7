"""A record on its way through the steps."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawler_project.extract.fields import is_blank
from crawler_project.extract.problems import FieldProblem, UnreadableError

Holder = MutableMapping[str, Any]


class DropError(Exception):
    """Raised by a step to drop the record. The message is the cause, by which drops are counted."""


@dataclass(eq=False, slots=True)
class RecordDraft:
    fields: dict[str, Any]
    page: dict[str, Any] = field(default_factory=dict)
    """The rest of the record, such as ``title`` and ``text``. A step may name these too."""
    language: str | None = None
    problems: list[FieldProblem] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    """What no earlier record may have."""

    def places(self, name: str) -> list[tuple[Holder, str]]:
        """Where a field is. ``offers.price`` is in each of the mappings under ``offers``."""
        if name in self.fields:
            return [(self.fields, name)]
        if "." in name:
            return list(_places(self.fields, name.split(".")))
        return [(self.page, name)] if name in self.page else []

    def values(self, name: str) -> list[Any]:
        return [holder[key] for holder, key in self.places(name)]

    def change_text(self, names: Sequence[str], change: Callable[[str], str]) -> None:
        """Change every string, however deep, in the named fields or else in all."""
        for name in names or list(self.fields):
            for holder, key in self.places(name):
                holder[key] = with_text_changed(holder[key], change)

    def read(self, name: str, step: str, value: Any, reader: Callable[[Any], Any]) -> Any:
        """Read ``value``, or each of its items. What cannot be read stays, and is reported."""
        if isinstance(value, list | tuple):
            return [self.read(name, step, item, reader) for item in value]
        if is_blank(value):
            return None
        try:
            return reader(value)
        except UnreadableError as error:
            self.problems.append(FieldProblem(name, step, str(error), value))
            return value


def with_text_changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: with_text_changed(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_text_changed(item, change) for item in value]
    return value


def _places(value: Any, path: Sequence[str]) -> Iterator[tuple[Holder, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _places(item, path)
    elif isinstance(value, dict) and path[0] in value:
        if path[1:]:
            yield from _places(value[path[0]], path[1:])
        else:
            yield value, path[0]
