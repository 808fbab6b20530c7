"""CSS selectors, with Scrapy's ``::text`` and ``::attr()``, on the tree that a page already has."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from crawler_project.extract.text import node_text
from crawler_project.web.page import Page

_EMPTY = LexborHTMLParser("")


@lru_cache(maxsize=1024)
def _is_native(selector: str) -> bool:
    """Whether lexbor can run the selector. parsel runs the rest, on a second and slower tree."""
    if "::" in selector:
        return False
    try:
        _EMPTY.css(selector)
    except SelectolaxError:
        return False
    return True


def check_css(selector: str) -> str:
    if not selector.strip():
        raise ValueError("the selector is empty")
    if not _is_native(selector):
        from cssselect import SelectorError
        from parsel import css2xpath

        try:
            css2xpath(selector)
        except SelectorError as error:
            raise ValueError(f'"{selector}" is not a CSS selector: {error}') from None
    return selector


def is_css(text: str) -> bool:
    try:
        return bool(check_css(text))
    except ValueError:
        return False


def matches(page: Page, selector: str) -> bool:
    if _is_native(selector):
        return page.tree.css_first(selector) is not None
    return bool(select(page, selector))


def select(page: Page, selector: str, attr: str | None = None) -> list[str]:
    """The text of each match, or its attribute ``attr``."""
    if suffix := re.fullmatch(r"([^,]*\S)::attr\(\s*([\w:-]+)\s*\)", selector):
        selector, attr = suffix.groups()
    if not _is_native(selector):
        return _select_with_parsel(page, selector, attr)
    nodes = page.tree.css(selector)
    if attr:
        return [node.attrs[attr] or "" for node in nodes if attr in node.attrs]
    return [node_text(node) for node in nodes]


def _select_with_parsel(page: Page, selector: str, attr: str | None) -> list[str]:
    from parsel import Selector

    # lexbor's serialisation gives parsel the tree that a browser would build.
    found = Selector(text=page.tree.html or "").css(selector)
    if attr:
        return [match.attrib[attr] for match in found if attr in match.attrib]
    texts = (m.root if isinstance(m.root, str) else m.xpath("string()").get("") for m in found)
    return [text for raw in texts if (text := " ".join(raw.split()))]
