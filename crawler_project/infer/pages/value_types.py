"""The type of a field, from its values."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from crawler_project.clean.dates import read_date
from crawler_project.clean.numbers import CONVERSIONS
from crawler_project.clean.prices import read_price
from crawler_project.errors import UnreadableError
from crawler_project.extract.fields import is_blank
from crawler_project.infer.pages.value_shapes import ValueShape, shape_of, tidy

_CODES = frozenset({"id", "sku", "isbn", "gtin", "ean", "upc", "mpn", "code", "zip", "postal"})
_CODES |= {"phone", "telephone", "version", "ref", "reference", "postcode"}
_COUNT = re.compile(r"\(?[\d,.]+\)?(?: [^\W\d]{4,})?")


def read_as(kind: str, value: Any, language: str | None) -> Any:
    """The value as cleaning would give it. Raises ``UnreadableError``."""
    if kind == "price":
        return read_price(value, language=language).amount
    if kind == "date":
        return read_date(value, language=language)
    return CONVERSIONS[kind](value, language)


def cleaning_for(columns: Mapping[str, Sequence[Any]], language: str | None) -> list[Any]:
    """Steps for ``clean``. A field gets a type only if every sample can be read as one."""
    kinds = {name: _kind_of(name, values, language) for name, values in columns.items()}
    named = {step: [name for name in kinds if kinds[name] == step] for step in ("price", "date")}
    steps: list[Any] = [{step: names} for step, names in named.items() if names]
    numbers = {name: kind for name, kind in kinds.items() if kind in ("int", "float")}
    return [*steps, {"types": numbers}] if numbers else steps


def _kind_of(name: str, values: Sequence[Any], language: str | None) -> str | None:
    given = [value for value in values if not is_blank(value)]
    if not given or not all(isinstance(value, str) for value in given):
        return None
    texts, words = [tidy(value) for value in given], set(name.split("_"))
    shapes = set(map(shape_of, texts))
    if shapes == {ValueShape.PRICE} or (shapes == {ValueShape.NUMBER} and "price" in words):
        options = ["price"]
    elif shapes == {ValueShape.DATE}:
        options = ["date"]
    elif all(map(_COUNT.fullmatch, texts)) and not words & _CODES:
        is_code = any(re.match(r"0\d|\d{10}", text) for text in texts)
        has_fraction = any(re.search(r"[.,]\d\d?(?!\d)", text) for text in texts)
        options = [] if is_code else ["float"] if has_fraction else ["int", "float"]
    else:
        return None
    for kind in options:
        with suppress(UnreadableError):
            for text in texts:
                read_as(kind, text, language)
            return kind
    return None
