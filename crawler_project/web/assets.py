"""The images, scripts, style sheets and other files that a page or a style sheet loads."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.urls import resolve

_ELEMENTS = "img, script, source, video, audio, track, embed, object, link, input[type=image]"
_RELS = {"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload"}
_ATTRIBUTES = ("src", "poster", "data")
# A URL in a srcset may hold commas, but cannot end in one.
_SRCSET_URL = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|[^,]*)")
_MAY_LOAD = re.compile(r"url\(|image-set\(|@import|\\", re.IGNORECASE)
# It starts at the colon, which is far rarer than an "h", and so quicker to search for.
_MAY_BE_INSECURE = re.compile(
    rb'://(?<=(?i:http)://)(?<!<a href="http://)(?!(?:www\.w3|schema)\.org/)'
)
_PLAIN_HTTP = re.compile(r"http:", re.IGNORECASE)

Assets = dict[str, bool]
"""By URL, whether it is loaded as a style sheet."""


@once_per_page
def page_assets(page: Page) -> Assets:
    """Those that the page's elements, ``<style>`` and ``style`` attributes name."""
    if not page.is_html:
        return {}
    return _resolved(page.base_url, page.link_encoding, _written(page, _MAY_LOAD))


def sheet_assets(sheet: Page) -> Assets:
    """Those that a style sheet names."""
    return _resolved(sheet.url, "utf-8", _in_css(sheet.text))


def insecure_assets(page: Page) -> list[str]:
    """Those of an HTTPS page that are loaded over plain HTTP."""
    if not (page.url.startswith("https:") and _MAY_BE_INSECURE.search(page.utf8)):
        return []
    written = _written(page, _PLAIN_HTTP)
    if page.base_url.startswith("https:"):
        written = (one for one in written if _PLAIN_HTTP.match(one[0].lstrip()))
    urls = _resolved(page.base_url, page.link_encoding, written)
    return [url for url in urls if url.startswith("http:")]


def _resolved(base: str, encoding: str, written: Iterable[tuple[str, bool]]) -> Assets:
    found: Assets = {}
    for href, is_sheet in written:
        if href.strip() and (url := resolve(base, href, encoding)):
            found[url] = is_sheet or found.get(url, False)
    return found


def _written(page: Page, worth_parsing: re.Pattern[str]) -> Iterator[tuple[str, bool]]:
    for node in page.tree.css(_ELEMENTS):
        attributes = node.attrs
        if node.tag != "link":
            srcset = _SRCSET_URL.findall(attributes.sget("srcset"))
            yield from ((href, False) for href in (*map(attributes.sget, _ATTRIBUTES), *srcset))
        elif rels := _RELS.intersection(attributes.sget("rel").lower().split()):
            yield attributes.sget("href"), "stylesheet" in rels or attributes.sget("as") == "style"
    for node in page.tree.css("style, [style]"):
        css = node.text() if node.tag == "style" else node.attrs.sget("style")
        if worth_parsing.search(css):
            yield from _in_css(css)


@lru_cache(8)  # A site's pages repeat their inline styles, and the tokenizer is slow.
def _in_css(css: str) -> list[tuple[str, bool]]:
    from crawler_project.web.css_urls import css_urls

    return list(css_urls(css))
