import json
import signal

import psutil
import pytest

from crawler_project.browsers.chromium.browser import find_chromium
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


@pytest.fixture(autouse=True)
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


def test_each_page_gets_the_cheapest_tier_that_gives_all_of_it(shell, serve):
    routes = {
        "/tiny": "<p>Hi",
        "/data": Reply('{"a": 1}', type="application/json"),
        "/hydrated": html("Static", f"<div id=root>{INTRO}</div><script>root.ready = 1</script>"),
        "/shell": SHELL,
        "/canvas": CANVAS,
        "/gone": Reply(SHELL, 404),
    }
    site = serve(with_api(routes, lambda path: True))
    run = batch(shell, site, [*routes, "/partial"])
    records = run.by_path

    assert {path: record["tier"] for path, record in records.items()} == {
        **dict.fromkeys(["/tiny", "/data", "/hydrated"], "http"),
        **dict.fromkeys(["/shell", "/partial"], "lightpanda"),
        "/canvas": "chromium",
    }
    assert all(LATE in records[path]["text"] for path in ("/shell", "/partial", "/canvas"))
    assert reasons(records["/partial"]) == [("http", "audit")]
    assert reasons(records["/canvas"]) == [("http", "spa_shell"), ("lightpanda", "canvas")]
    assert run.outcomes("failed") == {"/gone": "http_status"}
    assert sorted(documents(site)) == sorted([*routes, "/partial"])


def test_no_browser_starts_for_pages_without_scripts(shell, serve):
    children = []

    def last(hit):
        children.extend(psutil.Process(shell.started[0].pid).children(recursive=True))
        return html("Last")

    site = serve({"/": html("Home", links=["/last"]), "/last": last})
    assert len(shell.crawl("site", url=site.url()).records) == 2
    assert not children


def test_without_chromium_a_page_that_needs_it_says_how_to_install_it(shell, serve):
    site = serve({"/shell": SHELL, "/canvas": CANVAS})
    run = batch(shell, site, ["/shell", "/canvas"], **NO_CHROMIUM)
    assert LATE in run.by_path["/shell"]["text"]
    [(reason, detail)] = run.query("SELECT reason, detail FROM pages WHERE state = 'failed'")
    assert reason == "browser_missing"
    assert "tiercrawl install chromium" in detail


def test_require_escalates_and_then_fails_with_the_selector(shell, serve):
    adds = "<script>document.body.innerHTML += '<b class=price>9</b>'</script>"
    site = serve(
        {"/late": html("A", INTRO + adds), "/never": html("B", INTRO + "<script>1</script>")}
    )
    run = batch(shell, site, ["/late", "/never"], require=".price")
    assert reasons(run.by_path["/late"]) == [("http", "require")]
    [(detail,)] = run.query("SELECT detail FROM pages WHERE reason = 'require'")
    assert detail == "nothing matches .price, at every tier"


def test_a_forced_tier_is_kept_to(shell, serve):
    site = serve({"/shell": SHELL})
    [record] = batch(shell, site, ["/shell"], tier="http").records
    assert (record["tier"], record["metadata"]["incomplete"]) == ("http", "spa_shell")


def test_a_users_own_check(shell, serve):
    script = f"<script>document.querySelector('.teaser').outerHTML = '{LATE}'</script>"
    site = serve({"/": html("News", f"{INTRO}<p class=teaser>…</p>{script}")})
    checks = {"router__validity__checks": "tests.tiers.checks.no_teasers", "router__audit": "off"}
    [record] = batch(shell, site, ["/"], **checks).records
    assert reasons(record) == [("http", "check")]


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


def test_memory_carries_a_verdict_over_and_drops_it_when_the_site_changes(shell, serve):
    scripted = True
    site = serve(with_api({}, lambda path: scripted))
    restart = {"if_finished": "restart"}
    assert reasons(batch(shell, site, ["/a"]).records[0]) == [("http", "audit")]
    [unaudited] = batch(shell, site, ["/a"], router__audit="off", **restart).records
    assert reasons(unaudited) == [("http", "memory")]
    scripted = False
    assert batch(shell, site, ["/a"], **restart).records[0]["tier"] == "http"
    assert batch(shell, site, ["/a"], router__audit="off", **restart).records[0]["tier"] == "http"


def test_a_record_says_when_the_budget_left_it_unaudited(shell, serve):
    site = serve(with_api({}, lambda path: True))
    [record] = batch(shell, site, ["/a"], router__audit__budget=0).records
    assert record["metadata"]["unaudited"] is True


