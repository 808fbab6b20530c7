"""HTML parsing that refuses markup on which the standard's algorithm would take minutes.

Most tags make the parser search its open elements, and unclosed formatting elements are copied
into every later block. A parse cannot be interrupted, so a large page is first tried in slices.
Each slice starts with the tags that the last left open, and so the parser itself says what nests.
"""

import re
from collections import Counter
from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler_project.errors import NestingError

MAX_DEPTH = 10_000
_MAX_STEPS = 500_000_000
"""Tags times their depth, which is about two seconds of parsing."""
_USUAL_DEPTH = 100
_MAX_FORMATTING = 3000
_MAX_COPIES = 1_000_000
_ALIKE_COPIED = 3
_SLICE_TAGS = 2000
_MANY_OPTIONS = 1000

_FORMATTING = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_FORMATTING_TAGS = frozenset(_FORMATTING.split("|"))
# Of those that are alike, only three are copied. It takes attributes to have more.
# A tag is matched to its end only if that is beyond doubt.
_FORMATTING_WITH_ATTRIBUTES = re.compile(
    rf'<(?i:{_FORMATTING})(?:(?: [\w-]++="[^"<>]*+")++>|[\s/])'.encode()
)
_HEADINGS = frozenset(f"<h{level}>" for level in range(1, 7))
_OPTION = re.compile(rb"<(?i:option)")
_HIDES_MARKS = re.compile(rb"<(/?)(?:template|frameset)(?=[\s/>])", re.IGNORECASE)
# A template goes wherever the parser is, even between rows. Text reopens formatting elements.
_MARKS = b"<template></template>x<template>"
_RAW_TEXT = (b"style", b"textarea", b"title", b"iframe", b"xmp", b"noembed", b"noframes")
_ENDINGS = (
    (b"", b""),
    (b">", b"</x "),
    (b"-->", b"<!--"),
    (b"--></script>", b"<script>"),
    (b'">', b'</x x="'),
    (b"'>", b"</x x='"),
    (b"]]>", b"<![CDATA["),
    *((b"</%b>" % tag, b"<%b>" % tag) for tag in _RAW_TEXT),
)
"""What a slice may stop inside: how to end that, and how to start it again."""


def parse_html(markup: bytes, *, scripting: bool = False) -> LexborHTMLParser:
    """The tree of markup that ``check_nesting`` has passed."""
    # To fill <selectedcontent>, lexbor goes through all of a list's options for each one.
    has_long_list = len(markup) > 7 * _MANY_OPTIONS and len(_OPTION.findall(markup)) > _MANY_OPTIONS
    options = LexborDocumentOptions.WO_EVENTS if has_long_list else LexborDocumentOptions.UNDEF
    return LexborHTMLParser(markup, options=options, scripting=scripting)


def check_nesting(markup: bytes) -> None:
    """Raise ``NestingError`` if the markup nests too deeply to be parsed in a few seconds."""
    if _has_few_tags(markup):
        return
    markup = _HIDES_MARKS.sub(rb"<\1object", markup)
    start, size, steps, copies, reopening = 0, _SLICE_TAGS, 0, 0, b""
    while start < len(markup):
        piece = re.compile(rb"(?:<?[^<]*+){%d}" % size).match(markup, start)
        assert piece
        if not (parsed := _parse_slice(reopening + piece[0])):
            return  # The rest is text, as after <plaintext>.
        tree, restart = parsed
        opened, pending = _open_elements(tree)
        depth = len(opened) + len(pending)
        if depth > MAX_DEPTH:
            raise NestingError(f"elements are nested over {MAX_DEPTH:,} deep")
        steps += max(0, depth - _USUAL_DEPTH) * (size + depth // 2)
        if steps > _MAX_STEPS:
            raise NestingError(f"too many elements are nested some {depth:,} deep")
        formatting = {tag for tag in opened + pending if " " in tag}
        if len(formatting) > _MAX_FORMATTING:
            raise NestingError(f"over {_MAX_FORMATTING:,} different formatting tags are unclosed")
        if formatting:
            made = len(tree.css(_FORMATTING.replace("|", ",")))
            copies += max(0, made - depth - 4 * size)
        if copies > _MAX_COPIES:
            raise NestingError(f"unclosed formatting tags make over {_MAX_COPIES:,} elements")
        closed = ["<span>", *pending, "</span>"] if pending else []
        reopening = "".join(opened + closed).encode() + restart
        start, size = piece.end(), min(_SLICE_TAGS, _MAX_COPIES // (len(formatting) + 1))


def _has_few_tags(markup: bytes) -> bool:
    """Whether the markup is within the limits however its tags nest, as most pages are."""
    tags = markup.count(b"<")
    if tags <= _SLICE_TAGS:
        return True
    if tags > 2 * MAX_DEPTH or (tags > MAX_DEPTH and tags - markup.count(b"</") > MAX_DEPTH):
        return False
    counts = Counter(_FORMATTING_WITH_ATTRIBUTES.findall(markup)).items()
    copied = sum(min(count, _ALIKE_COPIED) if tag[-1:] == b">" else count for tag, count in counts)
    return tags * copied <= _MAX_COPIES


def _parse_slice(markup: bytes) -> tuple[LexborHTMLParser, bytes] | None:
    """A tree with both marks, and what restarts the comment, script or tag that was cut."""
    for ending, restart in _ENDINGS:
        tree = LexborHTMLParser(markup + ending + _MARKS, options=LexborDocumentOptions.WO_EVENTS)
        if len(tree.tags("template")) == 2:
            return tree, restart
    return None


def _open_elements(tree: LexborHTMLParser) -> tuple[list[str], list[str]]:
    """The start tags of the open elements, and of the formatting that later text would get."""
    # In a table, the text and its formatting are moved in front of the first mark.
    opened, with_text = sorted(tree.tags("template"), key=_follows_text)
    around = _ancestors(opened)
    known = {node.mem_id for node in around}
    pending = [node for node in _ancestors(with_text) if node.mem_id not in known]
    tags: list[str] = []
    in_select = False
    for node in around:
        tag = _start_tag(node)
        if node.next:  # An open element has one only if it was moved out of that open table.
            tags.append("<table>")
        elif (in_select and tag == "<select>") or (tags and {tag, tags[-1]} <= _HEADINGS):
            tags.append("<object>")  # Misnested formatting got it there; alone it would not nest.
        tags.append(tag)
        in_select = in_select or tag == "<select>"
    return tags, [_start_tag(node) for node in pending if node.tag in _FORMATTING_TAGS]


def _follows_text(mark: LexborNode) -> bool:
    return mark.next is None and mark.prev is not None and mark.prev.is_text_node


def _ancestors(node: LexborNode) -> list[LexborNode]:
    """From the outermost one below the body."""
    found = []
    while (parent := node.parent) is not None:
        found.append(node := parent)
    return found[-4::-1]


def _start_tag(node: LexborNode) -> str:
    attributes = node.attributes.items() if node.tag in _FORMATTING_TAGS else ()
    written = "".join(f' {name}="{escape(value or "")}"' for name, value in attributes)
    return f"<{node.tag}{written}>"
