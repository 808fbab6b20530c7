"""What there is to search in a page's records."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from crawler_project.search.words import tidy
from crawler_project.store import notes
from crawler_project.store.interface import StoreReader
from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

_TEXT_FORMS = {"text", "markdown", "article", "html"}
_URL = re.compile(r"https?://\S+")
_MARKDOWN_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:[^()\n]|\([^()\n]*\))*\)")
_MARKDOWN_MARK = re.compile(r"^#{1,6} |\*\*|`+|\\(?=[^\w\s]|_)", re.MULTILINE)


class SearchDocument(NamedTuple):
    """The searchable text of one URL, which is one result of a search."""

    url: str
    title: str
    fields: str
    """A line for each extracted value."""
    text: str


async def keeps_text(store: StoreReader) -> bool:
    """False if the job could have kept its pages' text and did not."""
    content = (await store.note(notes.MEANING) or {}).get("content", ())
    return not await store.note(notes.INVOCATION) or not _TEXT_FORMS.isdisjoint(content)


def is_record(item: Mapping[str, Any]) -> bool:
    """Whether one of our spiders made it. Another project's items have any shape."""
    return "content_hash" in item and "canonical_url" in item and _is_url(item.get("url"))


def documents_of(items: Iterable[Mapping[str, Any]], page_url: str) -> list[SearchDocument]:
    """A page's records make one document. An item with a ``url`` of its own makes another."""
    by_url: dict[str, list[Mapping[str, Any]]] = {}
    for item in items:
        url = item["url"] if _is_url(item.get("url")) else page_url
        by_url.setdefault(url, []).append(item)
    return [_document(url, group) for url, group in by_url.items()]


def _document(url: str, items: list[Mapping[str, Any]]) -> SearchDocument:
    first = items[0]
    if is_record(first):
        extracted = [item.get("extracted") for item in items]
        title, text = _title(first) or _title(extracted[0]), _text(first)
    else:
        extracted = list(items)
        title, text = _title(first), ""
    fields = "\n".join(dict.fromkeys(_values(extracted)))
    return SearchDocument(url.encode(errors="replace").decode(), *map(tidy, (title, fields, text)))


def _title(item: Any) -> str:
    named = [item.get("title"), item.get("name")] if isinstance(item, Mapping) else []
    return " ".join(next(_values(named), "").split())


def _text(record: Mapping[str, Any]) -> str:
    if isinstance(text := record.get("text"), str):
        return text
    if isinstance(markdown := record.get("markdown"), str):
        return _MARKDOWN_MARK.sub("", _MARKDOWN_LINK.sub(r"\1", markdown))
    if isinstance(article := record.get("article"), dict):
        return str(article.get("text") or "")
    if isinstance(html := record.get("html"), str):
        headers = {"content-type": "text/html; charset=utf-8"}
        return visible_text(Page(record["url"], 200, headers, html.encode(errors="replace")))
    return ""


def _values(nested: Any) -> Iterator[str]:
    """The words and numbers at any depth. An address is neither."""
    waiting = [nested]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value not in (None, "") and not isinstance(value, bool) and not _is_url(value):
            yield str(value)


def _is_url(value: Any) -> bool:
    return isinstance(value, str) and _URL.fullmatch(value) is not None
