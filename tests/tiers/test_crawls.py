"""The tiers through Scrapy and real browsers. Their decisions have direct tests beside this."""

import json
import signal
from types import SimpleNamespace

import psutil
import pytest

from crawler_project.browsers.chromium.discovery import find_chromium
from tests.crawling import lines_of, wait_for
from tests.needs import need
from tests.sites import Reply, html

INTRO = "<p>" + "An introduction that is long enough to make the page look complete. " * 4 + "</p>"
LATE = "Words that only a script brings"
NO_CHROMIUM = {"browsers__chromium_path": "/nowhere/chromium"}

SHELL = (
    f"<!doctype html><title>App</title><div id=root></div><script>root.append('{LATE}')</script>"
)
CANVAS = f"""<!doctype html><title>Chart</title><div id=root></div><script>
const brush = document.createElement("canvas").getContext("2d");
brush.fillStyle = "red"; brush.fillRect(0, 0, 1, 1);
root.append(brush.getImageData(0, 0, 1, 1).data[0] ? "{LATE}" : "This chart has no data to show");
</script>"""
WALL = """<!doctype html><title>Just a moment...</title><div id="challenge-error-text">Enable
JavaScript and cookies to continue</div><script>window._cf_chl_opt = {}; %s</script>"""


@pytest.fixture(autouse=True, scope="module")
def _chromium():
    need(find_chromium(), "Chromium")


def product(title, links=()):
    """Complete at first sight. Its script adds whatever the page's own API gives."""
    return html(title, f"{INTRO}<div class=more></div><script src=/more.js></script>", links)


def with_api(routes, filled):
    script = """fetch("/api?" + location.pathname).then((reply) => reply.text())
        .then((text) => document.querySelector(".more").append(text))"""

    def other(hit):
        if hit.path.startswith("/api?"):
            return Reply(LATE if filled(hit.path[5:]) else "", type="text/plain")
        return product(hit.path)

    return {"/more.js": Reply(script, type="text/javascript"), "*": other} | routes


def batch(shell, site, paths, spider="batch", **arguments):
    return shell.crawl(
        spider, url=" ".join(map(site.url, paths)), **{"content": "text"} | arguments
    )


def reasons(record):
    return [(step["from"], step["reason"]) for step in record["metadata"]["escalations"]]


def documents(site):
    return [path for path in site.paths if not path.startswith(("/api", "/more.js"))]


def hard_content():
    """Pages whose content is hard to notice or to get, and the API behind them."""

    def page(markup, script):
        return html("Page", f"{INTRO}{markup}<script>{script}</script>")

    loading = "<main id=app>Loading…</main>"
    fill = "fetch('%s').then((r) => r.ok && r.text()).then((t) => t && (app.textContent = t))"
    sleep = "await new Promise((wake) => setTimeout(wake, 900));"
    data = """Object.assign(document.createElement("script"),
        {type: "application/ld+json", text: '{"@type": "Product", "name": "Arc"}'})"""
    routes = {
        "/number": page("<p>Lamps in the depot: <b id=n>1</b>", "n.textContent = 437"),
        "/sleeps": page("<p id=s>", f"(async () => {{ {sleep * 2} s.append('{LATE}') }})()"),
        "/data": page("", f"document.head.append({data})"),
        "/wiped": page("", "document.body.innerHTML = '<p>Sorry, something went wrong here.'"),
        "/slow": f"{loading}<script>{fill % '/api/slow'}</script>",
        "/stuck": f"{loading}<script>{fill % '/api/down'}</script>",
        "/partly": page("<div id=app></div>", fill % "/api/down"),
        "/skeleton": page("<div id=app><p class=skeleton></p></div>", fill % "/api/slow"),
        "/refused": page("<div id=app>Loading…</div>", fill % "/api/private"),
        "/guest": page("<p id=app>Welcome</p>", fill % "/api/private?me"),
        "/moves": page("<i></i>", "location.replace('/nowhere')"),
    }
    api = {"/api/slow": Reply(LATE, delay=6), "/api/down": Reply(status=503)}
    api["/api/private"] = api["/api/private?me"] = Reply(status=403)
    return routes, api


def walled(script):
    def reply(hit):
        if "clearance=1" in hit.headers.get("Cookie", ""):
            return html(f"Behind {hit.path}", INTRO)
        return Reply(WALL % script, 503, {"cf-mitigated": "challenge", "Server": "cloudflare"})

    return {"*": reply}


