"""Walls of no known vendor, and the ordinary pages that repeat themselves too."""

import pytest

from crawler_project.tiers.validity.short_pages import ShortPageLog, short_page
from tests.sites import html
from tests.tiers.pages import PROSE, page

REFUSAL = "<p>Your request to {path} was denied. You have been blocked. Case {n}7731."
FOREIGN = "<p>Bitte haben Sie Geduld, wir prüfen Ihre Verbindung. Ref: a{n}f9"
SIGN_IN = "<p>Confirm you are human and sign in to read on.<form><input type=password></form>"
MENU = "<a href=/a>Lamps</a> <a href=/b>Shades</a> <a href=/c>Bulbs</a>"


@pytest.mark.parametrize(
    ("body", "repeats"),
    [
        (REFUSAL, True),
        (FOREIGN, True),
        (REFUSAL + MENU, True),
        ("<p>We are sorry, but there is no such page in this shop." + MENU, False),
        ("<p>The lamp with the number {n} is turned from ash by one maker.", False),
        ("<p>A photograph from the album of the spring fair.<img src=/{n}.jpg>", False),
        ("<title>Access denied</title><h1>Access denied</h1>", True),
        ("<p>If you have been blocked by a member, you cannot write to them." + MENU, False),
        ("<p>Welcome to a home page that has aliases.<a href=p0>0</a><a href=p1>1</a>", False),
        ("<p>OK", False),
        (PROSE, False),
    ],
)
def test_which_pages_count_as_one(body, repeats):
    bodies = {f"/p{n}": body.format(n=n, path=f"/p{n}") for n in range(2)}
    one, other = (short_page(page(text, url=f"https://a.test{at}")) for at, text in bodies.items())
    assert (one is not None and one == other) == repeats


def test_the_count_goes_on_after_a_kill():
    saved = {}
    first = ShortPageLog(saved.__setitem__)
    assert [first.add("a", "text", page) for page in (1, 2, 2)] == [[], [], []]
    resumed = ShortPageLog(saved.__setitem__)
    resumed.restore("a", saved["a"])
    assert sorted(resumed.add("a", "text", 3)) == [1, 2, 3]
    assert (resumed.add("a", "text", 4), resumed.add("b", "text", 5)) == ([4], [])


def test_two_workers_that_count_at_once_miss_no_repeat():
    saved = {}
    one, two = ShortPageLog(saved.__setitem__), ShortPageLog(saved.__setitem__)
    assert [one.add("a", "text", 1), two.add("a", "text", 2), two.add("a", "text", 3)] == [[]] * 3
    assert sorted(one.restore("a", saved["a"])) == [1, 2, 3]
    assert sorted(saved["a"]["text"]) == [1, 2, 3]
    assert one.restore("a", {"text": [2, 3, 4]}) == []
    assert one.restore("a", {"text": [5]}) == [5]


def test_no_copy_is_a_silent_record_and_only_a_refusal_is_blocked(shell, serve):
    bodies = {"wall": REFUSAL, "foreign": FOREIGN, "private": SIGN_IN}
    routes = {
        f"/{kind}/{n}": body.format(n=n, path=f"/{kind}/{n}")
        for kind, body in bodies.items()
        for n in range(4)
    }
    routes |= {"/real": html("Real", PROSE), "/once": "<p>Checking your browser"}
    site = serve(routes)
    run = shell.crawl("batch", url=" ".join(map(site.url, routes)))
    assert run.outcomes("failed") == {f"/wall/{n}": "blocked" for n in range(4)}
    flags = {path: record["metadata"].get("incomplete") for path, record in run.by_path.items()}
    repeats = [f"/{kind}/{n}" for kind in ("foreign", "private") for n in range(4)]
    assert flags == {"/real": None, "/once": "bot_wall"} | dict.fromkeys(repeats, "repeated_page")
