"""``tiercrawl mcp``, through the SDK's client. Every target is a site of the test's own."""

import asyncio
import sys

from mcp import Client, StdioServerParameters

from tests.exporters.stores import fill, record
from tests.fake_internet import PUBLIC, any_page, assert_spaced, hits_on
from tests.sites import Reply, html, redirect


class ToolCaller:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, arguments
        return result.content[0].text

    async def crawled(self, url):
        job = (await self.call("crawl", url=url))["job"]
        while (status := await self.call("status", job=job))["state"] == "running":  # noqa: ASYNC110
            await asyncio.sleep(0.3)
        return status


def converse(shell, conversation, *flags):
    arguments = ["-m", "crawler_project.cli", "mcp", *flags]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env=shell.env, cwd=shell.folder
    )

    async def run():
        async with Client(server) as client:
            await conversation(ToolCaller(client))

    asyncio.run(run())


def test_the_four_tools_give_bounded_replies_and_the_way_to_the_rest(internet):
    lamps, missing = ([f"/{kind}{n}" for n in range(12)] for kind in ("lamp", "gone"))
    routes = {path: html(path, "<p>A brass lamp.</p>") for path in lamps}
    routes["/"] = html("Home", links=lamps + missing)
    routes["/long"] = html("T" * 5000, "".join(f"<p>Sentence {n}.</p>" for n in range(1500)))
    site = internet.serve(routes)

    async def conversation(tools):
        listed = (await tools.client.list_tools()).tools
        assert {tool.name: tool.input_schema["required"] for tool in listed} == {
            **{"scrape": ["url"], "crawl": ["url"], "status": ["job"], "search": ["job", "query"]}
        }
        first, status = await asyncio.gather(
            tools.call("scrape", url=site.url("/long")), tools.crawled(site.url())
        )
        assert len(first["markdown"]) == first["next_offset"] == 20_000
        assert first["title"].endswith("(cut)")
        rest = await tools.call("scrape", url=site.url("/long"), offset=first["next_offset"])
        assert "next_offset" not in rest
        assert (first["markdown"] + rest["markdown"]).count("Sentence") == 1500
        assert len(hits_on(site, "/long")) == 1

        assert (status["state"], status["pages"], status["failed"]) == ("finished", 13, 12)
        job = status["job"]
        found = await tools.call("search", job=job, query="brass")
        for tool, reply, rows, paths, more in (
            ("status", status, "failures", missing, {}),
            ("search", found, "hits", lamps, {"query": "brass"}),
        ):
            assert "offset=10" in reply["note"]
            rest = await tools.call(tool, job=job, offset=reply["next_offset"], **more)
            urls = [row["url"] for row in reply[rows] + rest[rows]]
            assert sorted(urls) == sorted(map(site.url, paths))

    converse(internet, conversation, "--allow-private", "--rate", "off", "--tier", "http")


def test_no_argument_leads_inside_the_network_or_to_a_file(internet):
    inside = internet.serve({"*": any_page}, "inside.test")
    body = f"<div id=app></div><script>fetch('{inside.url('/data')}');app.append('Run')</script>"
    routes = {"/": html("Home", body, ["/out", inside.url()]), "/out": redirect(inside.url())}
    site = internet.serve(routes, "shop.test", host=PUBLIC)
    fill(internet.folder, record("/"))
    file = internet.write("page.html", html("Local"))
    url = site.url()

    async def conversation(tools):
        for bad in (
            *(file.as_uri(), str(file), f"[{url}]", f"{url} {inside.url()}", f"{url}\0", "-"),
            *(url.removeprefix("http://"), url.replace("//", "//ann:secret@"), "http://["),
        ):
            for tool in ("scrape", "crawl"):
                assert "url" in (await tools.error(tool, url=bad)).lower()
        for job in ("job", "../../job", str(internet.folder / "job"), "crawl-" + "0" * 12):
            assert "no such job" in await tools.error("status", job=job)
            assert "no such job" in await tools.error("search", job=job, query="page")
        assert not site.hits

        lifted = {"http.allow_private": True, "settings": {"TIERCRAWL_HTTP": "{}"}}
        direct, redirected, rendered, status = await asyncio.gather(
            tools.error("scrape", url=inside.url(), **lifted),
            tools.error("scrape", url=site.url("/out")),
            tools.call("scrape", url=url),
            tools.crawled(f"http://127.0.0.1:{inside.server_port}/"),
        )
        assert "private_address" in direct
        assert "private_address" in redirected
        assert "Run" in rendered["markdown"]
        assert [failure["reason"] for failure in status["failures"]] == ["private_address"]

    converse(internet, conversation, "--rate", "off", "--tier", "lightpanda")
    assert not inside.hits


def test_calls_share_a_hosts_rate_and_its_pause(internet):
    busy = Reply("busy", 429, {"Retry-After": "7200"})
    routes = {"/": html("Home", links=["/1", "/2", "/3"]), "/busy": busy, "*": any_page}
    site = internet.serve(routes)
    other = internet.serve({"/": redirect(site.url("/b"))})

    async def conversation(tools):
        scrapes = [tools.call("scrape", url=url) for url in (site.url("/a"), other.url())]
        await asyncio.gather(tools.crawled(site.url()), *scrapes)
        assert "429" in await tools.error("scrape", url=site.url("/busy"))
        assert "pause" in await tools.error("scrape", url=site.url("/late"))

    converse(internet, conversation, "--allow-private", "--tier", "http")
    assert len(site.paths) == 7
    assert not hits_on(site, "/late")
    assert_spaced(site.hits, 1)
