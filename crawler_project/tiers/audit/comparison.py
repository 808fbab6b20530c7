"""Compare what a job would keep of one page from two tiers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from textwrap import shorten
from typing import Any

from crawler_project.tiers.audit.noise import denoise
from crawler_project.tiers.audit.text_diff import MARKS, new_content
from crawler_project.tiers.leading_text import main_text
from crawler_project.web.page import Page
from crawler_project.web.visibility import UNSEEN_TAGS, remove_hidden

_TRACKING = re.compile(
    r"(?:utm_\w+|_\w*|[fg]b?clid|ref|t|ts|cb|rand\w*|nonce|token|s(?:ess\w*)?id)="
)
_SHARING = re.compile(
    r"/(?:intent/\w+|share\w*(?:\.php|/[\w.-]*)?|submit|send)/?\?.*https?(?::|%3A)"
)
_PAGE_CHARS = 250
_PICTURES = ":is(main, article, figure, [role=main]) img[src], img[src][alt]:not([alt=''])"
_WORDS = re.compile(rf"[^\W_]|[{MARKS}]")
_UNREAD_COUNT = re.compile(r"^\(\d+\) ")


@dataclass(frozen=True)
class AuditedContent:
    """The parts of a page that an audit compares between two tiers."""

    text: str
    links: frozenset[str]
    fields: Mapping[str, Any]
    title: str | None


def audited_content(page: Page, links: Iterable[str], fields: Mapping[str, Any]) -> AuditedContent:
    """What to compare, given the page's absolute ``links`` and its extracted ``fields``."""
    text, noise_links = denoise(page)
    ignored = {_target(url) for url in (*noise_links, page.url, *_frames(page))}
    targets = {_target(url) for url in links if not _SHARING.search(url)}
    return AuditedContent(text, frozenset(targets - ignored), fields, page.title)


def adds_nothing(lower: Page, higher: Page) -> bool:
    """A quick proof that scripts brought no words and no links. ``False`` proves nothing."""
    if not (lower.is_html and higher.is_html and lower.title == higher.title):
        return False
    (old_lines, old_links), (new_lines, new_links) = _outline(lower), _outline(higher)
    added = "".join(new_lines - old_lines)
    return not _WORDS.search(added) and lower.base_url == higher.base_url and new_links <= old_links


def _outline(page: Page) -> tuple[Counter[str], set[str | None]]:
    tree = page.tree.clone()
    links = {node.attrs.get("href") for node in tree.css("[href]:not(link, [href^='#'])")}
    links |= {node.attrs.get("href") for node in tree.css("[href^='#/'], [href^='#!'], [rel=next]")}
    links |= {node.attrs.get("src") for node in tree.css("iframe, frame")}
    if tree.body:
        remove_hidden(tree.body)
    tree.strip_tags(list(UNSEEN_TAGS))
    text = tree.body.text(separator="\n") if tree.body else ""
    return Counter(text.split("\n")), links


def missed(lower: AuditedContent, higher: AuditedContent) -> str | None:
    """What ``lower`` lacks that matters, in a few words, or ``None``."""
    for name, value in higher.fields.items():
        if _leaves(value) - _leaves(lower.fields.get(name)):
            return f"field {name}"
    if lines := new_content(lower.text, higher.text):
        return f'text "{shorten(lines[0], 60, placeholder="…")}"{_and_more(len(lines))}'
    if links := higher.links - lower.links:
        return f"link {min(links)}{_and_more(len(links))}"
    if new_content(lower.title or "", _UNREAD_COUNT.sub("", higher.title or "")):
        return f'title "{higher.title}"'
    return None


def missed_markup(lower: Page, higher: Page, *, pictures: bool, data: bool) -> str | None:
    """What ``lower`` lacks that is neither text nor a link, for the jobs that keep it."""
    if not (lower.is_html and higher.is_html):
        return None
    for node in higher.tree.css(_PICTURES) if pictures else ():
        source = node.attrs.sget("src")
        if source not in lower.text and escape(source) not in lower.text:
            return f"picture {source[:100]}"
    return "structured data" if data and _data(higher) - _data(lower) else None


def _data(page: Page) -> set[str]:
    nodes = page.tree.css("script[type*='ld+json'], meta[property], meta[name], [itemprop]")
    return {node.attrs.sget("content") or " ".join(node.text().split()) for node in nodes}


def is_wiped(lower: Page, higher: Page) -> bool:
    """Whether scripts put a few words, such as an error, in the place of a page of text."""
    before, after = main_text(lower), main_text(higher)
    return len(before) >= _PAGE_CHARS and len(after) < len(before) / 4 and lower.url == higher.url


def _and_more(count: int) -> str:
    return f" and {count - 1} more" if count > 1 else ""


def _target(url: str) -> str:
    """The URL without the parts that scripts add to count clicks."""
    address, _, fragment = url.partition("#")
    address, _, query = address.partition("?")
    if parameters := [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]:
        address += "?" + "&".join(sorted(parameters))
    return f"{address}#{fragment}" if fragment.startswith(("/", "!")) else address


def _frames(page: Page) -> Iterator[str]:
    """Frames on other sites: adverts, players and widgets, which scripts add as they please."""
    origin = "/".join(page.url.split("/")[:3])
    for frame in page.tree.tags("iframe") if page.is_html else ():
        src = frame.attrs.sget("src")
        if src.startswith(("//", "http")) and not src.startswith(origin):
            yield origin.partition("//")[0] + src if src.startswith("//") else src


def _leaves(value: object) -> set[str]:
    """A field's values, whatever their order."""
    if isinstance(value, Mapping):
        return {f"{key}={leaf}" for key, item in value.items() for leaf in _leaves(item)}
    if isinstance(value, list | tuple):
        return {leaf for item in value for leaf in _leaves(item)}
    return set() if value in (None, "") else {" ".join(str(value).split())}
