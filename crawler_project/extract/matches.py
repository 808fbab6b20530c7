"""The results of CSS, XPath and JSONPath queries, each of which can be queried in turn."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborNode

from crawler_project.extract.css import is_native
from crawler_project.extract.document import ParsedDocument, json_ld_in, json_ld_items
from crawler_project.extract.queries import check_depth, find_json, parse_json
from crawler_project.web.nesting import parse_html
from crawler_project.web.page import Page
from crawler_project.web.text import node_text

if TYPE_CHECKING:
    from parsel import Selector


class QueryMatch:
    """One result of a query. A further query that does not suit its kind finds nothing."""

    __slots__ = ("document",)

    def __init__(self, document: ParsedDocument) -> None:
        self.document = document

    def css(self, selector: str) -> Sequence["QueryMatch"]:
        return ()

    def xpath(self, path: str) -> Sequence["QueryMatch"]:
        return ()

    def jsonpath(self, path: str) -> Sequence["QueryMatch"]:
        return self._values(find_json(path, parse_json(self.text))) if self.text else ()

    def attribute(self, name: str) -> str | None:
        return None

    @property
    def node(self) -> LexborNode | None:
        return None

    @property
    def text(self) -> str:
        raise NotImplementedError

    @property
    def markup(self) -> str:
        return self.text

    @property
    def value(self) -> Any:
        return self.text

    def _values(self, values: Iterable[Any]) -> list["QueryMatch"]:
        return [ValueMatch(self.document, value) for value in values]

    def _in_json_ld(self, path: str, blocks: Iterable[Any]) -> list["QueryMatch"]:
        found: list[Any] = []
        for block in blocks:
            if direct := [] if isinstance(block, str) else find_json(path, block):
                found += direct
                continue
            items = json_ld_items(block)
            within = [value for item in items for value in find_json(path, item)]
            # A filter picks items by their type, whether a block has one of them or a graph.
            found += within or (find_json(path, items) if path.startswith("$[?") else [])
        return self._values(found)

    def _from_lexbor(self, nodes: Iterable[LexborNode]) -> list["QueryMatch"]:
        # lexbor gives a node once for each part of `a, b` that it matches.
        distinct = {node.mem_id: node for node in nodes}
        return [HtmlElementMatch(self.document, node) for node in distinct.values()]

    def _from_parsel(self, results: Iterable["Selector"]) -> list["QueryMatch"]:
        found: list[QueryMatch] = []
        for result in results:
            root = result.root
            if isinstance(root, float):
                if math.isfinite(root):
                    found += self._values([int(root) if root.is_integer() else root])
            elif not hasattr(root, "tag"):
                value = root if isinstance(root, bool) else str(root).strip()
                if value != "":
                    found.append(ValueMatch(self.document, value))
            elif (node := self.document.node_at(root)) is not None:
                found.append(HtmlElementMatch(self.document, node))
            else:
                found.append(XmlElementMatch(self.document, result))
        return found


class ValueMatch(QueryMatch):
    """A JSON value, or a piece of text."""

    __slots__ = ("_value",)

    def __init__(self, document: ParsedDocument, value: Any) -> None:
        self.document = document
        self._value = value

    def css(self, selector: str) -> Sequence[QueryMatch]:
        """In an object a plain name is a key. A string is taken for HTML, as APIs often send."""
        if isinstance(self._value, dict):
            return self._values([self._value[selector]] if selector in self._value else [])
        return self._as_page().css(selector) if isinstance(self._value, str) else ()

    def xpath(self, path: str) -> Sequence[QueryMatch]:
        return self._as_page().xpath(path) if isinstance(self._value, str) else ()

    def jsonpath(self, path: str) -> Sequence[QueryMatch]:
        return self._values(find_json(path, self._value))

    def _as_page(self) -> QueryMatch:
        url, body = self.document.page.base_url, self._value.encode(errors="replace")
        page = Page(url, 200, {"content-type": "text/html"}, body, rendered=True)
        return WholePageMatch(ParsedDocument(page))

    @property
    def text(self) -> str:
        if isinstance(self._value, str):
            return self._value
        return "" if self._value is None else json.dumps(self.value, ensure_ascii=False)

    @property
    def value(self) -> Any:
        return check_depth(self._value) if isinstance(self._value, dict | list) else self._value


class HtmlElementMatch(QueryMatch):
    """An element of the page's lexbor tree."""

    __slots__ = ("_node",)

    def __init__(self, document: ParsedDocument, node: LexborNode) -> None:
        self.document = document
        self._node = node

    def css(self, selector: str) -> Sequence[QueryMatch]:
        if is_native(selector):
            return self._from_lexbor(self._node.css(selector))
        return self._from_parsel(self.document.selector_at(self._node).css(selector))

    def xpath(self, path: str) -> Sequence[QueryMatch]:
        return self._from_parsel(self.document.selector_at(self._node).xpath(path))

    def jsonpath(self, path: str) -> Sequence[QueryMatch]:
        if blocks := json_ld_in(self._node):
            return self._in_json_ld(path, blocks)
        text = self._node.text().strip()
        return self._values(find_json(path, parse_json(text))) if text[:1] in ("{", "[") else ()

    def attribute(self, name: str) -> str | None:
        attributes = self._node.attrs
        return attributes[name] or "" if name in attributes else None

    @property
    def node(self) -> LexborNode:
        return self._node

    @property
    def text(self) -> str:
        return node_text(self._node)

    @property
    def markup(self) -> str:
        return self._node.html or ""


class XmlElementMatch(QueryMatch):
    """An element that only parsel's tree has."""

    __slots__ = ("_selector",)

    def __init__(self, document: ParsedDocument, selector: "Selector") -> None:
        self.document = document
        self._selector = selector

    def css(self, selector: str) -> Sequence[QueryMatch]:
        return self._from_parsel(self._selector.css(selector))

    def xpath(self, path: str) -> Sequence[QueryMatch]:
        return self._from_parsel(self._selector.xpath(path))

    def attribute(self, name: str) -> str | None:
        value: str | None = self._selector.root.get(name)
        return value

    @property
    def node(self) -> LexborNode | None:
        body = parse_html(self.markup.encode()).body
        return body and body.first_child

    @property
    def text(self) -> str:
        root = self._selector.root
        text = "".join(root.itertext()) if isinstance(root.tag, str) else root.text or ""
        return " ".join(text.split())

    @property
    def markup(self) -> str:
        return str(self._selector.get())


class WholePageMatch(QueryMatch):
    """The page itself, where every query starts."""

    __slots__ = ()

    def css(self, selector: str) -> Sequence[QueryMatch]:
        document = self.document
        if document.page.is_html and is_native(selector):
            return self._from_lexbor(document.page.tree.css(selector))
        if document.page.is_html or document.is_xml:
            return self._from_parsel(document.selector.css(selector))
        return ()

    def xpath(self, path: str) -> Sequence[QueryMatch]:
        if self.document.page.is_html or self.document.is_xml:
            return self._from_parsel(self.document.selector.xpath(path))
        return ()

    def jsonpath(self, path: str) -> Sequence[QueryMatch]:
        if body := self.document.json:
            return self._values(find_json(path, body[0]))
        return self._in_json_ld(path, self.document.json_ld)

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def markup(self) -> str:
        return self.document.page.text if self.document.page.is_text else ""
