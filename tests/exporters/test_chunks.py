"""Chunks: the rule by itself, the ids in a file, and the ways to ask for them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crawler_project import open_job
from crawler_project.errors import OutputError
from crawler_project.exporters.chunking import chunks_of
from tests.crawling import lines_of
from tests.exporters.stores import fill, record, write
from tests.sites import html

PARSER = MarkdownIt("js-default")

# Each @ becomes a word of its own.
WORDS = st.integers(1, 6).map(lambda count: " ".join("@" * count))
LINES = st.lists(WORDS, min_size=1, max_size=12)
LEAVES = st.one_of(
    st.builds(lambda level, words: f"{'#' * level} {words}", st.integers(1, 4), WORDS),
    LINES.map(". ".join),
    LINES.map(lambda lines: "```py\n# " + "\n\n# ".join(lines) + "\n```"),
    LINES.map(lambda rows: "| a | b |\n|---|---|\n" + "\n".join(f"| {r} | @ |" for r in rows)),
)
BLOCKS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        inner.map(lambda text: "> " + text.replace("\n", "\n> ")),
        st.lists(inner, min_size=1, max_size=3).map(
            lambda items: "\n".join("1. @\n\n   " + item.replace("\n", "\n   ") for item in items)
        ),
    ),
    max_leaves=4,
)


def texts(markdown, size):
    return [chunk.text for chunk in chunks_of(markdown, size)]


def words_in(markdown, kind):
    tokens = PARSER.parse(markdown)
    if kind == "td_open":
        found = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == kind]
    else:
        found = [token for token in tokens if token.type == kind]
    return [word for token in found for word in re.findall(r"w\d+", token.content)]


@given(st.lists(BLOCKS, max_size=6), st.integers(120, 500))
def test_every_word_comes_once_in_order_and_code_and_cells_stay_so(blocks, size):
    numbers = iter(range(10**6))
    markdown = re.sub("@", lambda _: f"w{next(numbers)}", "\n\n".join(blocks))
    chunks = texts(markdown, size)
    assert all(0 < len(chunk) <= size for chunk in chunks)
    assert re.findall(r"w\d+", "\n".join(chunks)) == re.findall(r"w\d+", markdown)
    for kind in ("fence", "code_block", "td_open"):
        assert [word for one in chunks for word in words_in(one, kind)] == words_in(markdown, kind)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *("é", "é" * 40, " ", "    ", "\t", "\n", "\n", "\n\n", "\r", "\xa0", "# ", "> "),
                *("- ", "1. ", "```", "~~~", "`", "|", "\n|a|\n|-|\n", "===", "[a]: b", "<p>"),
            ]
        ),
        max_size=60,
    ).map("".join),
    st.integers(50, 80),
)
def test_no_text_is_lost_from_any_markdown(markdown, size):
    chunks = texts(markdown, size)
    assert all(len(chunk) <= size for chunk in chunks)
    assert "".join(chunks).count("é") >= markdown.count("é")


def test_headings_start_chunks_and_name_them():
    markdown = (
        "Intro\n\n# A [link](/x) and `code`\n\n## One\n\n```sh\n# a comment\n```\n\n"
        "### Deep\n\nText\n\n## Empty\n\nTwo\n---\n\nMore"
    )
    top = "A link and code"
    assert list(chunks_of(markdown, 2000)) == [
        ((), "Intro"),
        ((top, "One"), "# A [link](/x) and `code`\n\n## One\n\n```sh\n# a comment\n```"),
        ((top, "One", "Deep"), "### Deep\n\nText"),
        ((top, "Empty"), "## Empty"),
        ((top, "Two"), "Two\n---\n\nMore"),
    ]


def test_a_heading_with_no_text_is_not_in_the_path():
    assert [one.headings for one in chunks_of("#\n\nText\n\n## B\n\nText", 50)] == [(), ("B",)]


def test_only_what_is_too_large_alone_is_cut():
    code, row = "```\n" + "line\n" * 18 + "```", f"| {'long ' * 19}|"
    assert texts(f"# Title\n\n{code}", 100) == ["# Title", code]
    header = "| Name |\n|---|\n"
    assert texts(f"{header}| a |\n{row}\n| b |", 100) == [f"{header}| a |", row, f"{header}| b |"]
    first, *rest = texts("# Title\n\n```js\n" + "line\n" * 40 + "```", 100)
    assert first.startswith("# Title\n\n```js\nline\n")
    assert all(re.fullmatch(r"```js\n(line\n)+```", part) for part in rest)


def test_an_insertion_in_a_long_section_moves_few_cuts():
    paragraphs = [f"Paragraph {n}. " + "word " * 20 for n in range(200)]
    before, after = (texts("\n\n".join(paragraphs[start:]), 1000) for start in (1, 0))
    assert len(before) > 25
    assert len(set(before) - set(after)) <= 3


def exported(folder, *pages):
    fill(folder, *pages)
    write(folder, "out.jsonl:chunks")
    return lines_of(folder / "out.jsonl")


def test_ids_are_unique_and_outlast_edits_elsewhere(tmp_path):
    example = "## Example\n\nSame\n\n"
    old = f"# A\n\nOld\n\n{example}{example}# B\n\nText\n\n{example}"
    new = f"# New\n\nText\n\n{example}" + old.replace("Old", "Edited")
    rows = [record("/", n=n) | {"markdown": old} for n in range(2)]
    others = record("/copy") | {"markdown": old}, record("/image") | {"markdown": None}
    before = exported(tmp_path / "before", rows, *others)
    assert len({chunk["id"] for chunk in before}) == len(before) == 10
    assert [chunk["position"] for chunk in before] == [1, 2, 3, 4, 5] * 2
    after = exported(tmp_path / "after", record("/") | {"markdown": new})
    assert [chunk["id"] for chunk in after[3:]] == [chunk["id"] for chunk in before[1:5]]
    assert after[2]["id"] != before[0]["id"]


def test_an_export_of_a_job_without_markdown_says_what_to_do(tmp_path):
    with pytest.raises(OutputError, match="content=markdown"):
        exported(tmp_path, record("/"))
    assert not (tmp_path / "out.jsonl").exists()


@pytest.fixture
def site(serve):
    return serve({"/": html("Care", "<h2>Brass</h2>" + "<p>Wipe it with a dry cloth.</p>" * 9)})


def test_a_new_job_turns_markdown_on_and_keeps_its_size(site, shell, tmp_path):
    shell.crawl("site", "-O", "a.jsonl:chunks", url=site.url(), tier="http", chunks__size=100)
    chunks = lines_of(tmp_path / "a.jsonl")
    assert len(chunks) > 2
    assert list(chunks[1].items())[1:5] == [
        *(("url", site.url()), ("title", "Care"), ("headings", ["Care", "Brass"]), ("position", 2))
    ]
    open_job(tmp_path / "job").export(tmp_path / "b.jsonl:chunks")
    assert lines_of(tmp_path / "b.jsonl") == chunks


def test_an_earlier_job_is_told_to_extract_again(site, shell, tmp_path):
    shell.crawl("site", url=site.url(), tier="http", keep_pages=True)
    run = shell.tiercrawl("resume", "job", "-o", "a.jsonl:chunks", status=2)
    assert "tiercrawl extract" in run.stderr
    (tmp_path / "job.yaml").write_text("output: [{format: chunks, path: a.jsonl}]")
    shell.tiercrawl("extract", "job", "--config", "job.yaml")
    assert "dry cloth" in lines_of(tmp_path / "a.jsonl")[0]["text"]
    shell.tiercrawl("resume", "job", "-o", "b.csv")
