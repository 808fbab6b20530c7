"""A diff of two texts in linear time. difflib's is quadratic or worse, and this runs in commits."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

_MOST_CHARACTERS = 20_000
_LONGEST_LINE = 200
_SENTENCE = re.compile(r"\S.{0,400}?(?:[.!?](?= )|[。！？]|$)|\S.{0,400}(?= )|\S.{0,400}")


def text_diff(old: str, new: str) -> str | None:
    """Lines that start with ``-``, ``+`` or, for a line of context, a space.

    ``@@`` stands for lines that are left out, and a last line with ``\\`` says that it was cut.
    """
    edits = list(_edits(_lines(old), _lines(new)))
    changed = [n for n, line in enumerate(edits) if line[0] != " "]
    near = {n + step for n in changed for step in (-1, 0, 1) if 0 <= n + step < len(edits)}
    shown: list[str] = []
    size = 0
    for n in sorted(near):
        lines = ["@@", edits[n]] if shown and n - 1 not in near else [edits[n]]
        size += sum(len(line) + 1 for line in lines)
        if size > _MOST_CHARACTERS and (left := len(changed) - bisect_left(changed, n)):
            shown.append(f"\\ cut here; changed lines that are left out: {left:,}")
            break
        shown += lines
    return "\n".join(shown) or None


def _lines(text: str) -> list[str]:
    """A paragraph is cut into sentences, so that an edit shows little besides itself."""
    return [
        piece
        for line in text.splitlines()
        if line.strip()
        for piece in (_SENTENCE.findall(line) if len(line) > _LONGEST_LINE else [line])
    ]


def _edits(old: list[str], new: list[str]) -> Iterator[str]:
    """Where two lines differ, the one that is further from its next match gives way."""
    in_old, in_new = _places(old), _places(new)
    i = j = 0
    while i < len(old) and j < len(new):
        to_old, to_new = _distance(in_old[new[j]], i), _distance(in_new[old[i]], j)
        if old[i] == new[j]:
            yield f" {old[i]}"
            i, j = i + 1, j + 1
            continue
        # If neither comes again, one replaced the other, and even a diff that is cut shows both.
        if to_new >= to_old:
            yield f"-{old[i]}"
            i += 1
        if to_new < to_old or to_old == math.inf:
            yield f"+{new[j]}"
            j += 1
    yield from (f"-{line}" for line in old[i:])
    yield from (f"+{line}" for line in new[j:])


def _places(lines: list[str]) -> defaultdict[str, list[int]]:
    places = defaultdict(list)
    for number, line in enumerate(lines):
        places[line].append(number)
    return places


def _distance(places: list[int], start: int) -> float:
    index = bisect_left(places, start)
    return places[index] - start if index < len(places) else math.inf
