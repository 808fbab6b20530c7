"""What goes into a browser with a page, and what comes back."""

import pytest

from crawler_project.browsers.rendering import BrowserCookie
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from tests.browsers.sync_browser import AGENT, javascript, named, render_request, scripted, shown
from tests.sites import Reply, html, redirect

FETCH = "fetch('{}').then((reply) => reply.text()).then(show, () => show('failed'));"


def test_the_document_is_not_requested_again(browser, serve):
    site = serve({"/api": "lamp"})
    stale = {"content-encoding": "gzip", "content-length": "3", "x-kept": "yes"}
    rendering = browser.render(site.url("/p"), scripted(FETCH.format("/api")), reply_headers=stale)
    assert shown(rendering) == ["lamp"]
    assert site.paths == ["/api"]
    assert site.hits[0].headers["User-Agent"] == AGENT
    page = rendering.page
    assert (page.url, page.status, page.rendered) == (site.url("/p"), 200, True)
    assert page.headers == {"content-type": "text/html; charset=utf-8", "x-kept": "yes"}
    assert (rendering.gaps, rendering.cut_short, rendering.scrolls) == ({}, None, 0)


@pytest.mark.parametrize(
    ("charset", "text"), [("gbk", "台灯"), ("shift_jis", "ランプ"), ("windows-1252", "café")]
)
def test_a_legacy_charset_gives_the_same_text(browser, serve, charset, text):
    body = scripted(f"show('{text}')", f"<meta charset={charset}>").encode(charset)
    rendering = browser.render(serve({}).url(), body, reply_headers={"content-type": "text/html"})
    assert shown(rendering) == [text]


def test_each_route_of_one_document_is_loaded_afresh(browser, serve):
    site = serve({})
    for route in ("#/one", "#/two", "#/two"):
        rendering = browser.render(site.url(f"/app{route}"), scripted("show(location.hash)"))
        assert shown(rendering) == [route]
        assert rendering.page.url == site.url(f"/app{route}")


def test_a_large_body_and_a_lone_surrogate(browser, serve):
    body = scripted(r"show('a\ud800b')", f"<p>{'lamp ' * 400_000}</p>")
    rendering = browser.render(serve({}).url(), body)
    assert shown(rendering)[0].replace("\ufffd", "") == "ab"
    assert len(rendering.page.body) > 2_000_000


def test_a_strict_content_security_policy_does_not_stop_the_tracker(browser, serve):
    late = "setTimeout(() => document.querySelector('#out').append('late;'), 200)"
    site = serve({"/app.js": javascript(late)})
    body = "<main id=out></main><script src=/app.js></script>"
    policy = {"content-security-policy": "default-src 'self'"}
    assert shown(browser.render(site.url(), body, reply_headers=policy)) == ["late"]


def test_cookies_go_in_and_come_out(browser, serve):
    site = serve({"/api": Reply("ok", headers={"Set-Cookie": "server=3; Path=/; HttpOnly"})})
    cookies = [
        BrowserCookie(name="host", value="1", domain="www.shop.test", http_only=True),
        BrowserCookie(name="wide", value="2", domain=".shop.test", expires=4e9),
        BrowserCookie(name="parent", value="0", domain="shop.test"),
    ]
    body = scripted("show(document.cookie); document.cookie = 'script=4';" + FETCH.format("/api"))
    rendering = browser.render(named(site, "www.shop.test"), body, cookies=cookies)
    assert shown(rendering) == ["wide=2", "ok"]
    assert set(site.hits[0].headers["Cookie"].split("; ")) == {"host=1", "wide=2", "script=4"}
    found = {cookie.name: cookie for cookie in rendering.cookies}
    assert found["host"] == cookies[0]
    assert found["wide"].domain == ".shop.test"
    assert found["wide"].expires
    assert (found["server"].value, found["script"].value) == ("3", "4")


def test_headers_go_only_to_the_origin_of_the_page(browser, serve):
    other = serve({"*": javascript("show('other')")})
    site = serve({"/api": "own", "/away.js": redirect(other.url("/moved.js"))})
    markup = f"<script defer src={other.url('/a.js')}></script><script defer src=/away.js></script>"
    browser.render(site.url(), scripted(FETCH.format("/api"), markup), headers={"X-Key": "secret"})
    assert [hit.headers["X-Key"] for hit in site.hits] == ["secret"] * 2
    assert [hit.headers["X-Key"] for hit in other.hits] == [None] * 2


def test_the_user_agent_follows_the_request(browser, serve):
    site = serve({"/api": lambda hit: hit.headers["User-Agent"]})
    for agent in ("one/1", "two/2", AGENT):
        rendering = browser.render(site.url(), scripted(FETCH.format("/api")), user_agent=agent)
        assert shown(rendering) == [agent]


def test_nothing_is_left_for_the_next_page(browser, serve):
    site = serve({})
    script = """
        show([document.cookie, localStorage.length, sessionStorage.length, window.name].join());
        document.cookie = 'a=1'; localStorage.a = sessionStorage.a = window.name = 'a';
    """
    for path in ("/1", "/2"):
        assert shown(browser.render(site.url(path), scripted(script))) == [",0,0,"]


def test_a_third_party_cannot_follow_the_crawler_between_sites(browser, serve):
    headers = {"Set-Cookie": "id=1; Max-Age=600", "Cache-Control": "no-store"}
    site = serve({"/track.js": javascript("", headers=headers)})
    body = f"<script src={named(site, 'a.test', '/track.js')}></script>"
    browser.render(named(site, "a.test"), body)
    assert browser.render(named(site, "b.test"), "<p>Lamp").cookies == []


