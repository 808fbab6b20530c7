"""Compare what a job would keep of one page from two tiers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from crawler_project.tiers.audit_plan import AuditPlan
from crawler_project.tiers.noise import sift
from crawler_project.tiers.wording import news, steady
from crawler_project.web.page import Page

__all__ = ["AuditPlan", "Kept", "adds_nothing", "kept_of", "missed", "substance"]

_TRACKING = re.compile(
    r"(?:utm_\w+|_\w*|[fg]b?clid|ref|t|ts|cb|rand\w*|nonce|token|s(?:ess\w*)?id)="
)
_SHARING = re.compile(
    r"/(?:intent/\w+|share\w*(?:\.php|/[\w.-]*)?|submit|send)/?\?.*https?(?::|%3A)"
)
_WORDS = re.compile(r"[^\W_]|[★✓✔✗✘]")
_MAYBE_UNSEEN = (
    "script, style, noscript, iframe, canvas, video, audio, datalist, [hidden], "
    "[style*='display:none' i], [style*='display: none' i], [style*='visibility:hidden' i], "
    "[style*='visibility: hidden' i]"
)
_UNREAD_COUNT = re.compile(r"^\(\d+\) ")


@dataclass(frozen=True)
class Kept:
    text: str
    links: frozenset[str]
    fields: Mapping[str, Any]
    title: str | None


def substance(page: Page) -> str:
    """The visible text, without banners, adverts, chat widgets, clocks and buttons."""
    return sift(page).text


def kept_of(page: Page, links: Iterable[str], fields: Mapping[str, Any]) -> Kept:
    """What to compare, given the page's absolute ``links`` and its extracted ``fields``."""
    text, noise_links = sift(page)
    ignored = {_target(url) for url in (*noise_links, page.url, *_frames(page))}
    targets = {_target(url) for url in links if not _SHARING.search(url)}
    return Kept(text, frozenset(targets - ignored), fields, page.title)


def adds_nothing(cheap: Page, dear: Page) -> bool:
    """A quick proof that scripts brought no words and no links. ``False`` proves nothing."""
    if not (cheap.is_html and dear.is_html and cheap.title == dear.title):
        return False
    (old_lines, old_links), (new_lines, new_links) = _outline(cheap), _outline(dear)
    added = "".join(new_lines - old_lines)
    return not _WORDS.search(added) and cheap.base_url == dear.base_url and new_links <= old_links


def _outline(page: Page) -> tuple[Counter[str], set[str | None]]:
    tree = page.tree.clone()
    links = {node.attrs.get("href") for node in tree.css("[href]:not(link, [href^='#'])")}
    links |= {node.attrs.get("href") for node in tree.css("[href^='#/'], [href^='#!'], [rel=next]")}
    links |= {node.attrs.get("src") for node in tree.css("iframe, frame")}
    for node in tree.css(_MAYBE_UNSEEN):
        node.decompose(recursive=False)
    text = tree.body.text(separator="\n") if tree.body else ""
    return Counter(text.split("\n")), links


def missed(cheap: Kept, dear: Kept) -> str | None:
    """What ``cheap`` lacks that matters, in a few words, or ``None``."""
    for name, value in dear.fields.items():
        if _leaves(value) - _leaves(cheap.fields.get(name)):
            return f"field {name}"
    if lines := news(cheap.text, dear.text):
        return f'text "{shorten(lines[0], 60, placeholder="…")}"{_and_more(len(lines))}'
    if links := dear.links - cheap.links:
        return f"link {min(links)}{_and_more(len(links))}"
    if news(cheap.title or "", _UNREAD_COUNT.sub("", dear.title or "")):
        return f'title "{dear.title}"'
    return None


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
    """A field's values, whatever their order. A time or a token counts only as being there."""
    if isinstance(value, Mapping):
        return {f"{key}={leaf}" for key, item in value.items() for leaf in _leaves(item)}
    if isinstance(value, list | tuple):
        return {leaf for item in value for leaf in _leaves(item)}
    return set() if value in (None, "") else {" ".join(steady(str(value)).split())}
