"""JSONPaths to the values in a JSON body, in JSON-LD, and in JSON that a page embeds."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from crawler_project.errors import UnreadableError
from crawler_project.extract.document import json_ld_items
from crawler_project.extract.fields import FieldRule
from crawler_project.extract.matches import QueryMatch, ValueMatch, WholePageMatch
from crawler_project.extract.queries import parse_json
from crawler_project.infer.pages.names import Hint, words_of
from crawler_project.infer.pages.value_shapes import tidy

_MAX_DEPTH = 10
_MAX_LEAVES = 20_000
_LABELS = ("name", "label", "key", "propertyID")
_ABOUT_THE_SITE = frozenset({"WebSite", "WebPage", "BreadcrumbList", "Organization", "ItemList"})
_RANKS = {"ProductGroup": -2, "Product": -1} | dict.fromkeys(_ABOUT_THE_SITE, 2)
_RANKS |= dict.fromkeys(("", "ImageObject", "VideoObject", "FAQPage", "ItemPage", "Person"), 1)
"""The lower, the likelier that an item of the type is what its page is about. Others have 0."""


class JsonLdItem(NamedTuple):
    """An item of JSON-LD, with its schema.org type and the JSONPath that finds it by that."""

    kind: str
    path: str
    item: dict[str, Any]

    @property
    def is_product(self) -> bool:
        return self.kind in ("Product", "ProductGroup")


class JsonLeaf(NamedTuple):
    """A scalar in JSON, with the rule and the keys that lead to it."""

    rule: FieldRule
    keys: tuple[str, ...]
    value: Any
    cost: float
    is_listed: bool = False
    """Whether the path takes one item of an array by its position."""


def leaves_of(scope: QueryMatch) -> Iterator[JsonLeaf]:
    """Every scalar that a rule can reach within ``scope``."""
    if isinstance(scope, ValueMatch):
        yield from _leaves(scope.value, "$", None, 1.0)
    elif isinstance(scope, WholePageMatch):
        document = scope.document
        if document.json:
            yield from _leaves(document.json[0], "$", None, 1.0)
        elif document.page.is_html:
            yield from _embedded(scope)
            for kind, path, item in described_things(scope):
                yield from _leaves(item, path, None, 2.2 + (kind in _ABOUT_THE_SITE))


def described_things(scope: QueryMatch) -> list[JsonLdItem]:
    """The page's JSON-LD items, the likeliest to be its own subject first."""
    items = [item for block in scope.document.json_ld for item in json_ld_items(block)]
    things = [_described(item) for item in items if isinstance(item, dict)]
    return sorted(things, key=lambda thing: _RANKS.get(thing.kind, 0))


def subject_of(scope: QueryMatch) -> JsonLdItem | None:
    """The one thing that the page says it is about. A shop may describe it several times."""
    things = [one for one in described_things(scope) if one.kind not in _ABOUT_THE_SITE]
    if not things or not things[0].kind or things[0].kind.endswith("Page"):
        return None
    alike = [one.item for one in things if one.kind == things[0].kind]
    names = {str(item.get("name")) for item in alike}
    is_one = len(alike) == 1 or (things[0].is_product and len(names - {"None"}) == 1)
    return things[0] if is_one else None


def _described(item: dict[str, Any]) -> JsonLdItem:
    given = item.get("@type")
    kind, index = (given[0], "[0]") if isinstance(given, list) and given else (given, "")
    if not isinstance(kind, str):
        return JsonLdItem("", "$", item)
    return JsonLdItem(kind.rpartition("/")[2], f"$[?@['@type']{index}=={_string(kind)}]", item)


def json_rules(
    value: str, scope: QueryMatch, hint: Hint = frozenset()
) -> list[tuple[FieldRule, float]]:
    """The best JSONPath rules that give ``value``, each with its cost."""
    found = [
        (leaf.rule, leaf.cost - _agreement(leaf, hint))
        for leaf in islice(leaves_of(scope), _MAX_LEAVES)
        if value == (tidy(leaf.value) if isinstance(leaf.value, str) else json.dumps(leaf.value))
    ]
    return sorted(found, key=lambda pair: pair[1])[:6]


def _agreement(leaf: JsonLeaf, hint: Hint) -> float:
    """How well the keys match the field's name: ``brand.name`` is a brand, and not a name."""
    own = (
        leaf.keys[-2:-1] if leaf.keys[1:] and leaf.keys[-1] in ("name", "value") else leaf.keys[-1:]
    )
    if hint.intersection(words_of(" ".join(own))):
        return 1.0
    if hint.intersection(words_of(" ".join(leaf.keys))):
        return 0.5
    # An app's state has thousands of values, so one under another key may be equal by chance.
    return -2.0 if leaf.rule.selector else 0.0


def arrays_of(data: Any, path: str = "$", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Each array of objects that keys alone lead to, with the path to its items."""
    if isinstance(data, list) and data and all(isinstance(item, dict) for item in data):
        yield f"{path}[*]", data
    elif isinstance(data, dict) and depth < _MAX_DEPTH:
        for key, value in data.items():
            yield from arrays_of(value, path + _member(key), depth + 1)


def _embedded(scope: QueryMatch) -> Iterator[JsonLeaf]:
    for node in scope.document.page.tree.css('script[type="application/json"]')[:10]:
        name = node.attrs.sget("id")
        plain = re.fullmatch(r"[A-Za-z_][\w-]*", name)
        selector = f"script#{name}" if plain else 'script[type="application/json"]'
        with suppress(UnreadableError):
            yield from _leaves(parse_json(node.text()), "$", selector, 3.5)


def _leaves(data: Any, root: str, selector: str | None, cost: float) -> Iterator[JsonLeaf]:
    stack: list[tuple[Any, str, tuple[str, ...], float, bool]] = [(data, root, (), cost, False)]
    while stack:
        value, path, keys, cost, is_listed = stack.pop()
        if isinstance(value, dict) and len(keys) < _MAX_DEPTH:
            for key, item in reversed(value.items()):
                stack.append((item, path + _member(key), (*keys, key), cost + 0.05, is_listed))
        elif isinstance(value, list):
            for index, item in reversed(list(enumerate(value[:100]))):
                if label := _label_in(item):
                    inner = f"{path}[?@.{label}=={_string(item[label])}].value"
                    stack.append((item["value"], inner, (*keys, item[label]), cost, is_listed))
                else:
                    more = 0.5 if len(value) == 1 else 2.0 + bool(index)
                    listed = is_listed or len(value) > 1
                    stack.append((item, f"{path}[{index}]", keys, cost + more, listed))
        elif value is not None and not isinstance(value, dict):
            rule = FieldRule(selector=selector, jsonpath=path)
            yield JsonLeaf(rule, keys, value, cost, is_listed)


def _label_in(item: Any) -> str | None:
    """The key that names a pair such as ``{"name": "Colour", "value": "red"}``."""
    if not isinstance(item, dict) or "value" not in item:
        return None
    return next((key for key in _LABELS if isinstance(item.get(key), str)), None)


def _member(key: str) -> str:
    return f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else f"[{_string(key)}]"


def _string(text: str) -> str:
    return f"'{text}'" if re.fullmatch(r"[\w @:./-]*", text) else json.dumps(text)
