"""No link that acts is requested, by whatever way the crawl comes upon it."""

import sqlite3
from contextlib import closing

import pytest

from tests.fake_internet import TIERS, any_page
from tests.sites import html, redirect

REVERT = "/page?do=revert&rev=17&sectok=9f3a"


def test_acting_links_are_skipped_until_the_job_is_told_to_follow_them(internet):
    other = internet.serve({"*": any_page}, "other.test")
    markup = (
        '<a href="/zap">a</a> <a href="/zap" data-confirm="Sure?">b</a> <img src="/vote?id=1">'
        '<a href="/posts/1" data-method="delete">c</a>'
        '<a href="/posts/2" data-method="delete">d</a>'
        '<iframe src="/posts/3/like"></iframe>'
    )
    links = [REVERT, "/logout", "/wiki/Delete", "/moved", "/refresh", "/list", "/later"]
    site = internet.serve(
        {
            "/": html("home", markup, [*links, other.url("/posts/1/delete"), other.url("/out")]),
            "/moved": redirect("/cart/add?id=1"),
            "/refresh": html("wait", head="<meta http-equiv=refresh content='0;url=/cart/clear'>"),
            "/list": html(
                "list", '<a href="/later" data-method="post">e</a>', ["/posts/1", "/zap"]
            ),
            "*": any_page,
        }
    )
    other.routes["/out"] = redirect("/posts/2/delete")
    options = {"url": site.url(), "check": "external,assets", "tier": "http", "concurrency": 1}
    run = internet.crawl("site", **options | {"rate": "10/s"})
    assert sorted(site.paths) == ["/", "/list", "/moved", "/posts/1", "/refresh", "/wiki/Delete"]
    assert other.paths == ["/out"]
    skipped = run.outcomes("skipped")
    assert skipped.pop("/logout") == "logout"
    assert set(skipped.values()) == {"action"}
    assert f"action {len(skipped)}" in run.stderr

    run = internet.crawl("site", crawl__actions="follow", **options)
    assert not run.outcomes("skipped")
    assert {REVERT, "/zap", "/later", "/posts/2", "/cart/clear", "/vote?id=1"} <= set(site.paths)
    assert "/posts/1/delete" in run.outcomes("checked")


def test_what_the_user_asked_for_is_fetched(internet):
    following = '<a rel=next href="/posts/7/edit?page=2&csrf=a1">Next</a>'
    site = internet.serve({"/posts/7/edit": html("first", following), "*": any_page})
    run = internet.crawl("site", url=site.url("/posts/7/edit"), paginate="auto")
    assert len(run.records) == 2


def test_a_link_that_an_older_release_queued_is_judged(internet):
    site = internet.serve({"/": html("home", links=["/a"]), "*": any_page})
    internet.crawl("site", url=site.url(), max_pages=1)
    with closing(sqlite3.connect(internet.folder / "job" / "job.sqlite")) as db, db:
        db.execute("UPDATE pages SET url = ? WHERE state = 'queued'", [site.url(REVERT)])
    assert internet.crawl("site", url=site.url()).outcomes("skipped") == {REVERT: "action"}
    assert site.paths == ["/"]


@pytest.mark.parametrize("tier", TIERS[1:])
def test_a_browser_is_not_led_to_act(internet, tier):
    buttons = (
        "<a class=more href='/posts/1/like' onclick='fetch(this.href); return false'>a</a>"
        "<button class=more data-confirm=Sure onclick='fetch(`/zap`)'>b</button>"
    )
    loads = "<iframe src='/posts/2/like'></iframe><link rel=prefetch href='/posts/4/like'>"
    site = internet.serve(
        {
            "/": html("home", buttons + loads, ["/leaves"]),
            "/leaves": html("leaves", "<script>location = '/posts/3/delete'</script>"),
            "*": any_page,
        }
    )
    run = internet.crawl("site", url=site.url(), tier=tier, browsers__load_more=".more")
    assert sorted(site.paths) == ["/", "/leaves"]
    assert run.by_path["/"]["metadata"]["incomplete"] == "action"
    assert run.outcomes("skipped")["/leaves"] == "action"
