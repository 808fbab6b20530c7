"""Finds the links of a page."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, repeat
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

from crawler_project.web.page import Page
from crawler_project.web.urls import is_route, page_id, resolve

_CACHED_HREFS = 120_000
_LONGEST_CACHED = 500
_LINKS = "a, area, frame, iframe, link"
_PAGING_RELS = frozenset({"next", "prev", "previous"})
_PSEUDO_ELEMENT = re.compile(r"::(?:text|attr\([^)]*\))")
_CONTROL_OR_SPACE = "".join(map(chr, range(0x21)))
_serials = count()


class Link(NamedTuple):
    """The target of a link, with the id under which the crawl knows that page."""

    url: str
    """As the page wrote it, resolved."""
    id: int
    """The ``page_id`` of its canonical form."""


class _LinkList(list[Link]):
    """Is pickled by columns, which load several times as fast as named tuples."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_columns, tuple(zip(*self, strict=True))


def _from_columns(*columns: Sequence[Any]) -> list[Link]:
    return list(map(tuple.__new__, repeat(Link), zip(*columns, strict=True)))


class LinkReader:
    """Reads the links of pages.

    Keep one for a whole crawl: it caches resolved hrefs, and a site's menus repeat on every page.
    """

    def __init__(self, canonicalise: Callable[[str], str], serial: int | None = None) -> None:
        """A copy in another process has the same ``serial``, and so shares a page's readings."""
        self._serial = next(_serials) if serial is None else serial
        self._canonicalise = canonicalise
        self._cached_resolve = lru_cache(_CACHED_HREFS)(self._resolve)

    def __reduce__(self) -> tuple[Any, ...]:
        return LinkReader, (self._canonicalise, self._serial)

    def link(self, url: str) -> Link:
        return Link(url, page_id(self._canonicalise(url)))

    def read(self, page: Page, selectors: Sequence[str] = ()) -> list[Link]:
        """Each linked page once, under its first spelling. Anchors come first, in their order.

        With CSS ``selectors``, only the links that match one, or lie inside an element that does.
        """
        if not page.is_html:
            return []
        key = "links", self._serial, *selectors
        return page.read_once(key, lambda: self._read(page, selectors))

    def _read(self, page: Page, selectors: Sequence[str]) -> list[Link]:
        if selectors:
            matches = [match for selector in selectors for match in matching(page, selector)]
            chosen = {node.mem_id for match in matches for node in match.css(_LINKS)}
            nodes = (node for node in page.tree.css(_LINKS) if node.mem_id in chosen)
            return self._distinct(page, map(_href, nodes))
        return self._distinct(page, _all_hrefs(page))

    def _distinct(self, page: Page, written: Iterable[str | None]) -> list[Link]:
        hrefs: dict[str, None] = {}
        for href in filter(None, dict.fromkeys(written)):
            # Many links differ only in the section that they name, and that is quick to see.
            address, _, section = href.partition("#")
            is_plain = section[:1].isalnum() and not " " >= address[-1:] > ""
            hrefs[address if is_plain else href] = None
        links: dict[int, Link] = {}
        for link in self._links(page, hrefs):
            links.setdefault(link.id, link)
        return _LinkList(links.values())

    def nofollow(self, page: Page) -> set[int]:
        """The ids of the pages whose every link on ``page`` says ``rel=nofollow``."""
        return page.read_once(("nofollow", self._serial), lambda: self._nofollow(page))

    def _nofollow(self, page: Page) -> set[int]:
        marked = page.tree.css('[rel~="nofollow" i]') if page.is_html else []
        if not marked:
            return set()
        marked_ids = {node.mem_id for node in marked}
        nodes = page.tree.css(_LINKS)
        refused = self._links(page, {_href(node) for node in nodes if node.mem_id in marked_ids})
        plain = self._links(page, {_href(node) for node in nodes if node.mem_id not in marked_ids})
        return {link.id for link in refused} - {link.id for link in plain}

    def _links(self, page: Page, hrefs: Iterable[str | None]) -> Iterator[Link]:
        return self.resolve(page.base_url, page.link_encoding, hrefs)

    def resolve(self, base: str, encoding: str, hrefs: Iterable[str | None]) -> Iterator[Link]:
        """The target of each href that leads to an HTTP URL."""
        # Each href is resolved against as little of the base as it depends on, so that pages
        # share their entries in the cache.
        root, folder = _root_and_folder(base)
        for href in hrefs:
            if href is None:
                continue
            if href[:1] == "/" and "#" not in href and len(href) <= _LONGEST_CACHED:
                if link := self._cached_resolve(root, href, encoding):
                    yield link
                continue
            href = href.strip(_CONTROL_OR_SPACE)
            if "#" in href:
                address, _, fragment = href.partition("#")
                if not is_route(fragment.lstrip("\t\n\r")):
                    # The mark stays, because a space before it is part of the URL.
                    href = address + "#" if address[-1:] <= " " else address
            if href.startswith(("/", "https://", "http://")):
                context = root
            elif href[:1] in "?#" or ":" in href:
                context = base
            else:
                context = folder
            read = self._cached_resolve if len(href) <= _LONGEST_CACHED else self._resolve
            if link := read(context, href, encoding):
                yield link

    def _resolve(self, base: str, href: str, encoding: str) -> Link | None:
        url = resolve(base, href, encoding)
        return self.link(url) if url else None


@lru_cache(1)
def _root_and_folder(base: str) -> tuple[str, str]:
    return resolve(base, "/") or base, resolve(base, ".") or base


def matching(page: Page, selector: str) -> list[LexborNode]:
    """A selector's matches. One in Scrapy's dialect gives the links in or under them."""
    try:
        return page.tree.css(selector)
    except SelectolaxError:
        from parsel import Selector

        from crawler_project.web.lxml_tree import html_root

        root = Selector(root=html_root(page.tree.html or ""), type="html")
        found = root.css(_PSEUDO_ELEMENT.sub("", selector))
        hrefs = set(found.xpath("descendant-or-self::*/@href").getall())
        return [node for node in page.tree.css("[href]") if node.attrs.sget("href") in hrefs]


def _all_hrefs(page: Page) -> list[str | None]:
    elements = page.elements
    written = page.hrefs.copy()
    for tag in ("frame", "iframe", "link"):
        written += map(_href, elements[tag])
    if page.refresh_target and not page.refresh:
        written.append(page.refresh_target.url)
    return written


def _href(node: LexborNode) -> str | None:
    tag, attributes = node.tag, node.attrs
    if tag == "a" or tag == "area":
        return attributes.get("href") or attributes.get("xlink:href")
    if tag == "link":
        in_sequence = _PAGING_RELS.intersection(attributes.sget("rel").lower().split())
        return attributes.get("href") if in_sequence else None
    return attributes.get("src") or None
