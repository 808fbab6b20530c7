"""Tell a change of a page from a change of the rules by which tiercrawl reads pages."""

import re
from collections import Counter
from typing import Any

from crawler_project.refresh.changes import ReadingRuleEffects, field_differences
from crawler_project.refresh.rows import changed_rows, compared_fields
from crawler_project.web.page import Page

READING_RULES_VERSION = 2
"""Raise it with any change after which the same page may give other records."""

_PROSE = ("text", "markdown", "article")
_DERIVED = ("links", "structured")
# What Markdown adds to a page's words: targets, images, list numbers, languages and formulas.
_MARKUP = re.compile(
    r"!\[[^\]]*\]|\]?\((?:\w+:|[/#<])[^)]*\)|<[^<>\s]+>|^[\s>]*\d+\. |```.*|\$[^$\n]*\\[^$\n]*\$",
    re.M,
)
_WORD = re.compile(r"[^\W_]+")
_TOKEN_BYTES = 8
"""By how much the tokens and timings in a body may change its size."""


def page_in(record: dict[str, Any]) -> Page | None:
    """The page that a record with ``content=html`` was made from."""
    if not (markup := record.get("html")):
        return None
    headers = {"content-type": f"{record['metadata']['content_type']}; charset=utf-8"}
    body = markup.encode(errors="replace")
    return Page(record["final_url"], 200, headers, body, rendered=record["tier"] != "http")


def effects_by_rereading(again: list[Any], new: list[Any]) -> ReadingRuleEffects:
    """``again`` has the records that the current rules make of the page as it was."""
    changed = {name for name, _, _ in field_differences(changed_rows(again, new))}
    if not changed and len(again) == len(new):
        return ReadingRuleEffects(everything=True)
    names = {name for record in new for name in compared_fields(record)}
    return ReadingRuleEffects(fields=frozenset(names - changed))


def effects_by_evidence(old: dict[str, Any], new: dict[str, Any], page: Page) -> ReadingRuleEffects:
    """For a page whose body differs from one that was not kept, or that another tier gave.

    Its content has changed if the body has grown or shrunk, or no longer has some word that the
    old record has. A field that had a value is compared as usual.
    """
    before = old.get("metadata", {}).get("body_bytes", 0)
    if (old["tier"] != "http") != page.rendered:
        blank = [name for name, value in old.get("extracted", {}).items() if not value]
        return ReadingRuleEffects(fields=frozenset([*_PROSE, *_DERIVED, "html", *blank]))
    if not page.is_html or abs(len(page.body) - before) > _TOKEN_BYTES:
        return ReadingRuleEffects()
    if any(_lost_words(old.get(name), new.get(name), page) for name in _PROSE):
        return ReadingRuleEffects()
    return ReadingRuleEffects(fields=frozenset([*_PROSE, *_DERIVED]))


def _lost_words(old: Any, new: Any, page: Page) -> bool:
    """Whether the old text has a word more often than both the new one and the whole page."""
    before = _words(old)
    if not (missing := before - _words(new)) or page.tree.body is None:
        return False
    body = page.tree.body.clone()
    body.strip_tags(["script", "style"])
    joined, apart = body.text(), Counter(_WORD.findall(body.text(separator=" ")))
    # Inline tags may cut a word in two, and a number is a part of many other numbers.
    return any(before[w] > (apart[w] if w.isdigit() else joined.count(w)) for w in missing)


def _words(value: Any) -> Counter[str]:
    text = value.get("text") if isinstance(value, dict) else value
    return Counter(_WORD.findall(_MARKUP.sub(" ", text if isinstance(text, str) else "")))
