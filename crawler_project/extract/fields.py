"""The fields that a job describes under ``extract``."""

from collections.abc import Mapping
from typing import Any, Protocol

from crawler_project.extract.css import select
from crawler_project.web.page import Page


class FieldRule(Protocol):
    @property
    def selector(self) -> str: ...
    @property
    def attr(self) -> str | None: ...
    @property
    def multiple(self) -> bool: ...


def extract_fields(page: Page, rules: Mapping[str, FieldRule]) -> dict[str, Any]:
    """A field that matches nothing is ``None``, or an empty list if it is ``multiple``."""
    fields: dict[str, Any] = {}
    for name, rule in rules.items():
        values = select(page, rule.selector, rule.attr) if page.is_html else []
        fields[name] = values if rule.multiple else next(iter(values), None)
    return fields
