"""The passage of a page that best shows why it matched."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from crawler_project.search.query import Phrase
from crawler_project.search.words import BETWEEN_TOKENS, IN_TOKEN, fold

LENGTH = 200
_CONTEXT = 50
_LONGEST_WORD = 20
_MAX_MATCHES = 30
_BLOCK = 512

Span = tuple[int, int]


class Snippet(NamedTuple):
    """A passage of text, with the start and end of each match in it."""

    text: str
    highlights: tuple[Span, ...]


def snippet_of(texts: Sequence[str], phrases: Sequence[Phrase]) -> Snippet:
    """From the first of the texts that shows the most phrases, or else the opening words."""
    patterns = list(map(_pattern, phrases))
    most, passage = -1, ""
    for text in filter(None, texts):
        folded = _FoldedText(text)
        shown, start = _best_start(folded.text, patterns)
        if shown > most:
            most, passage = shown, _passage(text, folded.start_of(start) if shown else 0)
        if most == len(patterns):
            break
    folded = _FoldedText(passage)
    spans = sorted(match.span() for one in patterns for match in one.finditer(folded.text))
    highlights: list[Span] = []
    for start, end in ((folded.start_of(start), folded.end_of(end)) for start, end in spans):
        if highlights and start <= highlights[-1][1]:
            before = highlights.pop()
            start, end = before[0], max(end, before[1])
        highlights.append((start, end))
    return Snippet(passage, tuple(highlights))


class _FoldedText:
    """Folded text that knows where each of its characters came from."""

    def __init__(self, original: str) -> None:
        self._blocks = [original[at : at + _BLOCK] for at in range(0, len(original), _BLOCK)]
        folded = list(map(fold, self._blocks))
        self._starts = list(accumulate(map(len, folded), initial=0))
        self.text = "".join(folded)

    def start_of(self, offset: int) -> int:
        number = bisect_right(self._starts, offset) - 1
        block, wanted = self._blocks[number], offset - self._starts[number] + 1
        within = bisect_left(range(len(block)), wanted, key=lambda at: len(fold(block[: at + 1])))
        return number * _BLOCK + within

    def end_of(self, offset: int) -> int:
        return self.start_of(offset - 1) + 1


def _pattern(phrase: Phrase) -> re.Pattern[str]:
    first, *rest = map(re.escape, phrase)
    # A pattern that opens with a literal is searched for many times faster.
    opening = f"{first}(?<!{IN_TOKEN}{first})"
    return re.compile(f"{BETWEEN_TOKENS}+".join([opening, *rest]) + f"(?!{IN_TOKEN})")


def _best_start(text: str, patterns: Sequence[re.Pattern[str]]) -> tuple[int, int]:
    """How many of the patterns the best passage shows, and where its first match starts."""
    matches = sorted(
        (match.start(), number)
        for number, pattern in enumerate(patterns)
        for match in islice(pattern.finditer(text), _MAX_MATCHES)
    )

    def score(index: int) -> tuple[int, int, int]:
        start = matches[index][0]
        end = bisect_left(matches, (start + LENGTH - _CONTEXT, 0))
        # A sentence says more than a line of a menu.
        before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
        after = text[start : start + _CONTEXT].partition("\n")[0]
        is_prose = len(before) + len(after) >= _CONTEXT
        return len({number for _, number in matches[index:end]}), is_prose, -start

    shown, _, start = max(map(score, range(len(matches))), default=(0, 0, 0))
    return shown, -start


def _passage(text: str, match: int) -> str:
    """From the start of the match's line if that is near, and cut between words."""
    start = max(0, match - _CONTEXT)
    start = max(start, text.rfind("\n", start, match) + 1)
    cuts_line = start > 0 and text[start - 1] != "\n"
    if cuts_line:
        start = max(start, text.find(" ", start, min(match, start + _LONGEST_WORD)))
    end = start + LENGTH
    if end < len(text):
        space = max(text.rfind(gap, end - _LONGEST_WORD, end) for gap in " \n")
        end = end if space < 0 else space
    words = " ".join(text[start:end].split())
    return ("… " if cuts_line else "") + words + (" …" if end < len(text) else "")
