"""One fetched or rendered document, decoded and parsed at most once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode


@dataclass(eq=False)
class Page:
    """``headers`` has lower-case names, and a repeated header's values joined by ", ".

    A rendered page has ``rendered`` set and a UTF-8 ``body``, whatever its markup declares.
    """

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    rendered: bool = False

    @cached_property
    def content_type(self) -> str:
        """The media type without parameters."""
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_html(self) -> bool:
        return self.content_type in ("text/html", "application/xhtml+xml")

    @cached_property
    def text(self) -> str:
        """The body's characters, markup included."""
        if self.rendered:
            return self.body.decode()
        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Shared by every reader of the page, so never change it."""
        return LexborHTMLParser(self.text)

    @cached_property
    def title(self) -> str | None:
        node = self.tree.css_first("title") if self.is_html else None
        return " ".join(node.text().split()) if node else None
