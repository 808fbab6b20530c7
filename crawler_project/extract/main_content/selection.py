"""From the model's scores to a tree that holds only the main content."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, compress

from selectolax.lexbor import LexborNode

from crawler_project.extract.main_content.blocks import (
    HEADINGS,
    BlockContainer,
    remove_navigation,
    split_blocks,
)
from crawler_project.extract.main_content.features import BlockFeatures, PageSummary
from crawler_project.extract.main_content.model import shipped_classifier
from crawler_project.web.page import Page

_STRICTNESS = 1.2
"""Training weighs a lost block above a needless one, so scores run high."""
_STRUCTURE_SHARE = 0.33
"""Headings, code and rows pass at this share of the threshold: they matter beyond their words."""
_SMALL = 1500
"""A page or a ``main`` with fewer characters gives the model too little to go by."""
_LITTLE = 1000
"""Main content of fewer characters is rare."""
_POSSIBLE = 0.12
"""The score that is enough where too little was chosen."""
_ROW = 100
_DATA_TAGS = frozenset({"table", "pre", "address", "dl"})
_DIGIT = re.compile(r"\d")
_CLUTTER_NAME = 9
"""The score of class names such as ``footer``, ``share`` and ``cookie`` is no higher."""
_PRICE = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹] ?\d|\d ?[€₽円]")
_MARGINS = frozenset({"header", "footer", "aside", "nav", "dialog"})


class ScoredPage:
    """A page's blocks with their scores. It changes ``body``, a copy of that of ``source``."""

    def __init__(self, body: LexborNode, source: Page) -> None:
        remove_navigation(body)
        page = split_blocks(body)
        features = BlockFeatures(page, PageSummary.read(source))
        self.blocks, self.containers, self._sizes = page.blocks, page.containers, features.sizes
        self._features = features
        self.scores = shipped_classifier().score(features) if self.blocks else []
        if any("main" in block.container.within for block in self.blocks):
            for at, block in enumerate(self.blocks):
                if block.container.within & {"main", "article", "footer"} == {"footer"}:
                    self.scores[at] = 0

    def main_blocks(self) -> list[bool]:
        """Which blocks are the main content. In doubt it is more of them, and never none."""
        threshold = self._threshold()
        kept = [
            score >= threshold * (_STRUCTURE_SHARE if _is_structure(block.container) else 1)
            for block, score in zip(self.blocks, self.scores, strict=True)
        ]
        for at in self._plain_content():
            kept[at] = True
        self._fall_back(kept)
        self._complete_series(kept)
        for container in self.containers:
            if container.tag in ("table", "ul", "ol", "dl"):
                self._complete(container, kept)
        self._close_gaps(kept)
        self._keep_headings(kept)
        return kept

    def _threshold(self) -> float:
        """Half of the best F1 to be expected, which is the threshold that attains that F1.

        So the less sure the model is of a page, the more of it is kept. The best block passes.
        """
        ranked = sorted(zip(self.scores, self._sizes, strict=True), reverse=True)
        found = list(accumulate(score * size for score, size in ranked))
        taken = accumulate(size for _, size in ranked)
        halves = (right / (size + found[-1]) for right, size in zip(found, taken, strict=True))
        return min(_STRICTNESS * max(halves), ranked[0][0]) if ranked else 0

    def _plain_content(self) -> list[int]:
        """What is kept at any score: a small ``main``, the text of a small page, and facts."""
        within = [block.container.within for block in self.blocks]
        inner = [at for at, tags in enumerate(within) if not tags & _MARGINS]
        marked = [at for at, tags in enumerate(within) if "main" in tags]
        if self._size(marked or inner) >= _SMALL:
            return self._facts(inner)
        if marked or not inner:
            return marked or list(range(len(self.blocks)))
        lowest = self._features.of_names(shipped_classifier().names)[0]
        named = [at for at in inner if lowest[at] > _CLUTTER_NAME]
        return self._facts(inner) + [
            at for at in named if not self._is_link(at) or self.blocks[at].container.tag == "li"
        ]

    def _facts(self, candidates: list[int]) -> list[int]:
        """Price lists, rows of a name and a figure, and the tables and addresses in ``main``."""
        facts: list[int] = []
        plain, features = set(self._plain), self._features
        for at in candidates:
            block, item, alike = self.blocks[at], features.groups[at][0], features.alike[at]
            in_main = "main" in block.container.within
            if in_main and block.container.within & _DATA_TAGS and not self._is_link(at):
                facts.append(at)
            elif alike > 2 and _DIGIT.search(block.text):
                parts, is_priced = range(item.start, item.end), _PRICE.search(block.text)
                is_row = len(parts) == 2 and alike > 4 and self._size(parts) < _ROW
                is_item = item.start in plain and (is_row or (is_priced and len(parts) <= 4))
                if is_item and not any(self.blocks[part].in_links for part in parts):
                    facts += parts
                elif is_priced and (in_main or (at in plain and alike > 5)):
                    facts.append(at)
        return facts

    def _fall_back(self, kept: list[bool]) -> None:
        """If little of the page's text was chosen, the model has probably misread the page."""
        chosen, plain = sum(compress(self._sizes, kept)), self._size(self._plain)
        if chosen < max(_LITTLE, 0.4 * plain):
            for at, block in enumerate(self.blocks):
                kept[at] |= self.scores[at] > _POSSIBLE and not block.container.within & _MARGINS
        if sum(compress(self._sizes, kept)) < 0.25 * plain:
            for at in self._plain:
                kept[at] = True

    def _complete_series(self, kept: list[bool]) -> None:
        """Keep a lone gap in the text, and the rest of a series such as posts, cards or verses."""
        features = self._features
        shares = features.mean_of_alike([100 * is_kept for is_kept in kept])
        around = [False, *kept, False]
        chosen = list(compress(range(len(kept)), kept))
        first, last = min(chosen, default=0), max(chosen, default=0)
        for at, block in enumerate(self.blocks):
            if not kept[at] and features.copies[at] == 1:
                is_gap = around[at] and around[at + 2] and not block.in_controls
                in_series = features.alike[at] > 2 and shares[at] >= 50
                # The site's own paragraphs, above and below, may have the same markup.
                in_series &= first < at < last or self.scores[at] > _POSSIBLE
                kept[at] = in_series or (is_gap and not self._is_link(at))

    @cached_property
    def _plain(self) -> list[int]:
        """The blocks outside the margins that are not links, controls or repeated."""
        return [
            at
            for at, block in enumerate(self.blocks)
            if 2 * block.in_links <= len(block.text)
            and self._features.copies[at] == 1
            and not (block.in_controls or block.container.within & _MARGINS)
        ]

    def _size(self, blocks: Iterable[int]) -> int:
        return sum(map(self._sizes.__getitem__, blocks))

    def _is_link(self, at: int) -> bool:
        block = self.blocks[at]
        return block.in_links > 0.8 * len(block.text)

    def _complete(self, container: BlockContainer, kept: list[bool]) -> None:
        """A table or a list has no gaps. One that lays out the page is neither."""
        span = range(container.start, container.end)
        if not any(kept[container.start : container.end]) or len(span) > 2000:
            return
        parts = {self.blocks[at].container for at in span}
        if len({part.tag for part in parts}) <= 2:
            chosen = sum(self._sizes[at] for at in span if kept[at])
            if 2 * chosen > sum(self._sizes[container.start : container.end]):
                kept[container.start : container.end] = [True] * len(span)

    def _close_gaps(self, kept: list[bool]) -> None:
        """In a manual, which code or definitions give away, short lines and links are text too."""
        chosen = [at for at, is_kept in enumerate(kept) if is_kept]
        if not any(self.blocks[at].container.tag in ("pre", "dt") for at in chosen):
            return
        span = range(chosen[0], chosen[-1])
        if 4 * sum(self._sizes[at] for at in chosen) > 3 * sum(self._sizes[at] for at in span):
            for at in span:
                container = self.blocks[at].container
                is_text = container.tag != "div" or "table" in container.within
                kept[at] |= is_text and not container.within & _MARGINS

    def _keep_headings(self, kept: list[bool]) -> None:
        """Keep the heading just above kept text, and the page's only title."""
        tags = [block.container.tag for block in self.blocks]
        for at in reversed(range(len(tags) - 1)):
            if tags[at] in HEADINGS and kept[at + 1] and tags[at + 1] != "h1":
                kept[at] = True
        # A site's name in an h1 is a link to its home page.
        if tags.count("h1") == 1 and not self._is_link(title := tags.index("h1")):
            kept[title] = True

    def prune(self, kept: Sequence[bool]) -> None:
        """Remove the other blocks from the tree, and the pictures that stand among them."""
        before = list(accumulate(kept, initial=0))
        removed: set[BlockContainer | None] = set()
        spared: set[BlockContainer | None] = set()
        for one in self.containers[1:]:
            if one.parent in removed:
                removed.add(one)
            elif before[one.end] > before[one.start]:
                continue
            elif one.parent in spared or _illustrates(one, kept):
                spared.add(one)
            else:
                removed.add(one)
                one.node.decompose(recursive=False)
        for block, is_kept in zip(self.blocks, kept, strict=True):
            if not is_kept and block.container not in removed and block.container not in spared:
                for node in block.nodes:
                    node.decompose(recursive=False)
        for link in self.containers[0].node.css("a[href]"):
            _tidy_link(link)


def _tidy_link(link: LexborNode) -> None:
    """Markdown's links hold no blocks, so a picture in such a link would come out as stray words.

    A card loses its thumbnails, a lone picture loses its link, and an emptied link goes.
    """
    pictures, has_text = link.css("img"), bool(link.text(strip=True))
    if not pictures and not has_text:
        link.decompose(recursive=False)
    elif pictures and link.css_first("div, p, li, figure, h2, h3, h4"):
        if has_text:
            for picture in pictures:
                picture.decompose(recursive=False)
        else:
            link.unwrap()


def _is_structure(container: BlockContainer) -> bool:
    return container.tag in HEADINGS or container.tag in ("pre", "tr")


def _illustrates(container: BlockContainer, kept: Sequence[bool]) -> bool:
    """Whether it is a figure, or something without text such as a picture, among kept blocks."""
    start, end, parent = container.start, container.end, container.parent
    if parent is None or end - start > (2 if container.tag == "figure" else 0):
        return False
    if container.tag in _MARGINS:
        return False
    return (start > parent.start and kept[start - 1]) or (end < parent.end and kept[end])
