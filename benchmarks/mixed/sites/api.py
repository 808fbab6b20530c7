"""JSON and XML."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from benchmarks.mixed.hosts import Host, Reply
from benchmarks.mixed.prose import listing


def hosts() -> Iterator[Host]:
    host = Host("api")
    for count in (1, 5, 20, 200):
        data = listing(f"api {count}", count)
        reply = Reply(json.dumps(asdict(data)), "application/json")
        host.page(f"/v1/lists/{count}", "not HTML", reply, data.phrases)

    posts = listing("api feed", 10)
    item = "<item><title>{name}</title><description>{note}</description></item>"
    items = "".join(map(item.format_map, posts.items))
    feed = f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'
    host.page("/feed.xml", "not HTML", Reply(feed, "application/xml"), posts.phrases)
    yield host
