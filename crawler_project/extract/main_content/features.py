"""What the model knows of each block, as columns of small whole numbers.

Any change here calls for training again: ``python -m benchmarks.content.train``.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, compress, filterfalse
from typing import TYPE_CHECKING, NamedTuple

from crawler_project.extract.main_content.blocks import (
    HEADINGS,
    BlockContainer,
    PageBlocks,
)

if TYPE_CHECKING:
    from crawler_project.web.page import Page

Columns = list[Sequence[int]]
TokenScores = Mapping[str, int]
"""How strongly a token speaks for content, from 0 to twice ``NEUTRAL``."""

NEUTRAL = 50

_TAGS = {"p": 1, "pre": 2, "tr": 3, "dd": 4, "dt": 4, "li": 5, "div": 7, "h1": 8, "h2": 9}
_TAGS |= {"h3": 10, "h4": 11, "h5": 11, "h6": 11}
_LANDMARKS = ("main", "article", "header", "footer", "aside", "form", "figure", "figcaption")
_SENTENCE_ENDS = dict.fromkeys(".。।۔", 4) | dict.fromkeys('"”»」)', 3)
_SENTENCE_ENDS |= dict.fromkeys("?!？！؟", 2) | dict.fromkeys(":：", 1)
_WORD = re.compile(r"[^\W\d_]+|[©@$€£%|…→»]")
_NAME = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
# A closed panel or tab is content like any other, so the names of such states say nothing.
_STATES = re.compile(r"hid|collaps|accordion|tab(s|panel)?$|pane|closed|open|active|toggle|none")
_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_PAGE_KINDS = (
    {"product"},
    {"article", "newsarticle", "blogposting"},
    {"itemlist", "collectionpage"},
)


class PageSummary(NamedTuple):
    """What a page tells search engines of itself."""

    title: str
    description: str
    types: frozenset[str]
    """Those in its JSON-LD and its ``og:type``, in lower case."""

    @classmethod
    def read(cls, page: "Page") -> "PageSummary":
        description, types = "", []
        for node in page.elements["meta"]:
            attributes = node.attrs
            name = attributes.sget("property") or attributes.sget("name")
            if name == "og:type":
                types.append(attributes.sget("content").partition(".")[0])
            elif name in ("description", "og:description"):
                description = description or attributes.sget("content")
        for node in page.elements["script"]:
            if "ld+json" in node.attrs.sget("type"):
                types += _DECLARED_TYPE.findall(node.text())
        return cls(page.title or "", description, frozenset(map(str.lower, types)))


def size_of(text: str) -> int:
    """The length of a text, in which a Chinese or Japanese character counts as three letters."""
    if text.isascii():
        return len(text)
    encoded = len(text.encode(errors="replace"))
    return encoded if encoded > 2 * len(text) else len(text)


def words_of(text: str) -> list[str]:
    """The words at the start of a text, which tell what kind of text it is."""
    return _WORD.findall(text[:80].lower())


def name_tokens(names: str) -> tuple[str, ...]:
    """The words in class names and ids."""
    return tuple(chain.from_iterable(map(_tokens_of_name, names[:300].split())))


@lru_cache(maxsize=8192)
def _tokens_of_name(name: str) -> tuple[str, ...]:
    return tuple(filterfalse(_STATES.match, map(str.lower, _NAME.findall(name))))


class BlockFeatures:
    """The features of one page's blocks: their own, their containers' and the page's."""

    def __init__(self, page: PageBlocks, summary: PageSummary) -> None:
        self._page, self._summary = page, summary
        self._blocks = blocks = page.blocks
        self.sizes = [size_of(block.text) for block in blocks]
        self._size = _sums(self.sizes)
        self._tags = [_TAGS.get(block.container.tag, 6) for block in blocks]
        self._links = [100 * block.in_links // len(block.text) for block in blocks]
        self._prose = _sums(
            size if size > 80 and linked < 50 else 0
            for size, linked in zip(self.sizes, self._links, strict=True)
        )
        texts = Counter(block.text for block in blocks)
        self.copies = [texts[block.text] for block in blocks]
        wanted = set(words_of(summary.title))
        self._title = max(
            (at for at, block in enumerate(blocks) if block.container.tag == "h1"),
            key=lambda at: len(wanted.intersection(words_of(blocks[at].text))),
            default=-1,
        )
        paths: dict[BlockContainer | None, int] = {None: 0}
        for one in page.containers:
            paths[one] = hash((paths[one.parent], one.tag))
        self._kinds = [hash((paths[one.container], one.container.classes)) for one in blocks]
        kinds = Counter(self._kinds)
        self.alike = [kinds[kind] for kind in self._kinds]
        """For each block, how many have the same path of tags and the same classes."""

    def columns(self, word_scores: TokenScores, name_scores: TokenScores) -> Columns:
        words = [words_of(block.text) for block in self._blocks]
        scores = [
            [word_scores[word] for word in some if word in word_scores] or [NEUTRAL]
            for some in words
        ]
        topic = {word for word in _WORD.findall(self._summary.description.lower()) if len(word) > 3}
        wording = [sum(some) // len(some) for some in scores]
        return [
            list(map(min, scores)),
            [len(topic.intersection(some)) for some in words],
            *self._of_title(),
            *self._of_text(wording),
            *self._of_position(),
            *self._of_groups(wording),
            *self.of_names(name_scores),
        ]

    def _of_title(self) -> Columns:
        """How much of the page the smallest container of both the block and the title holds."""
        size, title = self._size, self._title
        shares = [100] * len(self._blocks)
        for one in self._page.containers:
            if one.start <= title < one.end:
                share = 100 * (size[one.end] - size[one.start]) // size[-1]
                shares[one.start : one.end] = [share] * (one.end - one.start)
        return [
            shares,
            *([one[at].start <= title < one[at].end for one in self.groups] for at in (2, 3)),
        ]

    def _of_text(self, wording: list[int]) -> Columns:
        blocks, tags = self._blocks, self._tags
        lengths = list(map(_log, self.sizes))
        first: dict[str, int] = {}
        heading = NEUTRAL
        return [
            *(tags, lengths, self._links, wording),
            *_neighbours(tags),
            *_neighbours(lengths),
            *map(self.mean_of_alike, (lengths, self._links, wording)),
            list(map(_log, self.alike)),
            list(map(_log, self.copies)),
            [first.setdefault(block.text, at) < at for at, block in enumerate(blocks)],
            [100 * block.in_controls // len(block.text) for block in blocks],
            [_ending(block.text) for block in blocks],
            [block.links_within_page for block in blocks],
            [
                heading := score if block.container.tag in HEADINGS else heading
                for block, score in zip(blocks, wording, strict=True)
            ],
        ]

    def _of_position(self) -> Columns:
        """Where each block is, and on what kind of page."""
        count, total, prose, title = len(self._blocks), self._size[-1], self._prose[-1], self._title
        within = [block.container.within for block in self._blocks]
        marks = [[name in tags for tags in within] for name in _LANDMARKS]
        of_page = [_log(total), _log(count), 100 * prose // total, title >= 0]
        of_page += [self._weighted_sums(self._links)[-1] // total]
        of_page += [100 * sum(compress(self.sizes, marked)) // total for marked in marks[:2]]
        of_page += [bool(kind & self._summary.types) for kind in _PAGE_KINDS]
        return [
            *marks,
            [100 * before // total for before in self._size[:-1]],
            [100 * before // (prose + 1) for before in self._prose[:-1]],
            [100 + (_log(at - title) if at > title else -_log(title - at)) for at in range(count)],
            *([value] * count for value in of_page),
        ]

    @cached_property
    def groups(self) -> list[tuple[BlockContainer, ...]]:
        """Four containers of each block, passing over mere wrappers.

        They are the two nearest that hold other blocks too, and the largest that have under an
        eighth and under half of the page's text.
        """
        root, size, total = self._page.containers[0], self._size, self._size[-1]
        groups: dict[BlockContainer | None, tuple[BlockContainer, ...]] = {None: (root,) * 4}
        for one in self._page.containers:
            near, _, section, region = groups[one] = groups[one.parent]
            if 1 < one.end - one.start < near.end - near.start:
                if 8 * (size[section.end] - size[section.start]) > total:
                    section = one
                if 2 * (size[region.end] - size[region.start]) > total:
                    region = one
                groups[one] = (one, near, section, region)
        return [groups[block.container] for block in self._blocks]

    def _of_groups(self, wording: list[int]) -> Columns:
        groups, size, prose = self.groups, self._size, self._prose
        links, words = self._weighted_sums(self._links), _sums(wording)
        headings = _sums(block.container.tag in HEADINGS for block in self._blocks)
        repeated = self._weighted_sums([copies > 1 for copies in self.copies])
        kinds = {
            one: (one.parent, one.tag, one.classes.partition(" ")[0])
            for one in set(chain.from_iterable(groups))
        }
        siblings = Counter(kinds.values())

        def describe(group: BlockContainer) -> tuple[int, ...]:
            start, end = group.start, group.end
            inside, many = size[end] - size[start], end - start
            return (
                _log(inside // many),
                _log(many),
                100 * (prose[end] - prose[start]) // (prose[-1] + 1),
                (links[end] - links[start]) // inside,
                (words[end] - words[start]) // many,
                100 * (headings[end] - headings[start]) // many,
                100 * (repeated[end] - repeated[start]) // inside,
                _log(siblings[kinds[group]]),
                wording[start],
            )

        described = {group: describe(group) for group in kinds}
        columns: Columns = []
        for level in zip(*groups, strict=True):
            columns += zip(*map(described.__getitem__, level), strict=True)
        return columns

    def of_names(self, name_scores: TokenScores) -> Columns:
        """The lowest and highest scores of the names above each block, and of the nearest.

        Inside ``main`` all are neutral: a ``menu-item`` there may well be a dish.
        """

        @cache
        def score_range(names: str) -> tuple[int, int] | None:
            scores = [name_scores[name] for name in name_tokens(names) if name in name_scores]
            return (min(scores), max(scores)) if scores else None

        size, total, neutral = self._size, self._size[-1], (NEUTRAL,) * 5
        paths: dict[BlockContainer | None, tuple[int, ...]] = {None: neutral}
        for one in self._page.containers:
            above = paths[one] = neutral if "main" in one.within else paths[one.parent]
            if "main" in one.within or not one.names or one.start == one.end:
                continue
            if bounds := score_range(one.names):
                low, high = bounds
                # A wrapper of most of the page is often named for what else it holds.
                is_part = 10 * (size[one.end] - size[one.start]) < 7 * total
                lowest = min(above[0], low) if is_part else above[0]
                paths[one] = (lowest, max(above[1], high), low, high, above[2])
        return list(zip(*(paths[block.container] for block in self._blocks), strict=True))

    def _weighted_sums(self, values: Sequence[int]) -> list[int]:
        return _sums(size * value for size, value in zip(self.sizes, values, strict=True))

    def mean_of_alike(self, values: Sequence[int]) -> list[int]:
        sums = dict.fromkeys(self._kinds, 0)
        for kind, value in zip(self._kinds, values, strict=True):
            sums[kind] += value
        return [sums[kind] // count for kind, count in zip(self._kinds, self.alike, strict=True)]


def _ending(text: str) -> int:
    return 5 if text.endswith(("...", "…", "…]")) else _SENTENCE_ENDS.get(text[-1], 0)


@lru_cache(maxsize=4096)
def _log(number: int) -> int:
    """Three times the binary logarithm, roughly."""
    return (number**3).bit_length()


def _sums(values: Iterable[int]) -> list[int]:
    return list(accumulate(values, initial=0))


def _neighbours(column: Sequence[int]) -> Columns:
    """The values of the previous block and of the next."""
    return [[0, *column[:-1]], [*column[1:], 0]]
