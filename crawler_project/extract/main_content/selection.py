"""From the model's scores to a tree that holds only the main content."""

import re
from collections.abc import Sequence
from itertools import accumulate

from selectolax.lexbor import LexborNode

from crawler_project.extract.main_content.blocks import (
    HEADINGS,
    BlockContainer,
    remove_navigation,
    split_blocks,
)
from crawler_project.extract.main_content.features import BlockFeatures
from crawler_project.extract.main_content.model import shipped_classifier

_STRICTNESS = 1.2
"""Training weighs a lost block above a needless one, so scores run high."""
_STRUCTURE_SHARE = 0.33
"""Headings, code and rows pass at this share of the threshold: they matter beyond their words."""
_SMALL = 1500
"""A page or a ``main`` with fewer characters gives the model too little to go by."""
_CLUTTER_NAME = 9
"""The score of class names such as ``footer``, ``share`` and ``cookie`` is no higher."""
_PRICE = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹] ?\d|\d ?[€₽円]")
_MARGINS = frozenset({"header", "footer", "aside", "nav", "dialog"})


class ScoredPage:
    """A page's blocks with their scores. It takes over ``body``, and changes it."""

    def __init__(self, body: LexborNode, title: str | None) -> None:
        remove_navigation(body)
        page = split_blocks(body)
        features = BlockFeatures(page, title or "")
        self.blocks, self.containers, self._sizes = page.blocks, page.containers, features.sizes
        self._features = features
        self.scores = shipped_classifier().score(features) if self.blocks else []

    def main_blocks(self) -> list[bool]:
        """Which blocks are the main content. In doubt it is more of them, and never none."""
        threshold = self._threshold()
        kept = [
            score >= threshold * (_STRUCTURE_SHARE if _is_structure(block.container) else 1)
            for block, score in zip(self.blocks, self.scores, strict=True)
        ]
        for at in self._plain_content():
            kept[at] = True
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
        """What is kept at any score: the text of a small page, and a price list in ``main``."""
        inner = [
            at for at, block in enumerate(self.blocks) if not block.container.within & _MARGINS
        ]
        marked = [at for at in inner if "main" in self.blocks[at].container.within]
        if sum(self._sizes[at] for at in marked or inner) >= _SMALL:
            return [at for at in marked if self._is_priced_item(at)]
        if marked or not inner:
            return marked or list(range(len(self.blocks)))
        lowest = self._features.of_names(shipped_classifier().names)[0]
        return [at for at in inner if lowest[at] > _CLUTTER_NAME and not self._is_link(at)]

    def _is_priced_item(self, at: int) -> bool:
        return self._features.alike[at] > 2 and bool(_PRICE.search(self.blocks[at].text))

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
