"""The record that cleaning steps work on, and the error that drops it."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawler_project.errors import UnreadableError
from crawler_project.extract.fields import is_blank
from crawler_project.extract.problems import FieldProblem

FieldParent = MutableMapping[str, Any]


class DropError(Exception):
    """Raised by a step to drop the record. The message is the cause, by which drops are counted."""


@dataclass(eq=False, slots=True)
class RecordDraft:
    """A record while it is being cleaned. Steps change it in place."""

    fields: dict[str, Any]
    page: dict[str, Any] = field(default_factory=dict)
    """The rest of the record, such as ``title`` and ``text``. A step may name these too."""
    language: str | None = None
    problems: list[FieldProblem] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    """Hashes from ``unique`` steps. The record is dropped if an earlier one has any of them."""

    def locate(self, name: str) -> list[tuple[FieldParent, str]]:
        """Each mapping that holds the field, with its key there.

        A dotted name such as ``offers.price`` is in each of the mappings under ``offers``.
        """
        if name in self.fields:
            return [(self.fields, name)]
        if "." in name:
            return list(_locate(self.fields, name.split(".")))
        return [(self.page, name)] if name in self.page else []

    def values(self, name: str) -> list[Any]:
        return [parent[key] for parent, key in self.locate(name)]

    def change_text(self, names: Sequence[str], change: Callable[[str], str]) -> None:
        """Change every string, however deep, in the named fields or else in all."""
        for name in names or list(self.fields):
            for parent, key in self.locate(name):
                try:
                    parent[key] = with_text_changed(parent[key], change)
                except UnreadableError as error:
                    self.problems.append(FieldProblem(name, "clean", str(error)))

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
    """A copy of ``value`` with ``change`` applied to every string in it, however deep."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: with_text_changed(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_text_changed(item, change) for item in value]
    return value


def _locate(value: Any, path: Sequence[str]) -> Iterator[tuple[FieldParent, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _locate(item, path)
    elif isinstance(value, dict) and path[0] in value:
        if path[1:]:
            yield from _locate(value[path[0]], path[1:])
        else:
            yield value, path[0]