def test_a_wall_gets_one_real_navigation(shell, serve):
    def walled(script):
        def reply(hit):
            if "clearance=1" in hit.headers.get("Cookie", ""):
                return html(f"Behind {hit.path}", INTRO)
            return Reply(WALL % script, 503, {"cf-mitigated": "challenge", "Server": "cloudflare"})

        return {"*": reply}

    lifts = serve(walled("document.cookie = 'clearance=1'; location.reload()"))
    stays = serve(walled(""), host="localhost")
    paths = ["/a", "/b", "/c"]
    urls = " ".join([*map(lifts.url, paths), *map(stays.url, paths)])
    run = shell.crawl("batch", url=urls, concurrency=1, rate="5/s")

    assert sorted(record["title"] for record in run.records) == [f"Behind {p}" for p in paths]
    assert run.outcomes("failed") == dict.fromkeys(paths, "blocked")
    assert len(stays.paths) == len(paths) + 1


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
    reports = batch(shell, site, [*routes, "/filled", "/empty"], "probe", content=None).by_path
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


def test_an_empty_element_costs_an_audit_only_if_a_script_names_it(shell, serve):
    script = f"document.querySelector('#reviews')?.append('{LATE}')"
    extras = {f"/{name}": f"<p class='leftover-{name}'></p>" for name in "abcdefgh"}
    extras["/z"] = "<p class='leftover-a' id='reviews'></p>"
    routes = {
        path: html(path, f"{INTRO}{extra}<script src=/site.js></script>")
        for path, extra in extras.items()
    }
    site = serve(routes | {"/site.js": Reply(script, type="text/javascript")})
    run = batch(shell, site, extras)
    assert [path for path, record in run.by_path.items() if LATE in record["text"]] == ["/z"]
    assert run.query("SELECT value FROM counts WHERE name = 'audits'")[0][0] < len(extras)


def test_an_empty_element_is_audited_if_the_script_that_names_it_may_be_yet_to_load(shell, serve):
    scripts = {
        "/site.js": "if (location.pathname === '/z') import('/shop.js')",
        "/shop.js": f"document.querySelector('#reviews').append('{LATE}')",
    }
    extras = {f"/{name}": "" for name in "abcd"} | {"/z": "<div id=reviews></div>"}
    routes = {
        path: html(path, f"{INTRO}{extra}<script src=/site.js></script>")
        for path, extra in extras.items()
    }
    routes |= {path: Reply(code, type="text/javascript") for path, code in scripts.items()}
    routes["/z"] = Reply(routes["/z"], delay=1)
    run = batch(shell, serve(routes), extras)
    assert [path for path, record in run.by_path.items() if LATE in record["text"]] == ["/z"]


@pytest.mark.parametrize("lookup", ["getElementById('reviews')", "querySelector('#reviews p')"])
def test_an_element_that_a_script_looks_up_is_audited_though_it_has_text(shell, serve, lookup):
    extras = {f"/{name}": f"<h2 id={name}>Section</h2>" for name in "abcdefgh"}
    extras |= {f"/{name}": "<div id=reviews><p>Nobody has written one.</p></div>" for name in "yz"}
    routes = {
        path: html(path, f"{INTRO}{extra}<script src=/site.js></script>")
        for path, extra in extras.items()
    }
    script = f"document.{lookup}?.replaceChildren('{LATE}')"
    site = serve(routes | {"/site.js": Reply(script, type="text/javascript")})
    records = batch(shell, site, extras, concurrency=1).by_path
    assert {path for path, record in records.items() if LATE in record["text"]} == {"/y", "/z"}
    assert {path for path, record in records.items() if record["tier"] != "http"} == {"/y", "/z"}


def test_harmless_elements_that_scripts_look_up_cost_few_audits(shell, serve):
    names = ["toc", "tabs", "video", "gallery", "related"]
    script = ";".join(f"document.getElementById('{name}')?.focus()" for name in names)
    routes = {"/site.js": Reply(script, type="text/javascript")}
    for number in range(32):
        boxes = (f"<p id={name}>A box</p>" for bit, name in enumerate(names) if number >> bit & 1)
        routes[f"/{number}"] = html(
            number, f"{INTRO}{''.join(boxes)}<script src=/site.js></script>"
        )
    run = batch(shell, serve(routes), list(routes)[1:], concurrency=1)
    assert [record["tier"] for record in run.records] == ["http"] * 32
    [(audits,)] = run.query("SELECT value FROM counts WHERE name = 'audits'")
    assert 4 < audits <= 4 + 2 * len(names)


def test_content_that_is_hard_to_notice_or_to_get(shell, serve):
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
    run = batch(shell, serve(routes | api), routes, content="text,structured", http__attempts=1)
    records = run.by_path

    assert "437" in records["/number"]["text"]
    assert LATE in records["/sleeps"]["text"]
    assert LATE in records["/slow"]["text"]
    assert "Arc" in json.dumps(records["/data"]["structured"])
    assert "An introduction" in records["/wiped"]["text"]
    assert LATE in records["/skeleton"]["text"]
    flags = {path: record["metadata"].get("incomplete") for path, record in records.items()}
    assert {path for path in flags if flags[path]} == {"/partly", "/refused"}
    assert flags["/partly"] == flags["/refused"] == "failed_request"
    assert run.outcomes("failed") == {"/stuck": "spa_shell", "/moves": "http_status"}
