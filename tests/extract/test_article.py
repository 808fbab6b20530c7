import csv
import json

import pyarrow.parquet as pq
import pytest

from tests.extract.pages import page, records
from tests.extract.test_main_content import PARAGRAPHS, site, story
from tests.sites import Reply

COMMENTS = """<div id=comments><h3>2 comments</h3><div class=comment><a href=/bo>Bo</a> says:
<p>I saw it from the ferry last week, and it was lovely.</p><a href=#reply>Reply</a></div></div>"""


def article(head="", top="", language="en"):
    figure = "<figure><img src=a.jpg><figcaption>The pier. Photo: Lux</figcaption></figure>"
    body = f"<article><h1>Harbour lamps</h1>{top}{figure}<div>{story(language)}</div></article>"
    markup = f"<html lang={language}>{head}{site(body + COMMENTS)}"
    return records(markup, content="article")[0]["article"]


def json_ld(*items):
    graph = {"@context": "https://schema.org", "@graph": items}
    return f"<script type=application/ld+json>{json.dumps(graph)}</script>"


@pytest.mark.parametrize("language", PARAGRAPHS)
def test_an_article_is_its_body_and_what_the_page_says_of_it(language):
    authors = [{"@id": "#ann"}, {"@type": "Person", "name": "Bo O&#39;Neil"}]
    head = json_ld(
        {"@type": "NewsArticle", "author": authors, "datePublished": "2024-03-05T10:00:00Z"},
        {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
    )
    assert article(head, language=language) == {
        "title": "Harbour lamps",
        "author": "Ann Lee; Bo O'Neil",
        "published": "2024-03-05",
        "language": language,
        "text": "\n\n".join(PARAGRAPHS[language].format(n) for n in range(10)),
    }


@pytest.mark.parametrize(
    ("top", "author", "published"),
    [
        ("<div>By Ann Lee and Bo Yu March 5, 2024</div>", "Ann Lee; Bo Yu", "2024-03-05"),
        ("<div class=date>January 1, 2024</div>", None, "2024-01-01"),
        ("<div>© 2021 Lux</div>", None, None),
    ],
)
def test_a_byline_is_read_and_a_year_is_no_date(top, author, published):
    found = article(top=top)
    assert (found["author"], found["published"]) == (author, published)


@pytest.mark.parametrize(
    ("markup", "text"),
    [("", ""), ("Closed", "Closed"), ("<h1>Closed</h1>", "Closed"), ("<div>" * 2000 + "Hi", "Hi")],
    ids=["empty", "bare", "heading", "deep"],
)
def test_an_odd_page_gives_what_it_has(markup, text):
    assert records(markup, content="article")[0]["article"]["text"] == text


def test_only_html_has_an_article():
    assert records(page("Closed", "text/plain"), content="article")[0]["article"] is None


def test_articles_reach_every_output_and_markdown_is_made_again(shell, serve):
    markup = site(f"<main><h1>Harbour lamps</h1><p>By Ann Lee</p>{story()}</main>")
    url = serve({"/": Reply(markup)}).url()
    crawl = [
        "crawl",
        url,
        "--depth",
        "0",
        "--tier",
        "http",
        "--job-dir",
        "job",
        "-a",
        "keep_pages=true",
    ]
    outputs = ["-o", "a.csv", "-o", "a.parquet", "-o", "pages:markdown"]
    shell.tiercrawl(*crawl, "--content", "article", *outputs)
    folder = shell.folder
    [row] = pq.read_table(folder / "a.parquet").to_pylist()
    assert row["article"]["author"] == "Ann Lee"
    with (folder / "a.csv").open(encoding="utf-8-sig") as file:
        assert json.loads(next(csv.DictReader(file))["article"]) == row["article"]
    [written] = (folder / "pages").rglob("*.md")
    assert "  author: Ann Lee\n" in written.read_text()
    assert written.read_text().endswith(f"{row['article']['text']}\n")
    assert url in shell.tiercrawl("search", "job", "keeper").stdout

    only = ["-a", "markdown.only=h1"]
    assert (
        "markdown.only was"
        in shell.tiercrawl(*crawl, "--content", "article", *only, status=2).stderr
    )
    shell.tiercrawl("extract", "job", "--content", "markdown", *only, "-o", "b.jsonl")
    assert json.loads((folder / "b.jsonl").read_text())["markdown"] == "# Harbour lamps"


def test_an_article_has_its_formulas():
    top = f"<p>{PARAGRAPHS['en'].format('<script type=math/tex>a^2</script>')}</p>"
    assert "pier $a^2$ was" in article(top=top)["text"]