def test_the_cache_serves_one_site_only(browser, serve):
    cdn = serve({"/app.js": javascript("show('ran')", headers={"Cache-Control": "max-age=600"})})
    body = scripted("", f"<script defer src={cdn.url('/app.js')}></script>")
    for name, path, downloads in (("a.test", "/1", 1), ("a.test", "/2", 1), ("b.test", "/1", 2)):
        assert shown(browser.render(named(cdn, name, path), body)) == ["ran"]
        assert len(cdn.paths) == downloads


def test_a_real_navigation_gives_the_real_reply(browser, serve):
    gone = Reply(html("Gone"), 410, {"X-Why": "sold"})
    site = serve({"/old": redirect("/new"), "/new": gone, "/bare": Reply("", 404)})
    page = browser.render(site.url("/old")).page
    assert (page.url, page.status, page.title) == (site.url("/new"), 410, "Gone")
    assert page.headers["x-why"] == "sold"
    assert site.paths == ["/old", "/new"]
    assert browser.render(site.url("/bare")).page.status == 404
    site.routes["/locked"] = Reply("Sign in", 401, {"WWW-Authenticate": 'Basic realm="shop"'})
    assert browser.render(site.url("/locked")).page.status == 401


def test_a_real_navigation_to_json_gives_the_json(browser, serve):
    site = serve({"/": Reply('{"a": "<b>"}', type="application/json")})
    assert browser.render(site.url()).page.text == '{"a": "<b>"}'


def test_a_challenge_that_reloads_itself_is_waited_out(browser, serve):
    wall = scripted("setTimeout(() => { document.cookie = 'pass=1'; location.reload() }, 3400)")
    site = serve({"/": lambda hit: html("In") if hit.headers["Cookie"] else Reply(wall, 403)})
    rendering = browser.render(site.url())
    assert (rendering.page.status, rendering.page.title) == (200, "In")
    assert [cookie.name for cookie in rendering.cookies] == ["pass"]


def test_a_reload_is_seen_whenever_its_timer_falls_between_two_looks(lightpanda, serve):
    def wall(hit):
        script = f"""setTimeout(() => {{
            for (const end = Date.now() + 30; Date.now() < end; );
            document.cookie = 'pass=1';
            location.reload();
        }}, {300 + 2 * int(hit.path[1:])})"""
        return html("In") if hit.headers["Cookie"] else Reply(scripted(script), 403)

    site = serve({"*": wall})
    renderings = lightpanda.render_all([render_request(site.url(f"/{n}")) for n in range(24)])
    assert [rendering.page.title for rendering in renderings] == ["In"] * 24


def test_a_page_that_leaves_while_loading_gives_its_destination(browser, serve):
    site = serve({"/next": Reply(scripted("setTimeout(() => show('there'), 200)"), delay=0.3)})
    rendering = browser.render(site.url(), scripted("location.replace('/next')"))
    assert (rendering.page.url, shown(rendering)) == (site.url("/next"), ["there"])


def test_a_page_cannot_go_back_to_the_one_before(browser, serve):
    site = serve({"*": html("Before")})
    browser.render(site.url("/before"))
    page = browser.render(site.url("/now"), scripted("history.back()")).page
    assert (page.url, page.title) == (site.url("/now"), "Page")


def test_a_page_that_stops_or_blanks_itself(browser, serve):
    site = serve({})
    scripts = ("show('whole'); window.stop()", "location.href = 'about:blank'")
    stopped, blank = browser.render_all(
        render_request(site.url(), scripted(text)) for text in scripts
    )
    assert (shown(stopped), stopped.cut_short) == (["whole"], None)
    assert "about:blank" in blank.detail


def test_dialogs_are_dismissed(browser, serve):
    body = scripted("alert('a'); confirm('b'); prompt('c'); show('after')")
    assert shown(browser.render(serve({}).url(), body)) == ["after"]


@pytest.mark.parametrize(
    "file",
    [
        Reply(b"PK\x03\x04", headers={"Content-Disposition": "attachment"}, type="application/zip"),
        Reply(b"%PDF-1.4\n%%EOF\n", type="application/pdf"),
    ],
    ids=["attachment", "pdf"],
)
def test_a_file_gives_a_page_or_a_reason(browser, serve, file):
    site = serve({"/file": file})
    requests = [
        render_request(site.url("/file")),
        render_request(site.url(), scripted("location.href = '/file'")),
    ]
    for result in browser.render_all(requests):
        if isinstance(result, PageError):
            assert (result.reason, result.transient) == (Reason.RENDER_FAILED, False)
        else:
            assert result.page.body == file.body or result.page.title == "Page"


@pytest.mark.parametrize(("language", "in_scripts"), [("de", "de"), ("*", "en-US")])
def test_the_language_is_sent_unless_a_script_sets_its_own(browser, serve, language, in_scripts):
    site = serve({"*": "lamp"})
    script = "show(new Intl.Locale(navigator.language)); fetch('/a');"
    script += "fetch('/own', {headers: {'Accept-Language': 'fr'}});"
    assert shown(browser.render(site.url(), scripted(script), language=language)) == [in_scripts]
    sent = {hit.path: hit.headers["Accept-Language"] for hit in site.hits}
    assert sent == {"/a": language, "/own": "fr"}
