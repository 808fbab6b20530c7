"""Markdown cut at headings and to a size, into chunks that are each valid Markdown."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from semantic_text_splitter import MarkdownSplitter

# Without "reference", link definitions are paragraphs, and so every line belongs to a block.
_BLOCKS = MarkdownIt("js-default").disable(["inline", "reference"])
_INLINE = MarkdownIt("js-default")
_LISTS = ("bullet_list_open", "ordered_list_open")
_LIST_MARKER = re.compile(r" *(?:[-+*]|\d+[.)])(?: {1,4}(?! )| ?)")
_QUOTE_MARKER = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_PADDING = re.compile(r"(?<= ) +|(?<=---)-+(?=:? *\|)")
_MAX_NESTING = 12


class Chunk(NamedTuple):
    """A part of a document, with the headings that it is under, outermost first."""

    headings: tuple[str, ...]
    text: str


class _MarkdownBlock(NamedTuple):
    token: Token
    text: str
    gap: str
    """What separates it from the block before."""


class _ChunkPiece(NamedTuple):
    text: str
    gap: str | None
    """What joins it to the piece before. With ``None`` it starts a chunk."""


def chunks_of(markdown: str, size: int) -> Iterator[Chunk]:
    """Chunks of at most ``size`` characters, in order. No section shares one with another.

    Nothing is left out or repeated, except that each part of a code block has its fences, and each
    part of a table its header.
    """
    for headings, blocks in _sections(re.sub(r"\r\n?", "\n", markdown)):
        for text in _fit(blocks, size):
            yield Chunk(headings, text)


def _sections(markdown: str) -> Iterator[tuple[tuple[str, ...], list[_MarkdownBlock]]]:
    """A heading that is followed at once by a deeper one joins that one's section."""
    path: dict[str, str] = {}
    section: list[_MarkdownBlock] = []
    for block in _blocks(markdown):
        if block.token.type == "heading_open":
            level, last = block.token.tag, section[-1].token if section else None
            if last and not (last.type == "heading_open" and last.tag < level):
                yield tuple(filter(None, path.values())), section
                section = []
            path = {outer: name for outer, name in path.items() if outer < level}
            path[level] = _heading_text(block.text)
        section.append(block)
    yield tuple(filter(None, path.values())), section


def _heading_text(heading: str) -> str:
    [inline] = _INLINE.parseInline(_BLOCKS.parse(heading)[1].content)
    parts = (" " if "break" in part.type else part.content for part in inline.children or ())
    return " ".join("".join(parts).split())


def _blocks(markdown: str, level: int = 0) -> list[_MarkdownBlock]:
    """The blocks at this level of nesting. Between them they have every line that is not blank."""
    lines = markdown.split("\n")
    tokens = _BLOCKS.parse(markdown)
    starts = {token.map[0]: token for token in tokens if token.level == level and token.map}
    blocks = []
    for (start, token), end in zip(starts.items(), [*starts, len(lines)][1:], strict=True):
        if text := "\n".join(lines[start:end]).rstrip():
            blocks.append(_MarkdownBlock(token, text, "\n" if lines[start - 1].strip() else "\n\n"))
    return blocks