class TestMixedCrawl:
    """One crawl of many kinds of page."""

    LEFTOVERS = tuple(f"/leftover/{name}" for name in "abcd")
    WALL_LIFTS = ("/lifts/a", "/lifts/b")
    WALL_STAYS = ("/stays/a", "/stays/b", "/stays/c")

    @pytest.fixture(scope="class")
    @classmethod
    def crawl(cls, shared_internet):
        replace = f"<script>document.querySelector('.teaser').outerHTML = '{LATE}'</script>"
        routes = {
            "/tiny": "<p>Hi",
            "/json": Reply('{"a": 1}', type="application/json"),
            "/hydrated": html(
                "Static", f"<div id=root>{INTRO}</div><script>root.ready = 1</script>"
            ),
            "/shell": SHELL,
            "/canvas": CANVAS,
            "/gone": Reply(SHELL, 404),
            "/partial": product("Partial"),
            "/teaser": html("News", f"{INTRO}<p class=teaser>…</p>{replace}"),
        }
        extras = {path: f"<p class='leftover-{path[-1]}'></p>" for path in cls.LEFTOVERS}
        extras["/reviews"] = "<p class='leftover-a' id='reviews'></p>"
        family = {
            path: html(path, f"{INTRO}{extra}<script src=/site.js></script>")
            for path, extra in extras.items()
        }
        script = Reply(
            f"document.querySelector('#reviews')?.append('{LATE}')", type="text/javascript"
        )
        hard, api = hard_content()
        serve = shared_internet.serve
        sites = {
            serve(with_api(routes, lambda path: True)): routes,
            serve(family | {"/site.js": script}): family,
            serve(hard | api): hard,
            serve(walled("document.cookie = 'clearance=1'; location.reload()")): cls.WALL_LIFTS,
            serve(walled(""), "stays.test"): cls.WALL_STAYS,
        }
        run = shared_internet.crawl(
            "batch",
            url=" ".join(site.url(path) for site, paths in sites.items() for path in paths),
            content="text,structured",
            http__attempts=1,
            router__validity__checks="tests.tiers.checks.no_teasers",
        )
        first, *_, stays = sites
        return SimpleNamespace(run=run, records=run.by_path, site=first, paths=routes, stays=stays)

    def test_each_page_gets_the_cheapest_tier_that_gives_all_of_it(self, crawl):
        records = {path: crawl.records[path] for path in crawl.paths if path != "/gone"}
        assert {path: record["tier"] for path, record in records.items()} == {
            **dict.fromkeys(["/tiny", "/json", "/hydrated"], "http"),
            **dict.fromkeys(["/shell", "/partial", "/teaser"], "lightpanda"),
            "/canvas": "chromium",
        }
        assert all(LATE in records[path]["text"] for path in ("/shell", "/partial", "/canvas"))
        assert reasons(records["/partial"]) == [("http", "audit")]
        assert reasons(records["/canvas"]) == [("http", "spa_shell"), ("lightpanda", "canvas")]
        assert reasons(records["/teaser"]) == [("http", "check")]

    def test_the_site_is_asked_once_for_each_page(self, crawl):
        assert sorted(documents(crawl.site)) == sorted(crawl.paths)

    def test_each_failure_has_its_reason(self, crawl):
        assert crawl.run.outcomes("failed") == {
            **dict.fromkeys(["/gone", "/moves"], "http_status"),
            **dict.fromkeys(self.WALL_STAYS, "blocked"),
            "/stuck": "spa_shell",
        }

    def test_a_wall_gets_one_real_navigation(self, crawl):
        assert all(crawl.records[path]["title"] == f"Behind {path}" for path in self.WALL_LIFTS)
        assert len(crawl.stays.paths) == len(self.WALL_STAYS) + 1

    def test_the_scripts_that_lightpanda_read_tell_which_empty_elements_matter(self, crawl):
        assert LATE in crawl.records["/reviews"]["text"]
        assert {crawl.records[path]["tier"] for path in self.LEFTOVERS} == {"http"}
        query = "SELECT DISTINCT template FROM pages WHERE url LIKE '%/leftover/%'"
        [(template,)] = crawl.run.query(query)
        assert template

    def test_content_that_is_hard_to_notice_or_to_get(self, crawl):
        records = crawl.records
        assert "437" in records["/number"]["text"]
        assert LATE in records["/sleeps"]["text"]
        assert LATE in records["/slow"]["text"]
        assert "Arc" in json.dumps(records["/data"]["structured"])
        assert "An introduction" in records["/wiped"]["text"]
        assert LATE in records["/skeleton"]["text"]
        flags = {path: record["metadata"].get("incomplete") for path, record in records.items()}
        assert {path for path in flags if flags[path]} == {"/partly", "/refused"}
        assert flags["/partly"] == flags["/refused"] == "failed_request"


def test_no_browser_starts_for_pages_without_scripts(shell, serve):
    children = []

    def last(hit):
        children.extend(psutil.Process(shell.started[0].pid).children(recursive=True))
        return html("Last")

    site = serve({"/": html("Home", links=["/last"]), "/last": last})
    assert len(shell.crawl("site", url=site.url()).records) == 2
    assert not children


