"""An article's body alone, with its title, author, date and language.

The body is chosen by our block model and by trafilatura together, which does better than either.
"""

import html
import logging
import re
import warnings
from collections.abc import Iterator
from typing import Any, TypedDict

from crawler_project.extract.document import ParsedDocument, json_ld_items
from crawler_project.extract.main_content.blocks import TextBlock
from crawler_project.extract.main_content.selection import ScoredPage
from crawler_project.extract.markdown import simplify
from crawler_project.web.page import Page
from crawler_project.web.text import node_text

with warnings.catch_warnings(record=True):  # Its downloader, which goes unused, warns of an extra.
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

# It logs an error for each page that it finds nothing in, which is nothing that a user can act on.
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
logging.getLogger("htmldate").setLevel(logging.CRITICAL)

_AGREED, _ALONE = 0.35, 0.82
"""The score that a block needs if trafilatura takes it too, and if it does not."""
_COMMENTS = re.compile(r"(?:^|\s)comments?(?:$|\s|[_-]?(?:list|area|body|content|section))", re.I)
_WORD = re.compile(r"\w+")
_RUN = 4
_ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Review|Recipe")
_NAME = r"[A-ZÀ-Þ][\w'’.-]*(?: (?:(?:and|&|van|von|der?) )*[A-ZÀ-Þ][\w'’.-]*){1,5}"
_BYLINE = re.compile(
    rf"(?:^|[|•·] |\d )(?i:(?:written |posted |words )?by:?|author:)\s({_NAME})", re.MULTILINE
)
_AFTER_NAME = re.compile(
    r" (?:On|In|Published|Updated|Posted|Last|Reviewed"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?(?= \d))\b.*"
)
_NEW_YEAR = r"YEAR\W0?1\W0?1(?!\d)|(?:Jan\w{0,6}\W+0?1|\b0?1\D{1,4}(?:Jan|0?1))\D{1,8}YEAR"


class Article(TypedDict):
    """The value of ``content=article``. What the page does not tell is ``None``."""

    title: str | None
    author: str | None
    """Several are joined by semicolons."""
    published: str | None
    """An ISO 8601 date."""
    language: str | None
    text: str


def article_of(doc: ParsedDocument) -> Article:
    """The page must be HTML."""
    page = doc.page
    found = _read_by_trafilatura(page)
    body = page.tree.clone().body
    if body:
        simplify(body)
    scored = ScoredPage(body, page) if body else None
    blocks = scored.blocks if scored else []
    headline = _headline(blocks, found.title or page.title or "")
    return {
        "title": headline.text if headline else found.title or page.title,
        "author": next(filter(None, _authors(doc, blocks, headline)), found.author or None),
        "published": _unless_guessed(found.date, page),
        "language": doc.language,
        "text": _body(scored, found.text or "", headline) if scored else "",
    }


def _read_by_trafilatura(page: Page) -> Document:
    """An empty document if it finds nothing or fails, since the model can choose alone."""
    try:
        # It parses with lxml, so it is given the markup of the tree that a browser would build.
        found = bare_extraction(
            page.tree.html or "", page.url, include_comments=False, with_metadata=True
        )
    except Exception:  # Odd markup raises almost anything.
        found = None
    return found if isinstance(found, Document) else Document()


def _body(scored: ScoredPage, second_opinion: str, headline: TextBlock | None) -> str:
    theirs = _words(second_opinion)
    runs = _runs(theirs) | {tuple(_words(line)) for line in second_opinion.splitlines()}
    comments: set[Any] = set()
    for container in scored.containers:
        if container.parent in comments or _COMMENTS.search(container.names):
            comments.add(container)

    def belongs(block: TextBlock, score: float) -> bool:
        if block is headline or "figcaption" in block.container.within:
            return False
        if score > _ALONE and block.container not in comments:
            return True
        own = _runs(_words(block.text))
        return score > _AGREED and 2 * len(own & runs) > len(own)

    kept = list(map(belongs, scored.blocks, scored.scores))
    if not any(kept):
        kept = scored.main_blocks()
    chosen = [block for block, is_kept in zip(scored.blocks, kept, strict=True) if is_kept]
    return "\n\n".join(map(_text, [one for one in chosen if one is not headline] or chosen))


def _text(block: TextBlock) -> str:
    return node_text(block.container.node) if block.container.tag == "pre" else block.text


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    """Each run of a few words, or the whole of a shorter text."""
    return {tuple(words[at : at + _RUN]) for at in range(max(len(words) - _RUN, 0) + 1)}


def _headline(blocks: list[TextBlock], declared: str) -> TextBlock | None:
    """The heading that is most like the declared title, which is often reworded for searches."""
    wanted = set(_words(declared))

    def likeness(block: TextBlock) -> int:
        return len(wanted.intersection(_words(block.text)))

    best = max((one for one in blocks if one.container.tag == "h1"), key=likeness, default=None)
    if best and (not wanted or 3 * likeness(best) > len(wanted)):
        return best
    return next((block for block in blocks if block.text == declared), None)


def _authors(
    doc: ParsedDocument, blocks: list[TextBlock], headline: TextBlock | None
) -> Iterator[str]:
    """What each source says, from the most reliable on."""
    items = [one for block in doc.json_ld for one in json_ld_items(block) if isinstance(one, dict)]
    by_id = {str(item["@id"]): item for item in items if "@id" in item and "name" in item}
    for item in items:
        if _ARTICLE_TYPE.search(str(item.get("@type"))):
            yield "; ".join(dict.fromkeys(_people(item.get("author"), by_id)))
    if headline:
        at = blocks.index(headline)
        near = "\n".join(block.text for block in blocks[max(at - 2, 0) : at + 15])[:800]
        if byline := _BYLINE.search(_AFTER_NAME.sub("", near)):
            yield re.sub(" (?:and|&) ", "; ", byline[1])
    if meta := doc.page.tree.css_first("meta[name=author i][content]:not([content*='://'])"):
        yield meta.attrs.sget("content").strip()


def _people(authors: Any, by_id: dict[str, Any]) -> Iterator[str]:
    for author in authors if isinstance(authors, list) else [authors]:
        if isinstance(author, dict):
            person = by_id.get(str(author.get("@id")), {}) | author
            author = None if "Organization" in str(person.get("@type")) else person.get("name")
        if isinstance(author, str) and author.strip() and "://" not in author:
            yield html.unescape(author).strip()


def _unless_guessed(date: str | None, page: Page) -> str | None:
    """Where trafilatura finds only a year, as in a copyright line, it gives the 1st of January."""
    if date and date.endswith("-01-01"):
        written = re.search(_NEW_YEAR.replace("YEAR", date[:4]), page.text)
        return date if written else None
    return date
