import json

import pytest

from crawler_project.web.page import Page
from crawler_project.web.pagination.next_page import PaginationRule, next_page

LIST = "https://site.test/list"


def following(body, query="", link="", **rule):
    kind, body = (
        ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
    )
    page = Page(LIST + query, 200, {"content-type": kind, "link": link}, body.encode())
    url = next_page(page, PaginationRule(**rule))
    return url and url.removeprefix(LIST)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<link rel=next href=?p=2>", "?p=2"),
        ("<a href=?p=9>»</a><a href=?p=2>Next ›</a>", "?p=2"),
        ("<a href=?p=9>»</a><a href=?p=2>›</a>", "?p=2"),
        ("<a href=?p=2 aria-label='Nächste Seite'></a>", "?p=2"),
        ("<li class=next><a href=?p=2>More</a>", "?p=2"),
        ("<li class=disabled><a href=?p=2>Next</a>", None),
        ("<a href=#>Next</a><a href=/blog title>Next steps</a>", None),
    ],
)
def test_html(body, expected):
    assert following(body) == expected


ITEMS = {"items": [{"next": "/not-this"}, {}]}


@pytest.mark.parametrize(
    ("query", "body", "expected"),
    [
        ("", ITEMS | {"next": "?p=2"}, "?p=2"),
        ("", ITEMS | {"_links": {"next": {"href": "?p=2"}}}, "?p=2"),
        ("?q=a%20b", ITEMS | {"meta": {"next_cursor": "x+="}}, "?q=a%20b&cursor=x%2B%3D"),
        ("", ITEMS | {"nextPageToken": "x"}, "?pageToken=x"),
        ("?page=1", ITEMS | {"total_pages": 2}, "?page=2"),
        ("?page=2", ITEMS | {"total_pages": 2}, None),
        ("?offset=2", ITEMS | {"total": 5}, "?offset=4"),
        ("?offset=2", ITEMS | {"total": 4}, None),
        ("?page=1", ITEMS | {"next": None}, None),
        ("?page=1", ITEMS | {"has_more": False}, None),
        ("?page=1", {"items": [], "next": "?page=2"}, None),
        ("?page=1", [1], "?page=2"),
        ("", ITEMS, None),
    ],
)
def test_json(query, body, expected):
    assert following(body, query) == expected


def test_link_header():
    assert following([1], link='<?p=9>; rel="last", <?p=2,3>; title="a,b"; rel="next"') == "?p=2,3"
    assert following([1], "?page=9", link='<?page=8>; rel="prev"') is None


def test_rules():
    assert following("<a href=?a>Next</a><p><a href=?b>x</a>", selector="p") == "?b"
    assert following("<a class=on href=?b>x</a>", selector="a.on") == "?b"
    assert following(ITEMS | {"on": "x"}, "?c=w", jsonpath="$.on", param="c") == "?c=x"
    assert following(ITEMS | {"on": None}, jsonpath="$.on", param="c") is None
    assert following("<p>Lamps", param="p") == "?p=2"


@pytest.mark.parametrize("selector", ["a.on::attr(href)", "a:contains('More')"])
def test_selectors_in_scrapys_dialect(selector):
    assert following("<a href=?a>x</a><a class=on href=?b>More</a>", selector=selector) == "?b"
