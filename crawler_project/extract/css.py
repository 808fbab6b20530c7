"""CSS selectors, with Scrapy's ``::text`` and ``::attr()``, on the tree that a page already has."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from crawler_project.extract.document import ParsedDocument
from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page

_EMPTY = LexborHTMLParser("")
_ATTR_SUFFIX = re.compile(r"([^,]*\S)::attr\(\s*([\w:-]+)\s*\)")


@lru_cache(maxsize=1024)
def is_native(selector: str) -> bool:
    """Whether lexbor can run the selector. parsel runs the rest, on a second and slower tree."""
    if "::" in selector:
        return False
    try:
        _EMPTY.css(selector)
    except SelectolaxError:
        return False
    return True


def check_css(selector: str) -> str:
    """Return the selector, or raise ``ValueError`` with why it is not valid."""
    if not selector.strip():
        raise ValueError("the selector is empty")
    if not is_native(selector):
        from cssselect import SelectorError
        from parsel import css2xpath

        try:
            css2xpath(selector)
        except SelectorError as error:
            raise ValueError(f'"{selector}" is not a CSS selector: {error}') from None
    return selector


def check_element_css(selector: str) -> str:
    """Like ``check_css``, for a selector whose matches must be elements of the page's own tree."""
    if not is_native(check_css(selector)):
        raise ValueError(
            f'"{selector}" must be standard CSS for elements, with no ::text or :contains'
        )
    return selector


def is_css(text: str) -> bool:
    try:
        return bool(check_css(text))
    except ValueError:
        return False


@once_per_page
def matches(page: Page, selector: str) -> bool:
    """Whether the selector finds an element, an attribute or some text on the page."""
    selector, attr = split_attribute(selector)
    if is_native(selector):
        if attr is None:
            return page.tree.css_first(selector) is not None
        return any(attr in node.attrs for node in page.tree.css(selector))
    found = ParsedDocument(page).selector.css(selector)
    if attr:
        return any(attr in match.attrib for match in found)
    return any(not isinstance(match.root, str) or match.root.strip() for match in found)


@lru_cache(maxsize=1024)
def split_attribute(selector: str) -> tuple[str, str | None]:
    """Take off a last ``::attr()``, without which lexbor can often run the selector."""
    suffix = _ATTR_SUFFIX.fullmatch(selector)
    return (suffix[1], suffix[2]) if suffix else (selector, None)
