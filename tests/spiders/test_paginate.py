"""Listings are followed to their end, and no further."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.fake_internet import any_page
from tests.sites import Reply, html

NAMES = ["", "arc", "desk", "floor", "wall"]


def number(hit, name="page", first=1):
    return int(dict(parse_qsl(urlsplit(hit.path).query)).get(name, first))


def api(data, **headers):
    return Reply(json.dumps(data), type="application/json", headers=headers)


def listing(markup):
    def page(hit):
        n = number(hit)
        return html(NAMES[n], markup.format(f"?page={n + 1}") if n < 3 else "")

    return page


def by_url(hit):
    n = number(hit)
    return api({"results": [n], "next": f"/url?page={n + 1}" if n < 3 else None})


def by_cursor(hit):
    n = number(hit, "cursor")
    return api({"data": [n], "next_cursor": str(n + 1) if n < 3 else ""})


def by_header(hit):
    n = number(hit, "n")
    return api([n], **({"Link": f'</header?n={n + 1}>; rel="next"'} if n < 3 else {}))


def repeating(hit):
    n = number(hit)
    return html(NAMES[min(n, 2)], f'<a href="?page={n + 1}">Next</a>')


LISTINGS = {
    "/rel": listing('<link rel=next href="{}">'),
    "/label": listing('<a href="{}">Next »</a>'),
    "/url": by_url,
    "/cursor": by_cursor,
    "/header": by_header,
    "/counter?page=1": lambda hit: api({"items": [number(hit)] if number(hit) < 3 else []}),
    "/repeating": repeating,
    "/circle": lambda hit: html(
        hit.path, f'<a rel=next href="?page={2 + (number(hit) == 2)}">n</a>'
    ),
}


def serve_listings(internet, listings):
    by_path = {urlsplit(path).path: route for path, route in listings.items()}
    return internet.serve({"*": lambda hit: by_path.get(urlsplit(hit.path).path, any_page)(hit)})


def test_batch_finds_each_usual_kind_of_next_page(internet):
    site = serve_listings(internet, LISTINGS)
    rows = "url,kind\n" + "".join(f"{site.url(path)},{path[1:4]}\n" for path in LISTINGS)
    run = internet.crawl("batch", urls=internet.write("list.csv", rows), paginate="auto")
    asked = sorted(urlsplit(path).path for path in site.paths)
    assert asked == sorted([urlsplit(path).path for path in LISTINGS] * 3)
    assert run.outcomes("duplicate") == {"/repeating?page=3": "same_content"}
    for path, record in run.by_path.items():
        assert record["metadata"]["columns"] == {"kind": path[1:4]}


@pytest.mark.parametrize(
    ("rule", "route"),
    [
        ("a.more", listing('<a href="/other">Next</a> <a class=more href="{}">more</a>')),
        ("{jsonpath: $.at, param: page}", lambda hit: api({"at": (number(hit) + 1) % 4, "x": 1})),
    ],
    ids=["selector", "jsonpath"],
)
def test_a_rule_names_the_next_page(internet, rule, route):
    site = serve_listings(internet, {"/list": route})
    internet.crawl("batch", url=site.url("/list"), paginate=rule)
    assert site.paths == ["/list", "/list?page=2", "/list?page=3"]


def test_a_next_page_spends_no_depth_even_if_the_pager_links_it_too(internet):
    def page(hit):
        n = number(hit)
        more = f'<a rel=next href="?page={n + 1}">on</a>' if n < 4 else ""
        return html(NAMES[n], more, [f"/{NAMES[n]}", "?page=2", "?page=3", "?page=4"])

    site = serve_listings(internet, {"/list": page})
    site.routes["/wall"] = html("wall lamp", links=["/deep"])
    run = internet.crawl("site", url=site.url("/list"), paginate="auto", depth=1)
    assert {f"/{name}" for name in NAMES[1:]} <= set(run.by_path)
    assert run.outcomes("skipped") == {"/deep": "depth"}
