"""How much of the expected text, and of its structure, an extractor gives."""

import re
from collections import Counter
from collections.abc import Iterator

from benchmarks.content.labels import label_blocks, words
from benchmarks.content.pages import SavedPage
from crawler_project.extract.main_content.blocks import HEADINGS, remove_navigation, split_blocks

_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
_LINK_TARGET = re.compile(r"\]\([^)]*\)")
_KINDS = dict.fromkeys(HEADINGS, "headings") | {"pre": "code blocks", "tr": "table rows"}


def plain(markdown: str) -> str:
    return _LINK_TARGET.sub("]", _IMAGE.sub("", markdown))


def overlap(got: str, expected: str, run: int = 1) -> tuple[float, float, float]:
    """Precision, recall and F1 over runs of so many words."""
    ours, theirs = (
        Counter(zip(*(text[start:] for start in range(run)), strict=False))
        for text in (words(got), words(expected))
    )
    if not (shared := (ours & theirs).total()):
        both_empty = float(not ours and not theirs)
        return both_empty, both_empty, both_empty
    precision, recall = shared / ours.total(), shared / theirs.total()
    return precision, recall, 2 * precision * recall / (precision + recall)


def structures(saved: SavedPage) -> Iterator[tuple[str, str]]:
    """The kind and the letters of each heading, code block and table row that is expected."""
    body = saved.page().tree.body
    remove_navigation(body)
    blocks = split_blocks(body).blocks
    labels = label_blocks([block.text for block in blocks], saved.text)
    for block, label in zip(blocks, labels, strict=True):
        if label > 0.8 and (kind := _KINDS.get(block.container.tag)):
            text = letters(block.text)
            if not (kind == "code blocks" and text.isdigit()):  # Those are its line numbers.
                yield kind, text


def letters(text: str) -> str:
    """What is left to compare once white space and Markdown's marks are set aside."""
    return "".join(words(text)).replace("_", "")


def same_words(got: str | None, expected: str) -> bool:
    return set(words(got or "")) - {"and"} == set(words(expected)) - {"and"}