def _fit(blocks: Sequence[_MarkdownBlock], size: int, used: int = 0, depth: int = 0) -> list[str]:
    """The blocks as texts within ``size``. The first tries to leave ``used`` characters free."""
    pieces: list[_ChunkPiece] = []
    before = used
    for block in blocks:
        if len(block.text) <= size:
            pieces.append(_ChunkPiece(block.text, block.gap))
        elif parts := _cut(block, size, before if before < size // 2 else 0, depth):
            pieces += [
                _ChunkPiece(parts[0], block.gap),
                *(_ChunkPiece(part, None) for part in parts[1:]),
            ]
        before += len(block.text) + 2
    return _pack(pieces, size, used)


def _cut(block: _MarkdownBlock, size: int, used: int, depth: int) -> list[str]:
    kind = block.token.type
    if kind in ("fence", "code_block"):
        return _cut_code(block, size, used)
    if kind == "table_open":
        return _cut_table(block.text, size, used)
    if kind in _LISTS:
        return _fit(_blocks(block.text, level=1), size, used, depth)
    if depth < _MAX_NESTING and kind == "blockquote_open":
        inner = _blocks(_QUOTE_MARKER.sub("", block.text))
        return [_quoted(part, size) for part in _fit(inner, size - size // 8, used, depth + 1)]
    if depth < _MAX_NESTING and kind == "list_item_open":
        return _cut_item(block.text, size, used, depth + 1)
    return _cut_prose(block.text, size - used)


def _cut_prose(text: str, size: int) -> list[str]:
    """At sentences, or else at words."""
    return MarkdownSplitter(size).chunks(text)


def _quoted(text: str, size: int) -> str:
    quoted = "> " + text.replace("\n", "\n> ")
    return quoted if len(quoted) <= size else text


def _cut_item(item: str, size: int, used: int, depth: int) -> list[str]:
    """Later parts lose their indent, which would make them code once the marker is gone."""
    marker = _LIST_MARKER.match(item)
    width = marker.end() if marker else 0
    inner = re.sub(rf"\n {{1,{width or 1}}}", "\n", item[width:])
    parts = _fit(_blocks(inner), size, used + size // 8, depth)
    first = item[:width] + "".join(parts[:1]).replace("\n", "\n" + " " * width)
    return [first, *parts[1:]] if len(first) <= size else [item[:width].strip(), *parts]


def _cut_code(block: _MarkdownBlock, size: int, used: int) -> list[str]:
    code = block.token.content.removesuffix("\n")
    # No part of the code, not even of a line that is cut, can close a fence of this length.
    mark = "~" if "`" in block.token.info else "`"
    fence = mark * max([3, *(len(run) + 1 for run in re.findall(f"{mark}+", code))])
    opening, closing = f"{fence}{block.token.info}\n", f"\n{fence}"
    room = size - len(opening) - len(closing)
    if room < size // 4:
        return _cut_prose(block.text, size)
    lines = [
        _ChunkPiece(line[start : start + room], None if start else "\n")
        for line in code.split("\n")
        for start in range(0, len(line) or 1, room)
    ]
    return [opening + part + closing for part in _pack(lines, room, used)]


def _cut_table(table: str, size: int, used: int) -> list[str]:
    """A row that has no room for the header beside it goes without."""
    names, rule, *rows = table.split("\n")
    header = _PADDING.sub("", f"{names}\n{rule}\n")
    room = size - len(header)
    lines = [_ChunkPiece(row, "\n") for row in rows]
    parts = []
    for number, part in enumerate(_pack(lines, room, used) or [""]):
        if len(part) <= room:
            parts.append((header + part).rstrip())
        else:
            for text in [part] if number else [header.rstrip(), part]:
                parts += [text] if len(text) <= size else _cut_prose(text, size)
    return list(filter(None, parts))


def _pack(pieces: Sequence[_ChunkPiece], size: int, used: int) -> list[str]:
    """Join pieces into texts within ``size``. A larger piece stays alone.

    Where a text must end, it does so in its second half, before the piece with the lowest hash.
    Filling each text to the limit would let one edit move every later cut.
    """
    texts, start = [], 0
    while start < len(pieces):
        length, end, cuts = used + len(pieces[start].text), start + 1, []
        while end < len(pieces) and (gap := pieces[end].gap) is not None:
            if length >= size // 2:
                cuts.append(end)
            length += len(gap) + len(pieces[end].text)
            if length > size:
                end = min(cuts, key=lambda at: zlib.crc32(pieces[at].text.encode()), default=end)
                break
            end += 1
        rest = (f"{piece.gap}{piece.text}" for piece in pieces[start + 1 : end])
        texts.append(pieces[start].text + "".join(rest))
        start, used = end, 0
    return texts
