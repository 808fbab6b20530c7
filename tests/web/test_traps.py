from datetime import date, timedelta

import pytest

from crawler_project.web.link_rules.traps import extend_streak, streak_trap, url_trap
from crawler_project.web.page import Page

SITE = "https://site.test"


@pytest.mark.parametrize(
    "path", ["/a/b" * 5, "/?" + "a=1&" * 5, "/?next=%252525252F", "/?a&" + "amp;" * 5 + "b"]
)
def test_urls_of_traps(path):
    assert url_trap(SITE + path)


@pytest.mark.parametrize(
    "path", ["/a/b/a/b", "/0/0/0/0/0/0.png", "/?a=1&a=2&a=3&a=4&a=5", "/%252F"]
)
def test_ordinary_urls(path):
    assert url_trap(SITE + path) is None


def day(number):
    return date(2026, 1, 1) + timedelta(days=31 * number)


def is_cut_short(path, body, pages=300):
    streak = None
    for number in range(1, pages):
        url, following = SITE + path(number), SITE + path(number + 1)
        html, links = body(number)
        page = Page(url, 200, {"content-type": "text/html"}, html.encode())
        streak = extend_streak(
            streak, url, following, page, [following, *(SITE + a for a in links)]
        )
        if streak_trap(streak):
            return True
    return False


@pytest.mark.parametrize(
    "path",
    [lambda n: f"/list?page={n}", lambda n: f"/cal/{day(n):%Y/%m}", lambda n: f"/{day(n):%B-%Y}"],
)
def test_endless_chains_of_links(path):
    assert is_cut_short(path, lambda n: (f"Page {n}, {day(n):%A %B %Y}: no events", ["/"]))


def test_a_long_listing_is_not_a_trap():
    assert not is_cut_short("/list/{}".format, lambda n: (f"Item {n}", [f"/item/{n}"]), 5000)
    assert not is_cut_short("/?p={}".format, lambda n: (f"Item {n}", [f"/?item={n + 9}"]))
    assert not is_cut_short("/photo/{}".format, lambda n: (f"<img src=/{n}.jpg>", []))
