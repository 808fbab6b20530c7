"""Cookies, signed-in sessions, and credentials that only their own host may see."""

from base64 import b64encode

import pytest

from tests.fake_internet import TIERS, any_page, hits_on, reasons
from tests.sites import Reply, html, redirect


def cookies_of(site, path):
    return set(hits_on(site, path)[-1].headers.get("Cookie", "").split("; ")) - {""}


def setting(cookies, *links):
    return lambda hit: Reply(html(hit.path, links=links), headers={"Set-Cookie": cookies})


def cookies_txt(internet, value):
    return internet.write("cookies.txt", f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{value}\n")


def basic(credentials):
    return "Basic " + b64encode(credentials.encode()).decode()


def test_cookies_keep_to_their_domain_and_outlast_a_resume(internet):
    site = internet.serve({"*": any_page}, "shop.co.uk", "sub.shop.co.uk", "other.co.uk")
    others = [f"http://{name}.co.uk:{site.server_port}/{name}" for name in ("sub.shop", "other")]
    cookies = ["own=1", "wide=1; Domain=shop.co.uk", "suffix=1; Domain=co.uk", "brief=1"]
    site.routes["/"] = setting(cookies, "/forget")
    site.routes["/forget"] = setting("brief=; Max-Age=0", "/a", *others)
    internet.crawl("site", url=site.url(), scope="any", max_pages=2)
    internet.crawl("site", url=site.url(), scope="any")
    assert cookies_of(site, "/a") == {"own=1", "wide=1"}
    assert cookies_of(site, "/sub.shop") == {"wide=1"}
    assert cookies_of(site, "/other") == set()


@pytest.mark.parametrize(("tier", "name"), [("lightpanda", "shop.test"), ("chromium", "intranet")])
def test_the_tiers_share_cookies_and_headers_with_no_other_host(internet, tier, name):
    other = internet.serve({"*": Reply(type="text/javascript")}, "other.test")
    scripts = (
        f"<script src='{other.url('/direct')}'></script><script src='/bounce'></script>"
        "<script>document.cookie = 'script=1'; fetch('/data')</script>"
    )
    site = internet.serve(
        {
            "/": Reply(html("home", scripts, ["/next"]), headers={"Set-Cookie": "http=1"}),
            "/bounce": redirect(other.url("/bounced")),
            "/data": Reply("{}", headers={"Set-Cookie": "data=1; HttpOnly"}),
            "*": any_page,
        },
        name,
    )
    internet.crawl(
        "site",
        url=site.url(),
        tier=tier,
        http__auth="a:b",
        http__headers="{X-Key: hush, Cookie: own=1}",
    )
    assert cookies_of(site, "/data") == {"own=1", "http=1", "script=1"}
    assert cookies_of(site, "/next") == {"own=1", "http=1", "script=1", "data=1"}
    assert hits_on(site, "/data")[0].headers["X-Key"] == "hush"
    assert sorted(other.paths) == ["/bounced", "/direct"]
    for hit in other.hits:
        assert not {"x-key", "authorization", "cookie"} & {name.lower() for name in hit.headers}


def test_a_session_that_ends_stops_the_job_until_there_are_new_cookies(internet):
    valid = {"sid=hush-old"}

    def members(hit):
        if hit.path == "/b":
            valid.discard("sid=hush-old")
        if hit.headers.get("Cookie") not in valid:
            return redirect("/login")
        following = {"/": ["/a", "/logout", "/leave"], "/a": ["/b"]}.get(hit.path, [])
        return html(hit.path, "<p class=account>Sam</p>", following)

    site = internet.serve(
        {"/login": html("Sign in"), "/leave": redirect("/logout?x"), "*": members}
    )
    options = {"url": site.url(), "session__check": ".account", "concurrency": 1}
    run = internet.crawl(
        "site", session__cookies=cookies_txt(internet, "hush-old"), status=1, **options
    )
    assert "session.check" in run.stderr
    assert "hush" not in run.stderr
    assert "/b" in run.outcomes("queued")
    valid.add("sid=hush-new")
    run = internet.crawl("site", session__cookies=cookies_txt(internet, "hush-new"), **options)
    assert sorted(run.by_path) == ["/", "/a", "/b"]
    assert run.outcomes("skipped") == {"/logout": "logout", "/leave": "logout"}


def test_new_cookies_replace_what_the_ended_session_left(internet):
    site = internet.serve(
        {"/": setting("sid=guest; Domain=shop.test", "/a"), "*": any_page}, "shop.test"
    )
    internet.crawl("site", url=site.url(), max_pages=1)
    cookies = internet.write("cookies.txt", "shop.test\tFALSE\t/\tFALSE\t0\tsid\tmember\n")
    internet.crawl("site", url=site.url(), session__cookies=cookies)
    assert cookies_of(site, "/a") == {"sid=member"}


def test_headers_reach_only_the_seeds_host_and_no_log_or_record(internet):
    other = internet.serve({"/back": lambda hit: redirect(site.url("/returned")), "*": any_page})
    site = internet.serve(
        {
            "/": setting("theme=dark", "/a", "/out", "/round", "/gone", other.url("/linked")),
            "/out": redirect(other.url("/redirected")),
            "/round": redirect(other.url("/back")),
            "/gone": Reply(status=404),
            "*": any_page,
        }
    )
    run = internet.crawl(
        "site",
        *("-L", "DEBUG"),
        url=site.url().replace("://", "://sam:hush-1@"),
        scope="any",
        http__headers="{X-Key: hush-2, Cookie: sid=hush-3}",
    )
    assert "/returned" in site.paths
    for hit in site.hits:
        assert hit.headers["Authorization"] == basic("sam:hush-1")
        assert hit.headers["X-Key"] == "hush-2"
    assert cookies_of(site, "/a") == {"sid=hush-3", "theme=dark"}
    assert len(other.paths) == 3
    for hit in other.hits:
        assert "hush" not in str(hit.headers)
        assert "Authorization" not in hit.headers
    stored = run.query("SELECT * FROM pages")
    assert "hush" not in run.stderr + str(run.records) + str(stored)


def test_credentials_go_with_the_links_of_a_listed_site_across_a_resume(internet):
    routes = {"/": html("home", links=["/a"]), "/a": html("a", links=["/b"]), "*": any_page}
    site, own = internet.serve(routes), internet.serve(routes)
    urls = internet.listing([site.url(), own.url().replace("://", "://sam:hush@")])
    internet.crawl("site", urls=urls, http__auth="a:b", max_pages=2)
    run = internet.crawl("site", urls=urls, http__auth="a:b")
    assert len(site.paths) == len(own.paths) == 3
    assert {hit.headers["Authorization"] for hit in site.hits} == {basic("a:b")}
    assert {hits_on(own, path)[0].headers["Authorization"] for path in own.paths} == {
        basic("sam:hush")
    }
    assert "hush" not in run.stderr + str(run.records)


@pytest.mark.parametrize("tier", TIERS[:2])
def test_verification_can_be_turned_off(internet, tier):
    page = html("home", "<script>fetch('/data')</script>")
    site = internet.serve({"*": page}, "shop.test", tls=internet.certificate("wrong.test"))
    run = internet.crawl("site", url=site.url(), tier=tier, http__verify_tls=False)
    assert reasons(run) == {}
    assert tier == "http" or "/data" in site.paths
