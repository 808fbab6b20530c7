"""A "Load more" that is a link. browsers/scroll.js has the same rule for a live page."""

import re

from crawler_project.web.page import Page
from crawler_project.web.page_cache import once_per_page
from crawler_project.web.urls import resolve

_WORDING = re.compile(
    r"(load|show|view|see) (\d+ )?more\b|more (results|items|posts|products)\b", re.IGNORECASE
)
_PAGE_NUMBER = re.compile(r"(?:/page[/-]?\d+)?/?(?:[?#].*)?$")


@once_per_page
def load_more_url(page: Page) -> str | None:
    """Where the page's one such link leads. Several with different targets belong to its items."""
    if not page.is_html or not re.search(rb"more|More|MORE", page.utf8):
        return None
    urls = set()
    for node in page.tree.css("a[href]:not([href^='#'])"):
        wording = _WORDING.match(" ".join(node.text().split()))
        url = wording and resolve(page.base_url, node.attrs.sget("href"), page.link_encoding)
        # "View more" as often leads to one item, or to another section.
        if wording and url and (wording[0][:4].lower() == "load" or _is_listing(url, page.url)):
            urls.add(url)
    return urls.pop() if len(urls) == 1 else None


def _is_listing(url: str, listing: str) -> bool:
    return _PAGE_NUMBER.sub("", url) == _PAGE_NUMBER.sub("", listing)
