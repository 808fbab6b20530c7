"""Content that a server sends away from its place: streamed segments, and ``<noscript>`` pages.

A server that streams writes a fallback first. The content follows at the end of the body, hidden,
with a script that swaps the two. That swap is made here, with no browser.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.web.visibility import STAND_IN, UNSEEN_TAGS, remove_hidden

_PLACE_ID = re.compile(r"[BPH]:[\da-f]+$|^pl-[\d-]+$")
_REACT_ID = re.compile(r"(.*)S:([\da-f]+)")
_REACT_CALL = re.compile(r'\$R[CRS]\(\s*["\']([^"\']+)["\']\s*,\s*["\']([^"\']+)["\']')
_REACT_OPENINGS = frozenset({"$", "$?", "$!", "$~"})
_NOTICE = re.compile(r"\s*loading[\w ]{0,30}[.…]*\s*", re.I)
_FRAME = ", ".join(sorted(UNSEEN_TAGS - {"-comment"} | {"header", "nav", "footer", "aside"}))
_BLOCKS = "p, li, tr, pre, article, h1, h2, h3"
_POST_PARTS = "article, pre, time, [itemprop], .post"
_FEW_SENTENCES = 100
_PAGE_CHARS = 800


def place_segments(tree: LexborHTMLParser) -> None:
    """Put what React, Solid, Hono and Blazor stream in the place of its fallback."""
    templates = tree.tags("template")
    places = {template.id: template for template in reversed(templates) if template.id}
    if any("B:" in name or "P:" in name for name in places):
        _place_react(tree, places)
    # A segment in a template may hold the places of later ones.
    for template in templates:
        attributes = template.attrs
        if place := places.pop(f"pl-{template.id}", None):
            _swap(place, _until(place, f"pl-{template.id}"), template, places)
        elif place := places.pop(attributes.sget("data-hono-target"), None):
            _swap(place, _react_fallback(place), template, places)
        elif component := attributes.sget("blazor-component-id"):
            for node in tree.root.traverse() if tree.root else ():
                if node.is_comment_node and node.comment_content == f"bl:{component}":
                    _swap(node, _until(node, f"/bl:{component}"), template, places, keep=True)
                    break


def has_pending_segment(tree: LexborHTMLParser) -> bool:
    """Whether the place of a segment is still there after ``place_segments``."""
    return any(_PLACE_ID.search(template.id or "") for template in tree.tags("template"))


def _place_react(tree: LexborHTMLParser, places: dict[str, LexborNode]) -> None:
    calls = (call for node in tree.tags("script") for call in _REACT_CALL.findall(node.text()))
    paired = {one: other for call in calls for one, other in (call, call[::-1])}
    for segment in tree.css("[id*='S:']"):
        if not (match := _REACT_ID.fullmatch(segment.id or "")):
            continue
        names = [paired.get(match[0]) or f"{match[1]}{kind}:{match[2]}" for kind in "BP"]
        if (name := next((name for name in names if name in places), None)) is None:
            continue
        place = places.pop(name)
        if not _is_inside(place, segment):
            _swap(place, _react_fallback(place) if "B:" in name else [], segment, places)


def _swap(
    place: LexborNode,
    fallback: list[LexborNode],
    segment: LexborNode,
    places: dict[str, LexborNode],
    *,
    keep: bool = False,
) -> None:
    """``keep`` leaves ``place`` in the tree, for a later segment to replace this one."""
    content = segment.template_fragments()[0] if segment.tag == "template" else segment
    children = list(content.iter(include_text=True))
    for child in reversed(children):
        place.insert_after(child, move=True)
        if content is not segment and child.is_element_node:
            places.update((inner.id, inner) for inner in child.css("template[id]") if inner.id)
    for node in (*fallback, segment) if keep else (*fallback, segment, place):
        node.decompose(recursive=False)


def _react_fallback(place: LexborNode) -> list[LexborNode]:
    """What follows ``place`` within its boundary, or else only the notice right after it."""
    nodes: list[LexborNode] = []
    depth = 0
    for node in _following(place):
        mark = node.comment_content if node.is_comment_node else None
        depth += (mark in _REACT_OPENINGS) - (mark == "/$")
        if depth < 0:
            return nodes
        nodes.append(node)
    return [node for node in nodes[:1] if node.is_text_node or _NOTICE.fullmatch(node.text())]


def _until(place: LexborNode, comment: str) -> list[LexborNode]:
    nodes: list[LexborNode] = []
    for node in _following(place):
        if node.is_comment_node and node.comment_content == comment:
            return nodes
        nodes.append(node)
    return []


def _following(node: LexborNode) -> Iterator[LexborNode]:
    other = node.next
    while other is not None:
        yield other
        other = other.next


def _is_inside(node: LexborNode | None, box: LexborNode) -> bool:
    while node is not None and node.mem_id != box.mem_id:
        node = node.parent
    return node is not None


def mark_stand_in(tree: LexborHTMLParser) -> None:
    """Mark the ``<noscript>`` elements that hold a page which has little else, as forums' do."""
    candidates = [node for node in tree.tags("noscript") if _has_content(node)]
    if not candidates or tree.body is None:
        return
    rest = tree.body.clone()
    for node in rest.css(f"{_FRAME}, noscript"):
        node.decompose(recursive=False)
    remove_hidden(rest)
    if _size(rest) < min(_PAGE_CHARS, sum(map(_size, candidates))):
        for node in candidates:
            node.attrs[STAND_IN] = ""


def _has_content(noscript: LexborNode) -> bool:
    """Whether it has blocks of text that are more than a request to turn JavaScript on."""
    if len(noscript.text()) < _FEW_SENTENCES or len(noscript.css(_BLOCKS)) < 2:
        return False
    copy = noscript.clone()
    for node in copy.css(_FRAME):
        node.decompose(recursive=False)
    text = " ".join(copy.text().split())
    is_request = len(text) < _PAGE_CHARS and "javascript" in text[: 2 * _FEW_SENTENCES].lower()
    is_thread_about_it = copy.css_first(_POST_PARTS) and "enable javascript" not in text.lower()
    return len(text) >= _FEW_SENTENCES and bool(is_thread_about_it or not is_request)


def _size(node: LexborNode) -> int:
    return len(" ".join(node.text().split()))
