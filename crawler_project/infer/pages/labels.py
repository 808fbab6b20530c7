"""The words beside a value that say what it is, and XPaths that go by them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler_project.infer.pages.samples import RecordSample, SampleElement
from crawler_project.infer.pages.value_shapes import ValueShape, shape_of, tidy

_MAX_LENGTH = 50
_TAGS = frozenset({"dt", "th", "label"})
_WORDS = frozenset({"label", "lbl", "key", "term", "caption"})
_TRAIL_WORDS = frozenset({"breadcrumb", "breadcrumbs", "crumbs"})
_INLINE = re.compile(r"([^\W\d][^:：]{0,30})[:：]\s")
_NAME = re.compile(r"[a-z][a-z\d-]*")


class ValueLabel(NamedTuple):
    """Text beside a value that says what it is, such as "Weight:"."""

    text: str
    is_sure: bool
    """Whether it is marked as a label. Otherwise it may be another field's value."""
    paths: list[str]
    """XPaths to the value, the strictest first."""
    is_paired: bool = True
    """Whether it and the value have an element to themselves."""
    positions: int = 0
    """How many of their steps below the label's neighbour go by position."""


def label_of(element: SampleElement, sample: RecordSample) -> ValueLabel | None:
    """The label of the value in ``element``: a column heading, or the text next to it."""
    start = ".//" if sample.row else "//"
    outers = [element, *sample.ancestors_of(element)][:4]
    for depth, outer in enumerate(outers):
        if outer is sample.root or outer.tag == "body":
            break
        down = path_down(outers[:depth])
        if not sample.row and (heading := _column_heading(outer)):
            own = f"th[normalize-space()={literal(spaced(heading.node))}]"
            cell = f"*[count(ancestor::table[1]//{own}/preceding-sibling::*) + 1]"
            return ValueLabel(heading.text, True, [f"//table[.//{own}]//tr[td]/{cell}{down}"])
        if neighbour := _neighbour(outer):
            node, axis = neighbour
            text = tidy(node.text())
            heading = element.tree.heading
            if heading and node.mem_id == heading.node.mem_id:
                return None
            if len(text) > _MAX_LENGTH or shape_of(text) is not ValueShape.TEXT:
                return None
            to_value = f"/{axis}-sibling::{_name(outer)}[1]{down}"
            tests = text_tests(node, "text()" if node.is_text_node else _name(node))
            paths = [f"{start}{test}{to_value}" for test in tests]
            is_paired = outer.tag == "td" or sum(bool(one.text) for one in outer.siblings) <= 2
            is_sure = _is_marked(node, text, outer)
            if not is_sure and is_value(node, sample):
                return None
            return ValueLabel(text, is_sure, paths, is_paired, down.count("["))
    return None


def is_value(node: LexborNode, sample: RecordSample) -> bool:
    """Whether unmarked text is the page's own: a repeat of its heading, or a step of its trail."""
    heading, text = sample.tree.heading, tidy(node.text())
    if sample.row or heading is None:
        return False
    if node.is_element_node:
        element = sample.tree.element(node)
        around = (element, *element.ancestors[:4])
        if heading in around or any(one.words & _TRAIL_WORDS for one in around):
            return True
    return text == heading.text or (" " in text and text in heading.text)


def path_down(line: Sequence[SampleElement]) -> str:
    """XPath steps to the first of the elements, each of which is a child of the next."""
    return "".join(f"/{_step(one)}" for one in line[::-1])


def inline_label(element: SampleElement) -> str | None:
    """The label at the start of the element's own text, as in ``Weight: 2 kg``."""
    found = _INLINE.match(element.text)
    return found[1] if found else None


def text_tests(node: LexborNode, name: str) -> list[str]:
    """Steps that find the node by its words, and by their start, for "Authors" and "Tags (3)"."""
    text = spaced(node)
    tests = [f"{name}[normalize-space()={literal(text)}]"]
    stem = re.sub(r"s?\W*(?:\d.*)?$", "", text)
    if len(stem) > 2:
        tests.append(f"{name}[starts-with(normalize-space(), {literal(stem)})]")
    return tests


def spaced(node: LexborNode) -> str:
    """What XPath's ``normalize-space`` gives, which leaves a no-break space alone."""
    return re.sub(r"[ \t\r\n]+", " ", node.text()).strip(" ")


def literal(text: str) -> str:
    """The text as an XPath string literal."""
    text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)  # libxml2 refuses these.
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def _neighbour(outer: SampleElement) -> tuple[LexborNode, str] | None:
    """The text before the element or, where it leads a pair as in "12 followers", after it."""
    node = outer.node.prev
    while node is not None:
        if (node.is_text_node or node.is_element_node) and re.search(r"\w", node.text()):
            return node, "following"
        node = node.prev
    worded = [one for one in outer.siblings if one.text]
    if len(worded) == 2 and worded[0] is outer and re.search(r"\d", outer.text[:3]):
        return worded[1].node, "preceding"
    return None


def _is_marked(node: LexborNode, text: str, outer: SampleElement) -> bool:
    if text.endswith((":", "：")):
        return True
    if node.is_text_node:
        return False
    label = outer.tree.element(node)
    return label.tag in _TAGS or bool(label.words & _WORDS)


def _column_heading(cell: SampleElement) -> SampleElement | None:
    table = next((one for one in cell.ancestors[:3] if one.tag == "table"), None)
    first = table.node.css_first("tr") if table and cell.tag == "td" else None
    headings = cell.tree.element(first).children if first is not None else []
    if len(headings) != len(cell.siblings) or any(one.tag != "th" for one in headings):
        return None
    # Under "Feature" and "Value", the row's first cell is the label.
    is_pair = len(headings) == 2 and cell.parent is not None and len(cell.parent.siblings) > 2
    heading = headings[cell.siblings.index(cell)]
    return heading if heading.text and not is_pair and cell.siblings[0].tag != "th" else None


def _name(node: SampleElement | LexborNode) -> str:
    return node.tag if node.tag and _NAME.fullmatch(node.tag) else "*"


def _step(element: SampleElement) -> str:
    alike = [one for one in element.siblings if one.tag == element.tag]
    return _name(element) + (f"[{alike.index(element) + 1}]" if len(alike) > 1 else "")
