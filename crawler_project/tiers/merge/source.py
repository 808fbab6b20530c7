"""A document as Scrapy's selectors see it, with the place of each node in the markup."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from crawler_project.web.lxml_tree import html_root

TEXT = "#text"
CODE_TAGS = frozenset({"script", "style", "iframe", "noembed", "noframes"})
"""Their content is not text of the page."""
RAW_TAGS = CODE_TAGS | {"textarea", "title", "xmp"}
"""Their content is not markup, so each is one token from its start tag to its end tag."""

_VOID_TAGS = {"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta"}
_VOID_TAGS |= {"param", "source", "track", "wbr"}
_ROW_TAGS = ("li", "tr", "article", "option", "a")
_TAG_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+"""
START_TAG = re.compile(rf"<([a-zA-Z][^\s/>]*+){_TAG_REST}(?:>|\Z)")
_TOKEN = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))"
    rf"|<({'|'.join(sorted(RAW_TAGS))})(?=[\s/>]){_TAG_REST}(?<!/)>.*?(?:</\1(?=[\s/>])[^>]*>?|\Z)"
    rf"|</?[a-z]{_TAG_REST}(?:>|\Z)|<[!?/][^>]*>?|(?:[^<]++|<(?![a-z!?/]))++",
    re.I | re.S,
)
_IS_MARKUP = re.compile(r"<[a-zA-Z!?/]")
_MARK = "tiercrawl:"


@dataclass(eq=False, slots=True)
class SourceNode:
    """An element or a run of text, which spans the tokens from ``first`` to ``last``."""

    tag: str
    parent: "SourceNode | None" = field(repr=False)
    attributes: dict[str, str] = field(default_factory=dict)
    value: str = ""
    """The characters of a run of text, or of an element in ``RAW_TAGS``."""
    first: int = -1
    """-1 for an element that the parser implied."""
    last: int = -1
    end_tag: str = ""
    """The end tag that the markup left out, if it did."""
    children: list["SourceNode"] = field(default_factory=list, repr=False)
    index: int = 0
    end: int = 0
    """The node and its descendants are ``nodes[index:end]`` of the tree."""

    @property
    def kind(self) -> tuple[str, str]:
        return self.tag, self.attributes.get("class", "")

    def holds(self, other: "SourceNode") -> bool:
        return self.index <= other.index < self.end

    def ancestors(self) -> Iterator["SourceNode"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


class SourceTree:
    """libxml2's tree of some markup. Comments and blank text are tokens, but not nodes."""

    def __init__(self, markup: str) -> None:
        self.tokens = [found[0] for found in _TOKEN.finditer(markup)]
        self.nodes: list[SourceNode] = []
        parent: SourceNode | None = None
        for event, element, position in _walk(self.tokens):
            if event == "start":
                value = (element.text or "") if element.tag in RAW_TAGS else ""
                attributes = dict(element.items())
                parent = SourceNode(element.tag, parent, attributes, value, position, position)
                self._add(parent)
            elif parent and event == "end":
                self._close(parent)
                parent = parent.parent
            elif parent:
                parent.last, token = position, self.tokens[position]
                if token.strip() and not _IS_MARKUP.match(token):
                    self._add_text(parent, position)
        self._offsets, pieces = [0], []
        for node in self.nodes:
            pieces.append("" if node.tag in CODE_TAGS else "".join(node.value.split()))
            self._offsets.append(self._offsets[-1] + len(pieces[-1]))
        self._text = "".join(pieces)

    def _add(self, node: SourceNode) -> None:
        node.index, node.end = len(self.nodes), len(self.nodes) + 1
        self.nodes.append(node)
        if node.parent:
            node.parent.children.append(node)

    def _add_text(self, parent: SourceNode, at: int) -> None:
        """React writes ``$<!-- -->19`` on the server, and may write ``$19`` in the browser."""
        run, value = self.nodes[-1], unescape(self.tokens[at])
        between = (token.strip() for token in self.tokens[run.last + 1 : at])
        is_same_run = run.tag == TEXT and run.parent is parent
        if is_same_run and all(token[:4] in ("<!--", "") for token in between):
            run.value, run.last = run.value + " " * (at > run.last + 2) + value, at
        else:
            self._add(SourceNode(TEXT, parent, {}, value, at, at))

    def _close(self, node: SourceNode) -> None:
        node.end = len(self.nodes)
        if node.tag in _VOID_TAGS and not node.children:
            node.last = node.first
        elif node.first >= 0 and node.tag not in RAW_TAGS:
            following = "".join(self.tokens[node.last + 1 : node.last + 2])
            if following.lower().rstrip("> \t\r\n") == f"</{node.tag}":
                node.last += 1
            elif not self.tokens[node.first].endswith("/>"):
                node.end_tag = f"</{node.tag}>"
        if node.parent:
            node.parent.last = max(node.parent.last, node.last)

    def within(self, node: SourceNode) -> list[SourceNode]:
        """The node and its descendants, in the order of the document."""
        return self.nodes[node.index : node.end]

    def text(self, node: SourceNode) -> str:
        """All the text in the node, without white space."""
        return self._text[self._offsets[node.index] : self._offsets[node.end]]

    def words(self, node: SourceNode) -> str:
        """All the text in the node, with single spaces."""
        values = (one.value for one in self.within(node) if one.tag not in CODE_TAGS)
        return " ".join(" ".join(values).split())

    def is_repeated(self, row: SourceNode) -> bool:
        """Whether the first rows of its list all say what it says, as sample rows do."""
        alike = (node for node in (row.parent or row).children if node.kind == row.kind)
        return {self.text(node) for node in islice(alike, 3)} == {self.text(row)}

    @cached_property
    def rows(self) -> set[SourceNode]:
        """The elements that are one of several alike, as the items of a list are."""
        kinds = Counter((node.parent, node.kind) for node in self.nodes)
        return {
            node
            for node in self.nodes
            if node.tag not in (TEXT, "td", "th")
            and kinds[node.parent, node.kind] > (1 if node.kind[1] or node.tag in _ROW_TAGS else 2)
        }


def parse(tokens: Sequence[str]) -> tuple[HtmlElement, dict[int, HtmlElement]]:
    """The root that a selector would have for the tokens, and the element that each opens."""
    root = html_root("".join(tokens))
    starts = [position for event, _, position in _walk(tokens) if event == "start"]
    elements = zip(starts, root.iter(etree.Element), strict=False)
    return root, {at: element for at, element in elements if at >= 0}


def _walk(tokens: Sequence[str]) -> list[tuple[str, HtmlElement, int]]:
    """The starts and ends of the elements, and between them where each token ends.

    libxml2 gives no positions. So a comment is put after each token, which moves nothing else.
    """
    marked = "".join(f"{token}<!--{_MARK}{at}-->" for at, token in enumerate(tokens))
    events: list[tuple[str, HtmlElement, int]] = []
    opened = None
    for event, element in etree.iterwalk(html_root(marked), ("start", "end", "comment")):
        if event != "comment":
            opened = len(events) if event == "start" else opened
            events.append((event, element, -1))
            continue
        number = (element.text or "").removeprefix(_MARK)
        if number == element.text or not number.isdecimal() or int(number) >= len(tokens):
            continue
        tag = START_TAG.match(tokens[int(number)])
        if opened is not None and tag and tag[1].lower() == events[opened][1].tag:
            events[opened] = "start", events[opened][1], int(number)
        opened = None
        events.append(("token", element, int(number)))
    return events
