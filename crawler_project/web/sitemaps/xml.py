"""The entries in a sitemap's or a feed's XML, read past the mistakes that generators make."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from lxml import etree

from crawler_project.errors import PageError
from crawler_project.reasons import Reason

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# With every "&" hidden from the parser, a bare one is no error and no entity can expand.
_AMPERSAND = "\ufdd0"
_MAX_TEXT = 64 * 1024
_MAX_CHILDREN = 1000
# A stray end tag closes an element, and the parser stops in silence once it has closed the last.
_SPARE_ROOTS = b"<spare>" * 32
_END = "end-of-input"


@dataclass(slots=True)
class SitemapElement:
    """An XML element. Character references in ``text`` and ``attributes`` are not expanded."""

    name: str
    namespace: str
    attributes: Mapping[str, str]
    text: str = ""
    children: list["SitemapElement"] = field(default_factory=list)


def entry_elements(chunks: Iterable[str], root: str) -> Iterator[SitemapElement]:
    """Each entry with its children. ``chunks`` start at the element named ``root``."""
    is_sitemap = root in ("urlset", "sitemapindex")
    collector = _EntryCollector(("url", "sitemap") if is_sitemap else ("item", "entry"))
    parser = etree.XMLParser(target=collector, recover=True, resolve_entities=False)
    end_tag = re.compile(rf"</(?:\w+:)?{root}\s*>|<(?:\w+:)?{root}\b[^<>]*/>")
    closed, tail = False, ""
    try:
        parser.feed(_SPARE_ROOTS)
        for chunk in chunks:
            closed = closed or bool(end_tag.search(tail + chunk))
            tail = (tail + chunk)[-64:]
            parser.feed(_NOT_XML.sub("", chunk).replace("&", _AMPERSAND).encode())
            yield from collector.take()
        parser.feed(f"<{_END}/>".encode())
    except etree.XMLSyntaxError as error:
        raise PageError(Reason.BAD_SITEMAP, f"its XML is broken: {error.msg}") from None
    if not closed:
        raise PageError(Reason.BAD_SITEMAP, f"it ends before </{root}>, so entries may be missing")
    yield from collector.take()
    if not collector.reached_end:
        raise PageError(Reason.BAD_SITEMAP, "its XML is broken, so entries may be missing")


class _EntryCollector:
    """An lxml parser target that gathers entries.

    It builds no tree, so memory stays flat and a lost end tag harms one entry at most.
    """

    def __init__(self, entry_names: tuple[str, ...]) -> None:
        self.reached_end = False
        self._entry_names = entry_names
        self._finished: list[SitemapElement] = []
        self._open: list[SitemapElement] = []

    def take(self) -> list[SitemapElement]:
        finished, self._finished = self._finished, []
        return finished

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        # Sitemaps often get a namespace wrong, or leave its prefix undeclared.
        split = max(tag.rfind("}"), tag.rfind(":")) + 1
        written = {name: value.replace(_AMPERSAND, "&") for name, value in attributes.items()}
        element = SitemapElement(tag[split:], tag[:split], written)
        is_extension = self._open and element.namespace != self._open[0].namespace
        if element.name == _END:
            self.reached_end = True
            self._finished += self._open[:1]
        elif element.name in self._entry_names and not is_extension:
            self._finished += self._open[:1]
            self._open = [element]
        elif self._open:
            if len(self._open) == 1 and len(self._open[0].children) < _MAX_CHILDREN:
                self._open[0].children.append(element)
            self._open.append(element)

    def data(self, text: str) -> None:
        if self._open and len(self._open[-1].text) < _MAX_TEXT:
            self._open[-1].text += text.replace(_AMPERSAND, "&")

    def end(self, tag: str) -> None:
        if len(self._open) == 1:
            self._finished += self._open
        del self._open[-1:]

    def close(self) -> None:
        """lxml requires this of a target."""
