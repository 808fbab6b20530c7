"""Routes in a URL's fragment (``#/a``): which name a part of the page, and what a route shows."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from selectolax.lexbor import LexborNode

from crawler_project.web.links import Link
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.text import visible_text
from crawler_project.web.urls import is_route, resolve

_ROUTE_LINKS = "a[href*='#/'], a[href*='#!']"
_MENTIONS_ROUTE = re.compile(rb"#[/!]")
_SLIDE_NUMBER = re.compile(r"(?:slides?/)?(\d{1,4})(?:/\d+)*")
_SLIDES = "section, .slide, .step"
_POSITION = "[class*=slide-number], [class*=slide-count], [class*=aria-status]"
_MEDIA = "img, iframe, video, audio, source, embed"
_WORD = re.compile(r"[^\W_]+")


class SectionKind(NamedTuple):
    """How a route names a part of its page. A site treats the routes of one kind alike."""

    how: str
    """``parameter``, ``id``, ``panel`` or ``number``."""
    detail: str = ""


class SectionLink(NamedTuple):
    """A route that seems to name a part of the page that links to it."""

    link: Link
    size: int = 0
    """The length of that part's text, if the part is known."""
    panel: str | None = None
    """The id of the collapsible panel whose own heading the link is."""


def has_route(url: str) -> bool:
    return is_route(url.partition("#")[2])


@once_per_page
def uses_routes(page: Page) -> bool:
    """Whether the page is at a route, or links to one of its own document."""
    if not page.is_html:
        return False
    if has_route(page.url):
        return True
    if not _MENTIONS_ROUTE.search(page.body):
        return False
    urls = (resolve(page.base_url, a.attrs.sget("href")) for a in page.tree.css(_ROUTE_LINKS))
    return any(url and _is_route_of(page, url) for url in urls)


def _is_route_of(page: Page, url: str) -> bool:
    return has_route(url) and url.partition("#")[0] == page.url.partition("#")[0]


def shown_content(page: Page) -> str:
    """What tells one route from another: its text, pictures, values and links to other documents.

    The markup does not, since it marks the current section, menu item or slide.
    """
    page = without_position(page)
    nodes = page.tree.css(f"{_MEDIA}, input:not([type=hidden]), a[href]:not([href*='#'])")
    names = ("data-src", "src", "href", "value")
    targets = {next(filter(None, map(node.attrs.get, names)), "") for node in nodes}
    return "\n".join([visible_text(page), *sorted(targets)])


def without_position(page: Page, panel: str | None = None) -> Page:
    """The page without what says which slide is showing, and without the ``panel`` of that id."""
    tree = page.tree.clone()
    dropped = tree.css(_POSITION) + [one for one in tree.css("[id]") if panel and one.id == panel]
    for node in dropped:
        node.decompose(recursive=False)
    return replace(page, body=(tree.html or "").encode(), rendered=True) if dropped else page


def section_links(page: Page, links: Iterable[Link]) -> dict[SectionKind, list[SectionLink]]:
    """Those of the page's ``links`` that are routes to something it already holds, by kind.

    This is only what the markup suggests: an app may still show another page for them.
    """
    routes = [link for link in links if "#" in link.url and _is_route_of(page, link.url)]
    kinds = defaultdict(list)
    if routes:
        parts = _PageParts(page)
        for link in routes:
            if found := parts.find(link):
                kind, section = found
                kinds[kind].append(section)
    return kinds


class _PageParts:
    """The elements of a page that a route could name."""

    def __init__(self, page: Page) -> None:
        self._path, self._query = _split_route(page.url)
        self._by_name: dict[str, tuple[str, LexborNode]] = {}
        """By each ending of an id: the words before that, and the element."""
        for node in page.tree.css("[id]:not(a, button)"):
            words = _words(node.id or "")
            for start in range(min(len(words), 4)):
                name = " ".join(words[start:])
                if start == 0 or name not in self._by_name:
                    self._by_name[name] = " ".join(words[:start]), node
        slides = page.tree.css(_SLIDES)
        self._slides = len(slides) if all(map(_has_content, slides)) else 0

    def find(self, link: Link) -> tuple[SectionKind, SectionLink] | None:
        path, query = _split_route(link.url)
        if query:
            return self._by_parameter(link, query - self._query) if path == self._path else None
        prefix, node = self._by_name.get(" ".join(_words(path)), ("", None))
        if node is None:
            number = _SLIDE_NUMBER.fullmatch(path)
            if number and self._slides and int(number[1]) <= self._slides:
                return SectionKind("number"), SectionLink(link)
            return None
        if not _has_content(node):
            return None
        section = SectionLink(link, len(node.text()))
        own_routes = (a.attrs.sget("href").partition("#")[2] for a in node.css(_ROUTE_LINKS))
        if link.url.partition("#")[2] in own_routes and node.css_first("[aria-expanded]"):
            return SectionKind("panel", f"{node.tag} {prefix}"), section._replace(panel=node.id)
        parent = node.parent.mem_id if node.parent else 0
        return SectionKind("id", f"{node.tag} {prefix} {parent} {'hidden' in node.attrs}"), section

    def _by_parameter(
        self, link: Link, added: set[tuple[str, str]]
    ) -> tuple[SectionKind, SectionLink] | None:
        if len(added) != 1:
            return None
        [(name, value)] = added
        prefix, node = self._by_name.get(" ".join(_words(value)), ("", None))
        if node is None or prefix or not _has_content(node):
            return None
        return SectionKind("parameter", name), SectionLink(link, len(node.text()))


def _split_route(url: str) -> tuple[str, set[tuple[str, str]]]:
    path, _, query = url.partition("#")[2].partition("?")
    return unquote(path).strip("!/"), set(parse_qsl(query))


def _words(name: str) -> list[str]:
    return _WORD.findall(name.lower())


def _has_content(node: LexborNode) -> bool:
    return bool(node.text(strip=True)) or node.css_first(_MEDIA) is not None
