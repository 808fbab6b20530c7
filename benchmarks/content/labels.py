"""Which of a page's blocks are in its expected text."""

import re
from collections import Counter, defaultdict
from itertools import accumulate, pairwise

RUN = 4
"""So many words in a row are taken to be no coincidence."""


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def label_blocks(texts: list[str], expected: str) -> list[float]:
    """For each block, the share of its words that the expected text has taken from it."""
    blocks = [tuple(words(text)) for text in texts]
    wanted = words(expected)
    runs = {tuple(wanted[at : at + RUN]) for at in range(len(wanted))}
    lines = {tuple(words(line)) for line in expected.splitlines()}
    stream = [word for block in blocks for word in block]
    covered = [False] * len(stream)
    for at in range(len(stream) - RUN + 1):
        if tuple(stream[at : at + RUN]) in runs:
            covered[at : at + RUN] = [True] * RUN
    spans = list(pairwise(accumulate(map(len, blocks), initial=0)))
    labels = [
        float(bool(block) and block in lines) or sum(covered[start:end]) / (len(block) or 1)
        for block, (start, end) in zip(blocks, spans, strict=True)
    ]
    # A text that the page has more often than is expected counts where its surroundings do.
    copies = defaultdict(list)
    for at, block in enumerate(blocks):
        if labels[at]:
            copies[block].append(at)
    joined = f" {'  '.join(wanted)} "
    for block, places in copies.items():
        if len(places) > 1:
            places.sort(key=lambda at: -sum(covered[max(spans[at][0] - 30, 0) : spans[at][1] + 30]))
            for at in places[joined.count(f" {'  '.join(block)} ") or 1 :]:
                labels[at] = 0.0
    # So does one that is only part of another block, as an excerpt or a line of a contents list is.
    spare = Counter(wanted)
    for at in sorted(range(len(blocks)), key=lambda at: -labels[at] * len(blocks[at])):
        if labels[at] and len(blocks[at]) >= 2 * RUN:
            left = (Counter(blocks[at]) & spare).total() / len(blocks[at])
            labels[at] = min(labels[at], left)
            if labels[at] > 0.5:
                spare.subtract(blocks[at])
    return labels
