"""A mixed site whose connections can be made to reset, stall and truncate."""

import gzip
import json
import random
import socket
import struct
import time
import zlib
from collections import Counter

from tests.sites import Reply, Site, html, redirect

FAULTS = ("reset", "reset in the body", "stall", "truncate", "truncate under its length")
_COMPRESSORS = {"gzip": gzip.compress, "deflate": zlib.compress}
_SCRIPT = """<!doctype html><title>App</title><body><div id="root"></div><script>
fetch("/api" + location.pathname).then(reply => reply.json())
  .then(data => { document.getElementById("root").innerHTML = data.html })
</script>"""


def _prose(name):
    words = ("lamp", "desk", "shade", "brass", "linen", "cord", "bulb", "switch", "oak", "glass")
    return f"<p>{' '.join(random.Random(name).choices(words, k=300))}.</p>"


def _row(name, detail=None):
    link = f'<a class="more" href="{detail}">More about {name}</a>' if detail else ""
    return f'<div class="row"><h2>{name}</h2>{link}</div>'


def _page(name, links=(), rows=""):
    # The row comes last, so that a body which is cut short gives another record.
    return html(name, _prose(name), links) + (rows or _row(name))


def _routes(origin):
    routes = {}
    for number in range(40):
        links = [f"/plain/{child}" for child in range(3 * number + 1, min(40, 3 * number + 4))]
        routes[f"/plain/{number}"] = _page(f"Plain {number}", ["/", *links])
    for number in range(16):
        encoding = list(_COMPRESSORS)[number % 2]
        body = _COMPRESSORS[encoding](_page(f"Packed {number}").encode())
        routes[f"/packed/{number}"] = Reply(body, headers={"Content-Encoding": encoding})
    for number in range(6):
        routes[f"/old/{number}"] = redirect(f"/new/{number // 2}", 301)
        routes[f"/new/{number // 2}"] = _page(f"New {number // 2}")
        routes[f"/app/{number}"] = _SCRIPT
        built = _prose(f"App {number}") + f'<a href="/behind/{number}">On</a>'
        built = json.dumps({"html": built + _row(f"App {number}")})
        routes[f"/api/app/{number}"] = Reply(built, type="application/json")
        routes[f"/behind/{number}"] = _page(f"Behind {number}")
        routes[f"/mapped/{number}"] = _page(f"Mapped {number}")
    for number in range(5):
        # Neighbouring listings share a detail page, and the last detail page is missing.
        items = range(3 * number, 3 * number + 4)
        rows = "".join(_row(f"Row {number}.{item}", f"/item/{item}") for item in items)
        rows += f'<a class="next" href="/list?page={number + 1}">Next</a>' * (number < 4)
        routes[f"/list?page={number}"] = _page(f"List {number}", rows=rows)
    for number in range(15):
        routes[f"/item/{number}"] = _page(f"Item {number}", rows=f"<code>C{number}</code>")
    links = ["/plain/0", *(f"/gone/{number}" for number in range(4))]
    links += [path for path in routes if path.startswith(("/packed", "/old", "/app"))]
    routes["/"] = _page("Home", links)

    def sitemap(root, entry, paths):
        entries = "".join(f"<{entry}><loc>{origin}{path}</loc></{entry}>" for path in paths)
        space = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return Reply(f'<{root} xmlns="{space}">{entries}</{root}>', type="application/xml")

    routes["/sitemap.xml"] = sitemap("sitemapindex", "sitemap", ["/map/0.xml", "/map/1.xml"])
    for half in range(2):
        paths = [f"/mapped/{number}" for number in range(half, 6, 2)]
        routes[f"/map/{half}.xml"] = sitemap("urlset", "url", paths)
    routes["/robots.txt"] = Reply(f"Sitemap: {origin}/sitemap.xml\n", type="text/plain")
    return routes


class FaultySite(Site):
    """Every page can be had within its three attempts, unless a kill spends one of them."""

    def __init__(self):
        super().__init__({})
        self.faults = Counter()
        """How many of each kind have been served."""
        self._replies = _routes(self.origin)
        self._planned = {}
        self.routes = {"*": self._answer, "/robots.txt": self._replies["/robots.txt"]}

    def plan_faults(self, chance):
        self.hits.clear()
        self._planned = {}
        for path in self._replies:
            # A redirect and its target spend the attempts of one page, as do an app and its data.
            most = 1 if path.startswith(("/old", "/new", "/app", "/api")) else 2
            if chance.random() < 0.15:
                self._planned[path] = chance.choices(FAULTS, k=chance.randint(1, most))
        for path in [path for path in self._replies if path.startswith("/packed")][::4]:
            self._planned[path] = [FAULTS[-1]]

    def _answer(self, hit):
        reply = self._replies.get(hit.path, Reply("not found", 404))
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(zlib.crc32(hit.path.encode()) % 30 / 1000)
        try:
            fault = self._planned[hit.path].pop()
        except LookupError:
            return reply
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        half = body[: len(body) // 2]
        if fault == "truncate under its length":
            if "Content-Encoding" in reply.headers:
                self.faults[fault] += 1
                return Reply(half, headers=reply.headers)
            fault = "truncate"  # Nothing would show that a plain body is not whole.
        self.faults[fault] += 1
        handler = hit.handler
        if fault != "reset" and body:
            handler.send_response(reply.status)
            headers = {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}
            for name, value in headers.items():
                handler.send_header(name, value)
            handler.end_headers()
            handler.wfile.write(half)
        if fault == "stall":
            time.sleep(0.5)
        if fault != "truncate":
            handler.connection.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
            # The server's own way to close would end the stream in good order first.
            socket.close(handler.connection.detach())
        return None
