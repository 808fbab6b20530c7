"""The cleaning steps.

Each changes a draft or raises ``DropError``. Where ``fields`` is optional, none means all.
"""

import copy
import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from crawler_project.clean.dates import read_date
from crawler_project.clean.draft import DropError, RecordDraft, with_text_changed
from crawler_project.clean.numbers import CONVERSIONS
from crawler_project.clean.prices import ParsedPrice, read_price
from crawler_project.clean.redaction import redact_text
from crawler_project.extract.fields import is_blank
from crawler_project.web.nesting import check_nesting, parse_html
from crawler_project.web.text import node_text

CONTENT = ("title", "text", "markdown", "article", "html", "structured")

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\xad"))
# Chinese and Japanese have no spaces, so by convention each character counts as a word.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


def trim(draft: RecordDraft, fields: Sequence[str] = ()) -> None:
    draft.change_text(fields, lambda text: " ".join(text.translate(_INVISIBLE).split()))


def strip_html(draft: RecordDraft, fields: Sequence[str] = ()) -> None:
    draft.change_text(fields, _without_markup)


def _without_markup(text: str) -> str:
    if "<" not in text and "&" not in text:
        return text
    # An ampersand that starts no entity must stay: `?a=1&copy=2` has no © in it.
    markup = b"<body>" + re.sub(r"&(?!#?\w+;)", "&amp;", text).encode(errors="replace")
    check_nesting(markup)
    body = parse_html(markup).body
    return node_text(body) if body else ""


def redact(draft: RecordDraft, fields: Sequence[str], kinds: Collection[str]) -> None:
    """With no ``fields``, the page's title and content are redacted too."""
    change = partial(redact_text, kinds=kinds)
    draft.change_text(fields, change)
    for name in () if fields else draft.page.keys() & CONTENT:
        draft.page[name] = with_text_changed(draft.page[name], change)
    for index, one in enumerate(draft.problems):
        draft.problems[index] = one._replace(original=with_text_changed(one.original, change))


def date(
    draft: RecordDraft, fields: Sequence[str], order: str | None = None, language: str | None = None
) -> None:
    fetched_at = draft.page.get("fetched_at")
    now = datetime.fromisoformat(fetched_at) if fetched_at else None
    reader = partial(read_date, language=language or draft.language, order=order, now=now)
    for name in fields:
        for parent, key in draft.locate(name):
            parent[key] = draft.read(name, "date", parent[key], reader)


def price(
    draft: RecordDraft,
    fields: Sequence[str],
    currency: str | None = None,
    decimal: str | None = None,
) -> None:
    """Replace each price by its amount, and put its currency in ``<name>_currency``."""
    reader = partial(read_price, language=draft.language, currency=currency, decimal=decimal)
    for name in fields:
        for parent, key in draft.locate(name):
            parent[key], found = _split_prices(draft.read(name, "price", parent[key], reader))
            # A currency that the job extracted by itself is surer than one read from a sign.
            if is_blank(parent.get(f"{key}_currency")):
                parent[f"{key}_currency"] = found


def _split_prices(read: Any) -> tuple[Any, Any]:
    if isinstance(read, list):
        pairs = [_split_prices(item) for item in read]
        return [amount for amount, _ in pairs], [currency for _, currency in pairs]
    return read if isinstance(read, ParsedPrice) else (read, None)


def types(draft: RecordDraft, fields: Mapping[str, str]) -> None:
    for name, kind in fields.items():
        reader = partial(CONVERSIONS[kind], language=draft.language)  # type: ignore[call-arg]
        for parent, key in draft.locate(name):
            parent[key] = draft.read(name, "types", parent[key], reader)


def clear_unreadable(draft: RecordDraft, fields: Sequence[str] = ()) -> None:
    """Set to ``None`` the values that an earlier step could not read."""
    for problem in draft.problems:
        if problem.step != "extract" and (not fields or problem.field in fields):
            for parent, key in draft.locate(problem.field):
                parent[key] = _nulled(parent[key], problem.original)


def _nulled(value: Any, original: Any) -> Any:
    if isinstance(value, list):
        return [_nulled(item, original) for item in value]
    return None if value == original else value


def unique(draft: RecordDraft, fields: Sequence[str] = ()) -> None:
    """Add a hash of the fields to the draft's keys, for the store to check.

    A record whose fields are all blank is never a duplicate.
    """
    key = {name: draft.values(name) for name in fields or draft.fields}
    if not is_blank(key):
        text = json.dumps(key, sort_keys=True, default=str)
        digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
        draft.keys.append(int.from_bytes(digest, signed=True))


def required(draft: RecordDraft, fields: Sequence[str] = ()) -> None:
    for name in fields or draft.fields:
        if is_blank(draft.values(name)):
            raise DropError(f"required: {name}")


def keep(draft: RecordDraft, fields: Sequence[str]) -> None:
    """Remove every other field. A price keeps its currency."""
    names = (kept for name in fields for kept in (name, f"{name}_currency"))
    draft.fields = {name: draft.fields[name] for name in names if name in draft.fields}


def rename(draft: RecordDraft, fields: Mapping[str, str]) -> None:
    """Rename fields, and a price's currency with it. A field with the new name is replaced."""
    names = {f"{old}_currency": f"{new}_currency" for old, new in fields.items()} | dict(fields)
    taken = {new for old, new in names.items() if old in draft.fields}
    kept = [name for name in draft.fields if name in names or name not in taken]
    draft.fields = {names.get(name, name): draft.fields[name] for name in kept}
    for index, problem in enumerate(draft.problems):
        head, dot, rest = problem.field.partition(".")
        draft.problems[index] = problem._replace(field=f"{names.get(head, head)}{dot}{rest}")


def defaults(draft: RecordDraft, fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        nested = draft.locate(name) if "." in name else [(draft.fields, name)]
        for parent, key in nested:
            if is_blank(parent.get(key)):
                parent[key] = copy.deepcopy(value)


def word_count(draft: RecordDraft, fields: Sequence[str] = ()) -> None:
    """With no ``fields``, one count: of the page's text if the record has it, else of them all."""
    for name in fields:
        for parent, key in draft.locate(name):
            target = draft.fields if parent is draft.page else parent
            target[f"{key}_word_count"] = _words(parent[key])
    if not fields:
        article = draft.page.get("article") or {}
        content = draft.page.get("text") or draft.page.get("markdown") or article.get("text")
        draft.fields["word_count"] = _words(content or draft.fields)


def _words(value: Any) -> int:
    if isinstance(value, dict | list | tuple):
        return sum(map(_words, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, str):
        return 0
    spaced, characters = _UNSPACED.subn(" ", _LINK_TARGET.sub("", value))
    return characters + sum(any(map(str.isalnum, word)) for word in spaced.split())


def call(draft: RecordDraft, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    """A user's step changes the fields that it is given, or returns new ones."""
    returned = function(draft.fields, **arguments)
    if isinstance(returned, Mapping):
        draft.fields = dict(returned)
    elif returned is not None:
        raise TypeError(f"a step returns a mapping or None, and {function!r} did not")
