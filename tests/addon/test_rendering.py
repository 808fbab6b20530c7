"""What an ordinary spider's callback gets for pages that need a browser."""

import json

import pytest

from crawler_project.browsers.chromium.discovery import find_chromium
from tests.needs import need
from tests.sites import Reply, html

SPIDER = """
import scrapy
from scrapy.loader import ItemLoader


class Pages(scrapy.Spider):
    name = "pages"
    custom_settings = {"DOWNLOAD_DELAY": 0, "RETRY_TIMES": 0, "HTTPERROR_ALLOW_ALL": True}

    async def start(self):
        for path in ("/table", "/blank", "/wall", "/framed", "/mistyped", "/deep"):
            yield scrapy.Request(self.origin + path)
        for path in ("/missing", "/data"):
            meta = {"playwright": True, "playwright_include_page": True}
            yield scrapy.Request(self.origin + path, meta=meta)

    async def parse(self, response):
        if page := response.meta.get("playwright_page"):
            await page.close()
        item = {"path": response.url.removeprefix(self.origin), "status": response.status}
        item |= {"flags": response.flags, "text": response.text, "has_page": bool(page)}
        item["http"] = getattr(response, "http_response", response).text
        if response.text.startswith("{"):
            item["data"] = response.json()
        else:
            item["rows"] = [row.css("::text").getall() for row in response.css("table > tr")]
            item["loaded"] = ItemLoader({}, response=response).get_css("tbody .p::text")
            item["state"] = response.css("#state::text").get()
        yield item
"""

TABLE = html(
    "Lamps",
    "<table><tr><td>Alder<td class=p>Loading…<tr><td>Birch<td class=p>Loading…</table>"
    "<script id=state type=application/json>[4, 5]</script>"
    "<script>const prices = JSON.parse(state.text); state.remove();"
    "document.querySelectorAll('.p').forEach((cell, n) => cell.textContent = prices[n])</script>",
).replace("<script>", "<script>const state = document.getElementById('state');")
BLANK = "<div id=root></div><script id=state type=application/json>[1]</script><script>0</script>"
WALL = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"
MISTYPED = json.dumps({"html": "<div id=root></div><script>root.append(1)</script>"})
ROUTES = {
    "/table": TABLE,
    "/blank": BLANK,
    "/wall": Reply(WALL, 403, {"cf-mitigated": "challenge"}),
    "/framed": html("Outer", "<iframe src=/table></iframe>"),
    "/mistyped": MISTYPED,
    "/deep": "<span>" * 20_000,
    "/missing": Reply(TABLE, 404),
    "/data": Reply('{"a": "é"}', type="application/json"),
}


@pytest.fixture
def crawl(shell, serve):
    def run(*flags):
        (shell.folder / "pages.py").write_text(SPIDER)
        shell.env["SCRAPY_SETTINGS_MODULE"] = "pages"
        settings = ["-s", 'ADDONS={"tiercrawl.Addon": 0}', "-s", "SPIDER_MODULES=pages", *flags]
        process = shell.start_crawl("pages", *settings, origin=serve(ROUTES).origin, rate=None)
        result = shell.finish(process)
        assert result.status == 0, result.stderr
        pages = {item["path"]: item for item in result.records}
        assert len(pages) == len(result.records)
        return pages, result.stderr

    return run


def test_a_callback_gets_both_documents_or_the_http_response_with_a_reason(crawl):
    need(find_chromium(), "Chromium")
    pages, log = crawl()

    table = pages["/table"]
    assert table["rows"] == [["Alder", "4"], ["Birch", "5"]]
    assert (table["loaded"], table["state"]) == (["4", "5"], "[4, 5]")
    assert (table["flags"], table["http"]) == (["rendered"], TABLE)

    assert (pages["/blank"]["text"], pages["/blank"]["flags"]) == (
        BLANK,
        ["incomplete", "spa_shell"],
    )
    assert (pages["/wall"]["status"], pages["/wall"]["flags"]) == (403, ["incomplete", "blocked"])
    assert "/blank goes to its callback as HTTP gave it (spa_shell" in log
    assert "'tiers/fallback_count/spa_shell': 1" in log
    assert pages["/framed"]["text"] == ROUTES["/framed"]
    assert pages["/deep"]["flags"] == ["incomplete", "too_deep"]
    assert pages["/mistyped"]["text"] == MISTYPED

    missing, data = pages["/missing"], pages["/data"]
    assert (missing["status"], missing["loaded"], missing["has_page"]) == (404, ["4", "5"], True)
    assert (data["data"], data["has_page"]) == ({"a": "é"}, True)
    assert "playwright" in data["flags"]


def test_without_a_browser_only_a_request_that_names_one_fails(crawl):
    paths = {"lightpanda_path": "/no/lightpanda", "chromium_path": "/no/chromium"}
    pages, _ = crawl("-s", f"TIERCRAWL_BROWSERS={json.dumps(paths)}")
    assert set(ROUTES) - set(pages) == {"/missing", "/data"}
    assert (pages["/table"]["text"], pages["/blank"]["state"]) == (TABLE, "[1]")
    assert pages["/blank"]["flags"] == ["incomplete", "browser_missing"]
