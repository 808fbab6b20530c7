import csv
import gzip
import io
import sys
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.errors import UsageError
from crawler_project.web.lists import alternatives, read_list
from crawler_project.web.lists.files import MAX_LINE

LINES = ["https://a.test/café", "b.test/x", "http://c.test/map/@51.5,-0.1,12z"]
URLS = ["https://a.test/caf%C3%A9", "https://b.test/x", LINES[2]]
TEXT = "\n".join(LINES) + "\n"
NAMES = ["Café", 'Arc, "tall"', "Two\nlines"]
TABLE = [["name", "url"], *map(list, zip(NAMES, LINES, strict=True))]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "list"

    def read(content, column=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_list(path, column))

    return read


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def each(pattern):
    return "\n".join(map(pattern.format, LINES))


TEXTS = {
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "gzip": gzip.compress(TEXT.encode()),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "comments": "# https://old.test/\n" * 1200 + each(" {}  # why\n"),
    "title": f"Sites to check\n\n{TEXT}",
    "heading": f"URL\n{TEXT}",
    "fence": f"```text\n{TEXT}```\n",
    "quotes": each('"{}",'),
    "bullets": each("- <{}>"),
    "markdown links": each("1. [site]({})"),
}
TABLES = {
    **{repr(separator): table(TABLE, delimiter=separator) for separator in ",;\t|"},
    "all quoted": table(TABLE, quoting=csv.QUOTE_ALL),
    "declared": "sep=;\n" + table(TABLE, delimiter=";"),
    "title": table([["Export of shop.test", ""], ["", ""], *TABLE]),
    "urls first": table(row[::-1] for row in TABLE),
    "trailing separator": table([*row, ""] for row in TABLE),
    "joined files": table([*TABLE[:2], TABLE[0], *TABLE[2:]]),
    "xlsx": workbook(TABLE),
    "xlsx, offset": workbook([["Title"], [], *([None, *row] for row in TABLE)]),
}


@pytest.mark.parametrize("form", TEXTS)
def test_plain_forms(read, form):
    assert [(row.url, row.columns) for row in read(TEXTS[form])] == [(url, {}) for url in URLS]


@pytest.mark.parametrize("form", TABLES)
def test_table_forms(read, form):
    rows = read(TABLES[form])
    assert [row.url for row in rows] == URLS
    assert [row.columns for row in rows] == [{"name": name} for name in NAMES]


@pytest.mark.parametrize("content", [TEXT.encode("utf-16"), TABLES["xlsx"]], ids=["text", "xlsx"])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [row.url for row in read_list(Path("-"))] == URLS


def test_a_hopeless_line_is_reported_by_number(read):
    rows = read("https://a.test/\nb.test\n\nask Sam\nhttp://[x/\nftp://c.test\nhttps://d.test/")
    assert [row.line for row in rows if row.problem] == [4, 5, 6]
    assert [row.guessed_scheme for row in rows if row.url] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("a.test, b.test, c.test", ["a.test/", "b.test/", "c.test/"]),
        ("https://a.test/,https://b.test/", ["a.test/", "b.test/"]),
        ("a.test/Paris,_Texas\na.test/Rome,_Ohio", ["a.test/Paris,_Texas", "a.test/Rome,_Ohio"]),
        ("a.test/?id=1,2\na.test/?id=3,4", ["a.test/?id=1,2", "a.test/?id=3,4"]),
        ("url\na.test/?f=a|b\na.test/?f=c|d", ["a.test/?f=a|b", "a.test/?f=c|d"]),
        ("1,a.test\n2,b.test", ["a.test/", "b.test/"]),
        ("| n | url |\n|---|---|\n| A | a.test |", ["a.test/"]),
        ('url,n\na.test,"open\nb.test,2', ["a.test/", "b.test/"]),
    ],
)
def test_where_a_url_ends(read, text, urls):
    assert [row.url for row in read(text)] == [f"https://{url}" for url in urls]


def test_guesses_are_logged(read, caplog):
    read(TEXT)
    read(TABLES["declared"])
    assert not caplog.text
    read("ask Sam\na.test")
    assert ":1: not a URL" in caplog.text
    read("a.test/?f=a|b\na.test/?f=c|d")
    assert 'add a first line "url"' in caplog.text


def test_several_columns_of_urls_need_a_choice(read):
    text = "Old,New\nhttps://a.test/,https://b.test/\n"
    with pytest.raises(UsageError, match=r'"Old", "New".*url_column'):
        read(text)
    with pytest.raises(UsageError, match='no column "next"'):
        read(text, "next")
    for column in ("new", "2"):
        [row] = read(text, column)
        assert (row.url, row.columns) == ("https://b.test/", {"Old": "https://a.test/"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no URLs"),
        ("url\n", "no URLs"),
        ('["https://a.test/"]', "JSON"),
        ("<?xml version='1.0'?>", "XML"),
        (b"\xd0\xcf\x11\xe0", "Office"),
        (b"PK\x03\x04", "not a readable Excel workbook"),
        pytest.param(TEXTS["gzip"][:-9], "cannot read", id="cut gzip"),
        pytest.param(gzip.compress(b"a" * MAX_LINE) * 900, "line 1 is over 1 MB", id="long line"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


@pytest.mark.parametrize("filler", ", -")
def test_a_long_run_of_one_character_does_not_hang(read, filler):
    assert len(read(f"{TEXT}a.test/{filler * 100_000}x")) == 4


def test_alternatives():
    assert alternatives("https://a.test/x") == [
        "https://www.a.test/x",
        "http://a.test/x",
        "http://www.a.test/x",
    ]
    assert alternatives("https://www.a.test/") == ["http://www.a.test/"]
    assert alternatives("https://127.0.0.1:81/") == ["http://127.0.0.1:81/"]


@given(
    st.lists(
        st.tuples(st.text("ab/?=,;|&", max_size=8), st.text('aé1 ,;|"\n', max_size=8)), min_size=1
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([1, -1]),
)
def test_what_csv_writes_reads_back(read, rows, separator, encoding, order):
    rows = [(f"https://a.test/{path}z", note) for path, note in rows]
    text = table((row[::order] for row in [("url", "note"), *rows]), delimiter=separator)
    found = [(row.url, row.columns) for row in read(text.encode(encoding))]
    assert found == [(url, {"note": note.strip()}) for url, note in rows]


@given(
    st.lists(st.sampled_from([*LINES, *',;\t|"\n\r #\0', "url", "sep="])).map("".join) | st.binary()
)
def test_any_file_gives_rows_or_a_usage_error(read, content):
    with suppress(UsageError):
        assert all((row.url is None) != (row.problem is None) for row in read(content))
