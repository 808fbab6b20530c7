"""lxml's tree of a whole document. Left alone, libxml2 stops in silence at 2,048 levels."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree, html

from crawler_project.errors import UnreadableError

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_NAME = re.compile(r"""[\x00-\x20&<>/"'{}\ufffe\uffff]""")


def html_root(markup: str, base_url: str | None = None) -> html.HtmlElement:
    """The root that parsel would give, at any depth."""
    body = _as_bytes(markup)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(body, parser, base_url=base_url)
    if _met_limit(parser):
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True, target=_DeepTreeBuilder())
        root = etree.fromstring(body, parser)
        root.getroottree().docinfo.URL = base_url
    return html.Element("html") if root is None else root


def xml_root(markup: str) -> Any:
    """Raises ``UnreadableError`` where parsel would give only the start of the document."""
    parser = etree.XMLParser(encoding="utf-8", huge_tree=True, recover=True, resolve_entities=False)
    root = etree.fromstring(_as_bytes(markup), parser)
    if _met_limit(parser):
        raise UnreadableError("the XML is nested too deeply, or a part of it is too large")
    return etree.Element("html") if root is None else root


def _as_bytes(markup: str) -> bytes:
    return markup.strip().replace("\x00", "").encode(errors="replace") or b"<html/>"


def _met_limit(parser: Any) -> bool:
    """Older releases of libxml2 have no code for it."""
    return any(
        error.type_name == "ERR_RESOURCE_LIMIT" or error.message.startswith("Excessive depth")
        for error in parser.error_log
    )


class _DeepTreeBuilder:
    """A parser target, to which the limit does not apply. lxml is stricter about characters."""

    def __init__(self) -> None:
        self._builder = etree.TreeBuilder(parser=html.HTMLParser())
        self._depth = 0
        self._root: Any = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        valid = {_name(name): _NOT_XML.sub(" ", value) for name, value in attributes.items()}
        element = self._builder.start(_name(tag), valid)
        if self._root is None:
            self._root = element

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._builder.end(_name(tag))

    def data(self, text: str) -> None:
        if self._depth:
            self._builder.data(_NOT_XML.sub(" ", text))

    def comment(self, text: str) -> None:
        if self._depth:
            self._builder.comment(re.sub(r"-(?=-|\Z)", "- ", _NOT_XML.sub(" ", text)))

    def close(self) -> Any:
        return self._root


def _name(name: str) -> str:
    return _NOT_IN_NAME.sub("_", name)
