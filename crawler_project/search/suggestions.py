"""The pages that are most like a given one."""

import os
from collections.abc import Sequence
from pathlib import Path

from crawler_project.errors import UsageError
from crawler_project.search.documents import SearchDocument
from crawler_project.search.index import SearchIndex
from crawler_project.search.index_file import with_index
from crawler_project.search.query import Phrase
from crawler_project.search.results import Suggestion, check_limit
from crawler_project.search.similarity import by_links, by_words
from crawler_project.search.updating import Announce
from crawler_project.search.words import tokens_of
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import MEANING
from crawler_project.web.urls import DEFAULT_STRIP_PARAMS, UrlCanonicaliser, page_id, parse_seed

_WORDS_SHARE = 0.6
_CANDIDATES = 200
_WORDS_SHOWN = 5


async def related(
    store: StoreReader,
    folder: str | os.PathLike[str],
    url: str,
    limit: int = 10,
    *,
    announce: Announce | None = None,
) -> list[Suggestion]:
    """Best first. Raises ``UsageError`` if the job has no record for the URL."""
    check_limit(limit)
    try:
        address = parse_seed(url)
    except ValueError as error:
        raise UsageError(f"{url}: {error}") from None

    async def lookup(index: SearchIndex) -> list[Suggestion]:
        found = index.documents_at(address) or index.documents_of(await _pages_at(store, address))
        if not found:
            advice = "`tiercrawl search` finds a page's URL"
            raise UsageError(f"the job has no record for {address}; {advice}")
        return _suggestions(index, *min(found.items()), limit)

    return await with_index(store, Path(folder), lookup, announce)


async def _pages_at(store: StoreReader, url: str) -> set[int]:
    """The page that the crawl took the URL for, and the pages that it is a duplicate of."""
    meaning = await store.note(MEANING) or {}
    canonicalise = UrlCanonicaliser(
        meaning.get("crawl.strip_params", DEFAULT_STRIP_PARAMS),
        meaning.get("crawl.merge_trailing_slash", False),
    )
    pages: set[int] = set()
    page: int | None = page_id(canonicalise(url))
    while page is not None and page not in pages:
        pages.add(page)
        outcome = (await store.outcomes_of([page])).get(page)
        page = outcome.original_id if outcome else None
    return pages


def _suggestions(index: SearchIndex, number: int, page: int, limit: int) -> list[Suggestion]:
    wanted = max(_CANDIDATES, limit)
    words, links = by_words(index, number, wanted), by_links(index, page, wanted)
    scores = {other: _WORDS_SHARE * score for other, score in words.scores.items()}
    for other, its_page in index.documents_of(links).items():
        scores[other] = scores.get(other, 0) + (1 - _WORDS_SHARE) * links[its_page]
    suggestions = []
    for other in sorted(scores, key=lambda other: (-scores[other], other))[:limit]:
        document = index.document(other)
        score, shared = round(scores[other], 4), _shared(document, words.terms)
        suggestions.append(Suggestion(document.url, document.title or None, score, shared))
    return suggestions


def _shared(document: SearchDocument, terms: Sequence[Phrase]) -> tuple[str, ...]:
    tokens = tokens_of(f"{document.title} {document.fields} {document.text}")
    spaced = f" {' '.join(tokens)} "
    return tuple("".join(term) for term in terms if f" {' '.join(term)} " in spaced)[:_WORDS_SHOWN]
