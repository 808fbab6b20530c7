"""The limit: aiohttp and a parser, with no store, no politeness and no care for odd pages."""

import asyncio
import json
import sys
from functools import cache
from pathlib import Path
from typing import TextIO

import aiohttp
import uvloop
from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser


@cache
def resolve(folder: str, href: str) -> str:
    try:
        return join_url(folder, href)
    except ValueError:
        return ""


async def crawl(seed: str, output: TextIO) -> None:
    origin, seen = join_url(seed, "/"), {seed}
    queue: asyncio.Queue[str] = asyncio.Queue()
    queue.put_nowait(seed)

    async def visit(session: aiohttp.ClientSession, url: str) -> None:
        async with session.get(url) as response:
            body = await response.read()
        if response.status != 200 or response.content_type != "text/html":
            return
        tree, folder = LexborHTMLParser(body), url.rpartition("/")[0] + "/"
        title = tree.css_first("title")
        output.write(json.dumps({"url": url, "title": title and title.text()}) + "\n")
        hrefs = {node.attrs.sget("href").partition("#")[0] for node in tree.css("a[href]")}
        for link in {resolve(folder, href) for href in hrefs if href} - seen:
            seen.add(link)
            if link.startswith(origin):
                queue.put_nowait(link)

    async def work(session: aiohttp.ClientSession) -> None:
        while True:
            await visit(session, await queue.get())
            queue.task_done()

    async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as group:
        workers = [group.create_task(work(session)) for _ in range(32)]
        await queue.join()
        for worker in workers:
            worker.cancel()


if __name__ == "__main__":
    with Path(sys.argv[2]).open("w") as file:
        uvloop.run(crawl(sys.argv[1], file))
