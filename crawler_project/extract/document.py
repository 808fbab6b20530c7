"""The forms of a page that extraction rules read: text, JSON, JSON-LD and parsel's tree."""

import html
import io
import logging
import re
from contextlib import suppress
from functools import cached_property
from html.entities import html5
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborNode

from crawler_project.errors import UnreadableError, missing_extra
from crawler_project.extract.queries import parse_json
from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

if TYPE_CHECKING:
    from parsel import Selector

_JSON_LD = 'script[type^="application/ld+json" i]'
_WRAPPING = re.compile(r"\A[^{\[]*(?:\[CDATA\[[^{\[]*)?")
_STRING_OR_JUNK = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*[}\]])', re.S)
_ESCAPED_KEY = re.compile(r"\{\s*&(?:quot|#0*34|#x22);")
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w+;)")
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


class ParsedDocument:
    """A page with the forms that rules read. Each is made when a rule first asks for it."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.page_wide_values: dict[tuple[str, int], Any] = {}
        """What the rules that start at the root gave, which is the same for every row."""
        self._paired: set[str] = set()
        self._elements: dict[int, Any] = {}
        self._nodes: dict[Any, LexborNode] = {}

    @property
    def is_xml(self) -> bool:
        return not self.page.is_html and self.page.content_type.endswith("xml")

    @cached_property
    def text(self) -> str:
        return pdf_text(self.page.body) if is_pdf(self.page) else visible_text(self.page)

    @cached_property
    def language(self) -> str | None:
        """The tag that the page declares, such as ``en-GB``."""
        root = self.page.tree.root if self.page.is_html and not self.page.nesting_error else None
        declared = root and (root.attrs.sget("lang") or root.attrs.sget("xml:lang")).strip()
        header = self.page.headers.get("content-language", "").strip()
        return declared or (header if "," not in header else None) or None

    @cached_property
    def json(self) -> list[Any]:
        """The body as a list of one JSON value, or of none. Servers often mislabel JSON."""
        page = self.page
        if page.is_json:
            return [parse_json(page.text)]
        if page.is_text and page.text[:64].lstrip().startswith(("{", "[")):
            with suppress(UnreadableError):
                return [parse_json(page.text)]
        return []

    @cached_property
    def json_ld(self) -> list[Any]:
        root = self.page.tree.root if self.page.is_html else None
        return json_ld_in(root) if root else []

    @cached_property
    def selector(self) -> "Selector":
        """parsel's tree, for XPath and for what lexbor cannot run."""
        from parsel import Selector

        from crawler_project.web.lxml_tree import html_root, xml_root

        if self.is_xml:
            feed = Selector(root=xml_root(_XML_DECLARATION.sub("", self.page.text)), type="xml")
            feed.remove_namespaces()
            return feed
        # lexbor's serialisation gives parsel the tree that a browser would build.
        selector = Selector(root=html_root(self.page.tree.html or ""), type="html")
        for template in list(selector.root.iter("template")):
            del template[:]
        return selector

    def selector_at(self, node: LexborNode) -> "Selector":
        """The same element in parsel's tree, so that an XPath can leave it for its siblings."""
        from parsel import Selector

        from crawler_project.web.lxml_tree import html_root

        self._pair(node.tag or "")
        if (element := self._elements.get(node.mem_id)) is not None:
            return Selector(root=element, type="html")
        alone = Selector(root=html_root(node.html or ""), type="html")
        return next(iter(alone.xpath("/html/*/*")), alone)

    def node_at(self, element: Any) -> LexborNode | None:
        """The same element in lexbor's tree, if the two parsers agree about it."""
        if self.is_xml or not isinstance(element.tag, str):
            return None
        self._pair(element.tag)
        return self._nodes.get(element)

    def _pair(self, tag: str) -> None:
        """Map the elements of one tag between the two trees, if both have the same number."""
        if tag not in self._paired:
            self._paired.add(tag)
            nodes, elements = self.page.tree.tags(tag), list(self.selector.root.iter(tag))
            if len(nodes) == len(elements):
                self._nodes.update(zip(elements, nodes, strict=True))
                self._elements.update(zip((node.mem_id for node in nodes), elements, strict=True))


def json_ld_in(node: LexborNode) -> list[Any]:
    """Each block of JSON-LD. One that cannot be parsed is given as its text."""
    return [_read_block(text) for one in node.css(_JSON_LD) if (text := one.text().strip())]


def _read_block(text: str) -> Any:
    """Templates escape JSON-LD as if it were HTML, though a script's entities are not decoded."""
    block = _parse_leniently(text)
    with suppress(RecursionError):
        return _unescaped(block) if "&" in text or "\\u0026" in text else block
    return block


def _unescaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unescaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unescaped(item) for item in value]
    if isinstance(value, str):
        return _ENTITY.sub(_character, value)
    return value


def _character(entity: re.Match[str]) -> str:
    """Only a whole name counts, so that ``?a=1&copy=2`` stays as it is."""
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, entity[0])


def _parse_leniently(text: str) -> Any:
    """Sites write JSON-LD from templates, which leave comments, CDATA marks and last commas."""
    try:
        return parse_json(text)
    except UnreadableError:
        if _ESCAPED_KEY.search(text[:200]):
            return _parse_leniently(html.unescape(text))
        mended = _STRING_OR_JUNK.sub(lambda match: match[1] or "", _WRAPPING.sub("", text))
    try:
        return parse_json(mended.rstrip("; \t\r\n").removesuffix("-->").removesuffix("]]>"))
    except UnreadableError:
        return text


def json_ld_items(block: Any) -> list[Any]:
    """The things that a block describes, which may be in an array or under ``@graph``."""
    items = []
    for member in block if isinstance(block, list) else [block]:
        if isinstance(member, dict):
            graph = member.get("@graph", member)
            items += graph if isinstance(graph, list) else [graph]
    return items


def is_pdf(page: Page) -> bool:
    return page.content_type in ("application/pdf", "application/x-pdf")


def pdf_text(body: bytes) -> str:
    """The text of a PDF, with a blank line between pages. Raises ``UnreadableError``.

    A scanned document has no text.
    """
    try:
        from pypdf import PdfReader
    except ImportError:
        raise UnreadableError(missing_extra("reading PDFs", "pdf")) from None
    # It warns of each flaw that it works around, which is nothing that a user can act on.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        # A reader is full of cycles. Unless closed, it keeps the file until a full collection.
        with io.BytesIO(body) as file, PdfReader(file) as reader:
            pages = [page.extract_text().strip() for page in reader.pages]
    except Exception as error:  # A damaged file raises almost anything.
        raise UnreadableError(f"the PDF cannot be read ({type(error).__name__})") from None
    return "\n\n".join(filter(None, pages))
