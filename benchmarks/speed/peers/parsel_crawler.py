"""Crawlee's fastest crawler that parses, with its storage in memory."""

import asyncio
import json
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.configuration import Configuration
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def crawl(seed: str) -> list[dict[str, str | None]]:
    records = []
    crawler = ParselCrawler(
        configuration=Configuration(log_level="WARNING"),
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=32, desired_concurrency=32, max_concurrency=32
        ),
    )

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        title = context.selector.css("title::text").get()
        records.append({"url": context.request.url, "title": title})
        await context.enqueue_links()

    await crawler.run([seed])
    return records


if __name__ == "__main__":
    lines = (json.dumps(record) + "\n" for record in asyncio.run(crawl(sys.argv[1])))
    Path(sys.argv[2]).write_text("".join(lines))
