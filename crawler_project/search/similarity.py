"""How alike two pages are, by their words and by their links, with menus discounted."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from crawler_project.search.documents import SearchDocument
from crawler_project.search.index import SearchIndex
from crawler_project.search.query import Phrase, all_of, any_of, terms_of
from crawler_project.search.weights import is_site_wide
from crawler_project.search.words import tokens_of

_MAX_TERMS = 400
_KEY_TERMS = 25
_MENU_SAMPLE = 20
_LARGEST_GROUP = 2000


class WordSimilarity(NamedTuple):
    """The documents whose words are most like those of a given one."""

    scores: dict[int, float]
    """By document, from 0 to 1."""
    terms: list[Phrase]
    """What they were compared on, the most telling first."""


def by_words(index: SearchIndex, number: int, limit: int) -> WordSimilarity:
    """The documents most like this one, by its key terms outside of menus."""
    document = index.document(number)
    lines = _lines(document)
    first = _by_lines(index, number, lines, _MENU_SAMPLE)
    # A section's menu is rare in the job, and shows as lines that the nearest pages all repeat.
    nearest = [set(_lines(index.document(other))) for other in first.scores]
    repeats = Counter(line for other in nearest for line in other.intersection(lines))
    own = [line for line in lines if not is_site_wide(repeats[line], len(nearest))]
    return _by_lines(index, number, [document.title, *own], limit)


def by_links(index: SearchIndex, page: int, limit: int) -> dict[int, float]:
    """By page, from 0 to 1: for a link between the two, links to one page, and links from one.

    Each of those ties a group of pages together, and counts for less the larger the group is.
    """
    if (position := index.position_of(page)) is None:
        return {}
    own, size = index.links([position])[position], index.size("words")
    neighbours = index.links({*own.sources, *own.targets})
    groups = [(target, neighbours[target].sources) for target in own.targets]
    groups += [(source, neighbours[source].targets) for source in own.sources]
    ties: dict[int, float] = {}
    for neighbour, group in groups:
        if len(group) > _LARGEST_GROUP or is_site_wide(len(group), size):
            continue
        for other in (neighbour, *group):
            ties[other] = ties.get(other, 0) + 1 / len(group)
    ties.pop(position, None)
    nearest = sorted(ties, key=ties.__getitem__, reverse=True)[:limit]
    scores = {}
    for other, links in index.links(nearest).items():
        if is_site_wide(len(links.sources), size):
            continue
        # An index page has a tie to everything.
        breadth = (len(links.sources) + len(links.targets)) / len(groups)
        strength = ties[other] / max(1, breadth)
        scores[links.page] = strength / (strength + 1)
    return scores


def _lines(document: SearchDocument) -> list[str]:
    return "\n".join([document.title, document.fields, document.text]).splitlines()


def _by_lines(index: SearchIndex, number: int, lines: Sequence[str], limit: int) -> WordSimilarity:
    terms = _key_terms(index, lines)
    if not terms:
        return WordSimilarity({}, [])
    relevance = index.best("words", any_of(terms), limit, also=[number], weighted=False)
    most = max(relevance.values())
    scores = {other: value / most for other, value in relevance.items() if other != number}
    return WordSimilarity(scores, terms)


def _key_terms(index: SearchIndex, lines: Sequence[str]) -> list[Phrase]:
    """By TF-IDF, of those that some other document has."""
    counts = Counter(term for line in lines for term in terms_of(tokens_of(line)))
    size = index.size("words")
    scores = {}
    for term, count in counts.most_common(_MAX_TERMS):
        documents = index.count("words", all_of([term]), size // 2 + 3)
        if documents > 1 and not is_site_wide(documents, size):
            scores[term] = (1 + math.log(count)) * math.log(1 + size / documents)
    return sorted(scores, key=scores.__getitem__, reverse=True)[:_KEY_TERMS]
