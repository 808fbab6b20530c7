"""The files that a page loads: pictures, scripts, style sheets and media."""

import re
from collections.abc import Iterator

from crawler_project.web.page import Page
from crawler_project.web.urls import resolve

_LOADED = {"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload"}
_ATTRIBUTES = ("src", "poster", "data")
# A candidate's URL may hold commas, but cannot end in one.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|[^,]*)")


def asset_urls(page: Page) -> Iterator[str]:
    elements = "img, script, source, video, audio, track, embed, object, link, input[type=image]"
    for node in page.tree.css(elements) if page.is_html else ():
        attributes = node.attrs
        if node.tag == "link":
            loaded = _LOADED.intersection(attributes.sget("rel").lower().split())
            written = [attributes.sget("href")] if loaded else []
        else:
            written = [*map(attributes.sget, _ATTRIBUTES)]
            written += _CANDIDATE.findall(attributes.sget("srcset"))
        urls = (
            resolve(page.base_url, href, page.link_encoding) for href in written if href.strip()
        )
        yield from filter(None, urls)
