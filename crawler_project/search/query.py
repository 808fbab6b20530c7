"""What someone typed, as phrases that a page must all have. Nothing in it is an operator."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from crawler_project.search.words import SIGNS, is_unspaced, tidy, tokens_of

Phrase = tuple[str, ...]
"""Tokens that follow one another."""

_QUOTES = '"“”„«»「」『』＂'
_PART = re.compile(f"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\\s{_QUOTES}、。，]+)")


def phrases_of(words: str, *, loosely: bool = False) -> list[Phrase]:
    """Quoted words are a phrase, and so is what is written without a space, like ``os.path``.

    ``loosely`` takes the second kind apart.
    """
    phrases: list[Phrase] = []
    for quoted, bare in _PART.findall(tidy(words)):
        tokens = tokens_of(quoted or bare.lstrip(SIGNS))
        phrases += _loose_phrases(tokens) if loosely and bare else [tuple(tokens)]
    return list(dict.fromkeys(filter(None, phrases)))


def all_of(phrases: Iterable[Phrase]) -> str:
    """An FTS5 expression."""
    return " ".join(map(_quoted, phrases))


def any_of(phrases: Iterable[Phrase]) -> str:
    return " OR ".join(map(_quoted, phrases))


def terms_of(tokens: Iterable[str]) -> Iterator[Phrase]:
    """Each word. In an unspaced script every pair of characters stands in for one."""
    for unspaced, group in groupby(tokens, is_unspaced):
        run = list(group)
        if unspaced and len(run) > 1:
            yield from pairwise(run)
        else:
            yield from ((token,) for token in run if token not in SIGNS)


def _loose_phrases(tokens: list[str]) -> list[Phrase]:
    """Most Chinese words have two characters. A pair that overlaps two words would miss."""
    pieces: list[Phrase] = []
    for unspaced, group in groupby(tokens, is_unspaced):
        run, step = [token for token in group if token not in SIGNS], 2 if unspaced else 1
        pieces += (tuple(run[start : start + step]) for start in range(0, len(run), step))
    return pieces


def _quoted(phrase: Phrase) -> str:
    """A token holds no quotation mark, so nothing needs escaping."""
    return f'"{" ".join(phrase)}"'
