"""Ordinary pages that need a browser."""

import pytest

from crawler_project.job.location import JobLocation
from crawler_project.operations.snapshots import read_here
from crawler_project.web.urls import page_id
from tests.fake_internet import TIERS, any_page
from tests.sites import Reply, html, redirect


def shell_of(script):
    return f"<!doctype html><title>app</title><body><div id=root></div><script>{script}</script>"


def fill(expression):
    text = f"'<h1 id=made>' + {expression} + '</h1>' + '<p>Some words of the page.</p>'.repeat(20)"
    return shell_of(f"document.getElementById('root').innerHTML = {text}")


def test_routes_and_shells_are_told_apart_after_rendering(internet):
    links = ["/app#/one", "/app#/two", "/plain#section", "/plain", "/shell/a", "/shell/b"]
    site = internet.serve(
        {
            "/": html("home", links=[*links, "/shell/a#made", "/shell/a#absent"]),
            "/plain": any_page,
            "*": fill("location.pathname + location.hash"),
        }
    )
    run = internet.crawl("site", url=site.url(), extract__name="h1", check="anchors")
    names = {path: record["extracted"]["name"] for path, record in run.by_path.items()}
    assert names == {"/": "home"} | {path: path for path in links if path != "/plain#section"}
    assert run.outcomes("failed") == {"/plain#section": "anchor", "/shell/a#absent": "anchor"}
    page = page_id(site.url("/shell/a"))
    facts = read_here(JobLocation(run.folder / "job"), lambda store: store.facts_of([page]))
    gap = facts[page].script_gap
    assert (gap.is_empty, gap.http_words, gap.rendered_words) == (True, 0, 101)


@pytest.mark.parametrize("tier", TIERS)
def test_a_gbk_page_has_the_same_text_at_every_tier(internet, tier):
    script = "<p id=late></p><script>document.getElementById('late').textContent = '灯具'</script>"
    body = html("台灯", script, ["/s?q=灯"], "<meta charset=gbk>").encode("gbk")
    site = internet.serve({"/": Reply(body, type="text/html"), "*": any_page})
    run = internet.crawl("site", url=site.url(), tier=tier, extract__late="#late")
    assert run.by_path["/"]["title"] == "台灯"
    assert tier == "http" or run.by_path["/"]["extracted"]["late"] == "灯具"
    assert "/s?q=%B5%C6" in site.paths


@pytest.mark.parametrize("tier", TIERS[1:])
def test_downloads_and_pages_that_leave_end_with_a_record_or_a_reason(internet, tier):
    attachment = {"Content-Disposition": "attachment; filename=a.html"}
    routes = {
        "/attachment": Reply(html("attachment"), headers=attachment),
        "/paper": Reply(b"%PDF-1.4\n", type="application/pdf"),
        "/leaves": shell_of("location.replace('/arrived')"),
        "/to-paper": shell_of("location.href = '/paper'"),
        "/to-loop": shell_of("location.href = '/loop'"),
    }
    site = internet.serve(routes | {"/arrived": any_page, "/loop": redirect("/loop")})
    urls = internet.listing(map(site.url, routes))
    run = internet.crawl("batch", urls=urls, tier=tier, browsers__timeout=8, http__attempts=1)
    assert run.by_path["/leaves"]["final_url"] == site.url("/arrived")
    assert run.by_path["/paper"]["tier"] == "http"
    explained = run.outcomes("failed") | run.outcomes("duplicate")
    assert {*run.by_path, *explained} >= set(routes)
    assert all(explained.values())


def test_routes_that_show_one_page_give_one_record_for_a_few_renders(internet):
    slides = "".join(f"<section><a href='#/{n}'>Slide {n}</a></section>" for n in range(36))
    deck = html(
        "Deck", f"{slides}<script>fetch('/seen'); document.body.id = location.hash</script>"
    )
    # The last two lead to what the home page has a teaser for, and to the guide by another name.
    routes = ["#/guide", "#/guide?id=install", "#/guide?id=usage", "#/news", "#/manual"]
    menu = "".join(f"<a href='{route}'>More</a>" for route in routes)
    guide = "<h2 id=install>Install it</h2><h2 id=usage>Use it</h2>"
    docs = shell_of(f"""root.dataset.at = location.hash;
        root.innerHTML = "{menu}" + (/guide|manual/.test(location.hash) ? "{guide}"
            : location.hash ? "<p>The whole story" : "<p id=news>A teaser")""")
    home = html("Home", links=["/deck", "/docs"])
    site = internet.serve({"/": home, "/deck": deck, "/docs": docs, "/seen": ""})
    run = internet.crawl("site", url=site.url(), content="text")
    guides = [path for path, record in run.by_path.items() if "Install it" in record["text"]]
    assert len(guides) == 1
    assert run.by_path.keys() == {"/", "/deck", "/docs", "/docs#/news", *guides}
    assert site.paths.count("/deck") == 1
    assert site.paths.count("/seen") <= 8


@pytest.mark.parametrize("tier", ["auto", "chromium"])
def test_an_app_whose_shell_comes_as_an_error_is_rendered_on_request(internet, tier):
    site = internet.serve({"/plain": Reply("Gone", 404), "*": Reply(fill("'Lamps'"), 404)})
    urls, options = f"{site.url('/app')} {site.url('/plain')}", {"router__render_errors": 404}
    run = internet.crawl("batch", url=urls, tier=tier, require="h1", extract__name="h1", **options)
    assert [(one["status_code"], one["extracted"]["name"]) for one in run.records] == [
        (404, "Lamps")
    ]
    assert run.outcomes("failed") == {"/plain": "http_status"}
