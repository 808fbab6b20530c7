"""Find the pages that match, best first."""

import os
import statistics
from collections.abc import Collection, Sequence
from pathlib import Path

from crawler_project.search.index import SearchIndex, Table
from crawler_project.search.index_file import with_index
from crawler_project.search.query import Phrase, all_of, phrases_of
from crawler_project.search.results import Hit, check_limit
from crawler_project.search.snippets import snippet_of
from crawler_project.search.updating import Announce
from crawler_project.search.words import fold, tidy, tokens_of
from crawler_project.store.interface import StoreReader

MOST_SCORED = 30_000
"""The most matches times words that a search scores. BM25 takes about a microsecond for each."""
_MAX_TITLES = 10_000
_CANDIDATES = 200
_MIN_LEADERS = 20
_PUNCTUATION = "\"'()[],.:;!?"


async def search(
    store: StoreReader,
    folder: str | os.PathLike[str],
    words: str,
    limit: int = 10,
    *,
    announce: Announce | None = None,
) -> list[Hit]:
    """The pages that have all the words. ``store`` is open to read, and ``folder`` is its job's."""
    check_limit(limit)

    async def lookup(index: SearchIndex) -> list[Hit]:
        exact, loose = phrases_of(words), phrases_of(words, loosely=True)
        hits = _hits(index, words, exact, limit)
        return hits if hits or loose == exact else _hits(index, words, loose, limit)

    return await with_index(store, Path(folder), lookup, announce)


def title_factor(title: str, words: str, phrases: Sequence[Phrase]) -> float:
    """From 1 to 4. A title counts for more the nearer it comes to being the query."""
    tokens = tokens_of(title)
    spaced = f" {' '.join(tokens)} "
    present = [phrase for phrase in phrases if f" {' '.join(phrase)} " in spaced]
    if not present:
        return 1
    covered = min(1, sum(map(len, present)) / len(tokens))
    # As written, "os" is a word of "os module" and not of "os.path module".
    asked, written = _as_written(tidy(words)), _as_written(title)
    is_whole, leads = set(asked) <= set(written), written[: len(asked)] == asked
    return 1 + (len(present) / len(phrases)) ** 2 * (0.5 + 1.5 * covered + (is_whole + leads) / 2)


def _as_written(text: str) -> list[str]:
    return [bare for word in fold(text).split() if (bare := word.strip(_PUNCTUATION))]


def _hits(index: SearchIndex, words: str, phrases: Sequence[Phrase], limit: int) -> list[Hit]:
    if not phrases:
        return []
    relevance = _candidates(index, phrases, limit)
    summaries = index.summaries(relevance)
    scores = {
        number: relevance[number] * summary.weight * title_factor(summary.title, words, phrases)
        for number, summary in summaries.items()
    }
    best = sorted(scores, key=lambda number: (-scores[number], summaries[number].url))[:limit]
    hits = []
    for number in best:
        document = index.document(number)
        texts = [document.text, document.fields]
        text, highlights = snippet_of(texts if any(texts) else [document.title], phrases)
        score = round(scores[number] / scores[best[0]], 4)
        hits.append(Hit(document.url, document.title or None, text, score, highlights))
    return hits


def _candidates(index: SearchIndex, phrases: Sequence[Phrase], limit: int) -> dict[int, float]:
    """The relevance of the best documents by text, and of the best by title."""
    expression, wanted = all_of(phrases), max(_CANDIDATES, limit)
    titled: Collection[int] = ()
    # What so many titles say is the site's name.
    if index.count("titles", expression, _MAX_TITLES) < _MAX_TITLES:
        titled = index.best("titles", expression, wanted)
    relevance = index.best(_table_for(index, phrases, limit), expression, wanted, also=titled)
    # A title match that is not among the best-linked has no score, so use the median.
    usual = statistics.median(relevance.values() or [1])
    return dict.fromkeys(titled, usual) | relevance


def _table_for(index: SearchIndex, phrases: Sequence[Phrase], limit: int) -> Table:
    """The table to score: the best-linked documents, if all would be slow and those suffice."""
    enough = max(limit, _MIN_LEADERS)
    if enough > index.size("leaders") or index.count("leaders", all_of(phrases), enough) < enough:
        return "words"
    tokens = [(token,) for phrase in phrases for token in phrase]
    most = MOST_SCORED // len(tokens)
    return "words" if index.count("words", all_of(tokens), most) < most else "leaders"