def test_require_and_the_budget_without_chromium(shell, serve):
    adds = "<script>document.body.innerHTML += '<b class=price>9</b>'</script>"
    routes = {
        "/late": html("A", INTRO + adds),
        "/never": html("B", INTRO + "<script>1</script>"),
        "/early": html("C", INTRO + "<b class=price>9</b><script>1</script>"),
    }
    options = {"require": ".price", "router__audit__budget": 0, **NO_CHROMIUM}
    run = batch(shell, serve(routes), routes, **options)
    assert reasons(run.by_path["/late"]) == [("http", "require")]
    assert run.by_path["/early"]["metadata"]["unaudited"] is True
    [(reason, detail)] = run.query("SELECT reason, detail FROM pages WHERE state = 'failed'")
    assert reason == "browser_missing"
    assert "tiercrawl install chromium" in detail
    assert "nothing matches .price" in detail


def test_the_next_job_recalls_a_templates_tier(shell, serve):
    site = serve({"/": html("A", INTRO + "<script>document.body.innerHTML += '<b>9'</script>")})
    batch(shell, site, ["/"], router__audit="off", require="b")
    [record] = batch(shell, site, ["/"], router__audit="off", if_finished="restart").records
    assert reasons(record) == [("http", "memory")]


def test_a_forced_tier_is_kept_to(shell, serve):
    site = serve({"/shell": SHELL})
    [record] = batch(shell, site, ["/shell"], tier="http").records
    assert (record["tier"], record["metadata"]["incomplete"]) == ("http", "spa_shell")


def test_a_late_miss_repairs_earlier_pages_through_a_kill(shell, serve):
    paths = [f"/{number}" for number in range(40)]
    output = shell.folder / "out.jsonl"

    def sampled(hit):
        """Its audit finds the miss, which must come after the earlier pages were let through."""
        if documents(site).count(hit.path) == 1:
            wait_for(lambda: output.exists() and output.read_text().count("\n") >= 15)
        return product(hit.path)

    site = serve(with_api({"/15": sampled}, lambda path: int(path[1:]) >= 5))
    arguments = {"url": " ".join(map(site.url, paths)), "content": "text", "concurrency": 1}
    process = shell.start_crawl("batch", **arguments, rate="8/s")
    wait_for(lambda: documents(site).count("/1") == 2)
    assert any(record["tier"] == "http" for record in lines_of(output))
    process.send_signal(signal.SIGKILL)
    shell.finish(process)

    run = shell.crawl("batch", **arguments)
    assert {path for path, record in run.by_path.items() if LATE in record["text"]} == set(
        paths[5:]
    )
    assert len(run.records) == 40
    summary = next(json.loads(line) for line in run.stderr.splitlines() if '"summary"' in line)
    assert summary["summary"]["misses"] >= 1
    assert summary["summary"]["repairs"] >= 15


def test_links_that_scripts_add_are_followed_and_shells_are_no_duplicates(shell, serve):
    app = """<!doctype html><title>App</title><div id=root></div><script>
        root.innerHTML = `<p>This is the view for ${location.pathname}${location.hash}</p>
        <a href="/one">One</a> <a href="/#/two">Two</a>`</script>"""
    run = shell.crawl("site", url=serve({"*": app}).url(), content="text")
    assert all(path in record["text"] for path, record in run.by_path.items())
    assert run.by_path.keys() == {"/", "/one", "/#/two"}


def test_probe_gives_each_urls_tier_with_why_and_how_long(shell, serve):
    routes = {"/plain": html("Plain"), "/canvas": CANVAS, "/gone": Reply(status=404)}
    routes["/partly"] = html("Partly", f"{INTRO}<script>fetch('/down')</script>")
    site = serve(with_api(routes, lambda path: path == "/filled") | {"/down": Reply(status=503)})
    options = {"content": None, "http__attempts": 1}
    reports = batch(shell, site, [*routes, "/filled", "/empty"], "probe", **options).by_path
    assert {path: (report["tier"], report["reason"]) for path, report in reports.items()} == {
        "/plain": ("http", None),
        "/empty": ("http", None),
        "/partly": ("http", None),
        "/filled": ("lightpanda", "audit"),
        "/canvas": ("chromium", "canvas"),
        "/gone": (None, "http_status"),
    }
    assert [path for path, report in reports.items() if report["incomplete"]] == ["/partly"]
    assert reports["/filled"]["duration_ms"].keys() == {"http", "lightpanda", "chromium"}


def test_a_detail_page_has_a_tier_of_its_own(shell, serve):
    paths = [f"/lamp/{number}" for number in range(5)]
    rows = "".join(f"<li><a href={path}>Lamp</a></li>" for path in paths)
    site = serve(with_api({"/": html("Lamps", INTRO + rows)}, lambda path: True))
    detail = {"detail__follow": "a", "detail__extract__more": ".more"}
    run = shell.crawl("site", url=site.url(), each="li", require="li", **detail)
    assert [record["extracted"]["more"] for record in run.records] == [LATE] * 5
    assert {record["tier"] for record in run.records} == {"http"}
    assert "http" not in {record["metadata"]["detail"]["tier"] for record in run.records}
