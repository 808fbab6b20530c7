"""Main content beside trafilatura's, on labelled pages and on two manuals.

python -m benchmarks.content [--pages FOLDER] [--held-out]
"""

import argparse
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

import trafilatura

from benchmarks.content.pages import SavedPage, saved_pages
from benchmarks.content.scoring import letters, overlap, plain, same_words, structures
from crawler_project.extract.content import content_of
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.main_content import selection
from crawler_project.extract.main_content.markdown_scope import MarkdownScope
from crawler_project.extract.main_content.model import BlockClassifier
from crawler_project.operations.garbage_collection import collect_rarely
from crawler_project.web.links import LinkReader
from crawler_project.web.text import node_text

MANUALS = {
    "Python": ("/usr/share/doc/python3.11/html", "[role=main]"),
    "PostgreSQL": ("/usr/share/doc/postgresql-doc-15/html", ".navheader + div"),
}
MANUAL_PAGES = 50


def ours(saved: SavedPage, form: str) -> Any:
    document = ParsedDocument(saved.page())
    return content_of(document, [form], LinkReader(str), MarkdownScope(), [])[form]


def their_article(saved: SavedPage) -> dict[str, Any]:
    found = trafilatura.bare_extraction(saved.html, include_comments=False, with_metadata=True)
    found = found or trafilatura.settings.Document()
    return {
        "title": found.title,
        "author": found.author,
        "published": found.date,
        "text": found.text,
    }


MARKDOWN: dict[str, Callable[[SavedPage], str]] = {
    "tiercrawl": lambda saved: ours(saved, "markdown") or "",
    "trafilatura": lambda saved: trafilatura.extract(saved.html) or "",
}
ARTICLE: dict[str, Callable[[SavedPage], dict[str, Any]]] = {
    "tiercrawl": lambda saved: ours(saved, "article"),
    "trafilatura": their_article,
}


def manual_pages() -> Iterator[SavedPage]:
    """Evenly spaced pages of each manual that is installed. Its own markup says what is content."""
    for name, (folder, selector) in MANUALS.items():
        files = sorted(Path(folder).rglob("*.html"))
        for file in files[:: max(len(files) // MANUAL_PAGES, 1)]:
            saved = SavedPage(f"https://manual.example/{file.name}", name, file.read_text(), "")
            if content := saved.page().tree.css_first(selector):
                yield saved._replace(text=node_text(content))


def show(name: str, kind: str, scores: list[tuple[float, float, float]]) -> None:
    precision, recall, f1 = map(fmean, zip(*scores, strict=True))
    print(
        f"  {name:13}{kind:15}{len(scores):5} pages  P {precision:.3f}  R {recall:.3f}  F1 {f1:.3f}"
    )


def score_markdown(pages: list[SavedPage]) -> None:
    expected = [list(structures(saved)) for saved in pages]
    for name, extract in MARKDOWN.items():
        started = time.process_time()
        texts = list(map(extract, pages))
        cpu = (time.process_time() - started) / len(pages)
        scores, kept = defaultdict(list), defaultdict(list)
        for saved, text, wanted in zip(pages, map(plain, texts), expected, strict=True):
            scores[saved.type].append(overlap(text, saved.text))
            whole = letters(text)
            for kind, part in wanted:
                kept[kind].append(part in whole)
        for kind in sorted(scores):
            show(name, kind, scores[kind])
        show(name, "all", [score for some in scores.values() for score in some])
        lost = sum(recall < 0.3 for some in scores.values() for _, recall, _ in some)
        print(f"  {name:13}{lost} pages lose over 70% of their content")
        shares = ", ".join(f"{fmean(kept[kind]):.1%} of {kind}" for kind in sorted(kept))
        print(f"  {name:13}{1000 * cpu:.0f} ms of CPU a page; kept {shares}", flush=True)


def score_articles(pages: list[SavedPage]) -> None:
    for name, extract in ARTICLE.items():
        pairs = [(saved, extract(saved)) for saved in pages]
        news = [pair for pair in pairs if "NewsArticle" in pair[0].html]
        for kind, some in (("articles", pairs), ("of them news", news)):
            if some:
                show(name, kind, [overlap(got["text"] or "", saved.text, 4) for saved, got in some])
        for field in ("title", "author", "published"):
            known = [
                (got[field], value) for saved, got in pairs if (value := getattr(saved, field))
            ]
            right = sum(same_words(*pair) for pair in known)
            print(f"  {name:13}{field} right on {right} of {len(known)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.content")
    parser.add_argument("--pages", type=Path, default=os.environ.get("CONTENT_PAGES"))
    parser.add_argument(
        "--held-out", action="store_true", help="train on three hosts in four, and score the rest"
    )
    options = parser.parse_args()
    collect_rarely()  # As in a crawl.
    if manuals := list(manual_pages()):
        print("Markdown of manuals, which the model was not trained on")
        score_markdown(manuals)
    if not options.pages:
        print("For the labelled pages, give --pages or CONTENT_PAGES: see docs/content.md")
        return
    pages, classifier = list(saved_pages(options.pages)), selection.shipped_classifier()
    if options.held_out:
        from benchmarks.content.train import fit

        classifier = BlockClassifier.from_json(fit(one for one in pages if not one.is_held_out))
        pages = [one for one in pages if one.is_held_out]
    with mock.patch.object(selection, "shipped_classifier", return_value=classifier):
        print("Markdown of", "held-out hosts" if options.held_out else "all labelled pages")
        score_markdown(pages)
        print("Articles, by runs of four words")
        score_articles([one for one in pages if one.type == "article"])


if __name__ == "__main__":
    main()
