"""Sample pages and their rows, as trees of elements with cached properties."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from selectolax.lexbor import LexborNode

from crawler_project.extract.css import is_native
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.matches import HtmlElementMatch, QueryMatch, WholePageMatch
from crawler_project.extract.number_text import number_text
from crawler_project.extract.queries import language_of
from crawler_project.infer.pages.names import stable_part, words_of
from crawler_project.infer.pages.value_shapes import tidy
from crawler_project.web.text import node_text
from crawler_project.web.visibility import VisibilityRule

NAMING = (
    "itemprop", "property", "name", "data-testid", "data-test", "data-qa", "data-field",
    "data-test-id", "data-qa-id", "data-cy", "data-e2e", "data-selenium", "data-at", "data-hook",
    "data-auto", "data-automation", "data-automation-id",
)  # fmt: skip
"""Attributes whose value says what an element is."""

_NOT_CONTENT = frozenset({"script", "style", "template", "noscript", "svg", "iframe"})
_NAVIGATION_WORDS = frozenset(
    {"nav", "navigation", "navbar", "menu", "sidebar", "footer", "contentinfo"}
)
_ASIDE_WORD = re.compile(
    r"related|similar|recommend\w*|upsells?|also|promo\w*|banner|advert\w*|ads?|cookies?|newsletter"
    r"|carousel|trending|popular|recent\w*|comments|reviews|cart|basket|minicart|pager|pagination"
    r"|viewed|notices?|nav(?:header|footer)|announcements?"
)
_MAX_DEPTH = 512
"""As deep as a browser nests elements."""


class SampleElement:
    """An element of a sample page.

    There is one object for each node, so that elements compare by identity. lexbor compares nodes
    by their markup.
    """

    def __init__(self, tree: "SampleTree", node: LexborNode) -> None:
        self.tree = tree
        self.node = node
        self.tag = node.tag or ""

    @cached_property
    def attrs(self) -> dict[str, str]:
        return {name: value or "" for name, value in self.node.attributes.items()}

    @cached_property
    def parent(self) -> "SampleElement | None":
        node = self.node.parent
        return self.tree.element(node) if node is not None and node.is_element_node else None

    @cached_property
    def ancestors(self) -> list["SampleElement"]:
        """The nearest first."""
        found: list[SampleElement] = []
        element = self.parent
        while element is not None and len(found) < _MAX_DEPTH:
            found.append(element)
            element = element.parent
        return found

    @cached_property
    def children(self) -> list["SampleElement"]:
        return [self.tree.element(node) for node in self.node.iter() if node.is_element_node]

    @property
    def siblings(self) -> list["SampleElement"]:
        """With the element itself."""
        return self.parent.children if self.parent else [self]

    def walk(self) -> Iterator["SampleElement"]:
        """The element and all the content in it, in document order."""
        stack = [self]
        while stack:
            yield (element := stack.pop())
            stack += (child for child in element.children[::-1] if child.tag not in _NOT_CONTENT)

    @cached_property
    def lines(self) -> str:
        return node_text(self.node)

    @cached_property
    def text(self) -> str:
        return tidy(self.lines)

    @cached_property
    def price_text(self) -> str:
        """The text as a ``price`` step gets it, where ``$24<sup>95</sup>`` is ``$24.95``."""
        return tidy(number_text(self.node, "price"))

    @cached_property
    def own_text(self) -> str:
        """The first text that is directly in the element."""
        nodes = (node for node in self.node.iter(include_text=True) if node.is_text_node)
        return next(filter(None, (tidy(node.text()) for node in nodes)), "")

    @property
    def tail(self) -> str:
        node = self.node.next
        return tidy(node.text()) if node is not None and node.is_text_node else ""

    @cached_property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(self.attrs.get("class", "").split()))

    @cached_property
    def names(self) -> frozenset[str]:
        """What the element is called, without the parts that a tool made up."""
        given = (*self.classes, *(self.attrs.get(name) for name in ("id", "role", *NAMING)))
        return frozenset(filter(None, map(stable_part, filter(None, given))))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for name in self.names for word in words_of(name))

    @cached_property
    def is_hidden(self) -> bool:
        return any(one.starts_hidden for one in (self, *self.ancestors))

    @cached_property
    def starts_hidden(self) -> bool:
        return self.tree.visibility.hides(self.node)

    @cached_property
    def is_aside(self) -> bool:
        """Whether it is in a menu, a banner, a box of other items or the like."""
        return any(one.starts_aside for one in (self, *self.ancestors))

    @cached_property
    def starts_aside(self) -> bool:
        """Whether it is itself a menu, a banner, a box of other items or the like."""
        if self.tag in ("html", "body", "main") or self in self.tree.around_heading:
            return False
        if self.tag in ("header", "footer"):
            return not any(one.tag in ("article", "main", "li") for one in self.ancestors)
        named = self.words & _NAVIGATION_WORDS or any(map(_ASIDE_WORD.fullmatch, self.words))
        return self.tag in ("nav", "aside") or bool(named)

    def distance_to(self, other: "SampleElement") -> int:
        return len({self, *self.ancestors} ^ {other, *other.ancestors})


class SampleTree:
    """The elements of one sample page."""

    def __init__(self, document: ParsedDocument) -> None:
        self.document = document
        self._elements: dict[int, SampleElement] = {}

    def element(self, node: LexborNode) -> SampleElement:
        if (element := self._elements.get(node.mem_id)) is None:
            element = self._elements[node.mem_id] = SampleElement(self, node)
        return element

    @cached_property
    def visibility(self) -> VisibilityRule:
        root = self.document.page.tree.root
        assert root is not None
        return VisibilityRule(root)

    @cached_property
    def heading(self) -> SampleElement | None:
        """The page's own ``h1``, which comes after any that holds the site's name."""
        found = [self.element(node) for node in self.document.page.tree.css("h1")[:2]]
        if not found and len(lesser := self.document.page.tree.css("h2")) == 1:
            return self.element(lesser[0])
        plain = [one for one in found if not any(up.tag == "header" for up in one.ancestors)]
        return next(iter(plain or found[::-1]), None)

    @cached_property
    def around_heading(self) -> set[SampleElement]:
        return set(self.heading.ancestors) if self.heading else set()


class RecordSample:
    """The part of a sample page that holds one record: the whole page, or a row of it."""

    def __init__(self, tree: SampleTree, row: SampleElement | None = None) -> None:
        self.tree = tree
        self.row = row
        top = tree.document.page.tree.root
        assert top is not None
        self.root = row or tree.element(top)
        self._found: dict[str, list[LexborNode]] = {}

    @property
    def scope(self) -> QueryMatch:
        document = self.tree.document
        return HtmlElementMatch(document, self.row.node) if self.row else WholePageMatch(document)

    @cached_property
    def elements(self) -> list[SampleElement]:
        return list(self.root.walk())

    @cached_property
    def short_texts(self) -> set[str]:
        return {one.own_text for one in self.elements if len(one.own_text) <= 60}

    @cached_property
    def own_texts(self) -> set[str]:
        """The elements' own texts, without those of menus, which every page repeats."""
        return {one.own_text for one in self.elements if self.row or not one.is_aside}

    def ancestors_of(self, element: SampleElement) -> list[SampleElement]:
        """As far as the row, or the body."""
        above = element.ancestors
        return above[: above.index(self.root) + bool(self.row)] if self.root in above else []

    def find(self, query: str) -> Iterator[SampleElement]:
        """The empty query finds the row itself."""
        if query not in self._found:
            self._found[query] = self._nodes(query)
        return map(self.tree.element, self._found[query])

    def _nodes(self, query: str) -> list[LexborNode]:
        if not query:
            return [self.root.node]
        if language_of(query) == "xpath":
            found = self.scope.xpath(query)
            return [match.node for match in found if isinstance(match, HtmlElementMatch)]
        return self.root.node.css(query) if is_native(query) else []


Samples = Sequence[RecordSample]
"""The first is the one that the example values were taken from."""
SampledElement = tuple[SampleElement, RecordSample]
