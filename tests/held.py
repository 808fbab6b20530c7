"""A site whose crawl stays half done for as long as a test wants."""

import re
import threading

from tests.sites import html

FREE = ["/", *(f"/free/{number}" for number in range(5))]
HELD = ["/held/0", "/held/1"]


def held_site(serve):
    """The pages in ``HELD`` answer only once ``site.release`` is set."""
    release = threading.Event()

    def held(hit):
        release.wait(120)
        return html(hit.path)

    routes = {path: html(path) for path in FREE} | dict.fromkeys(HELD, held)
    site = serve(routes | {"/": html("home", links=[*FREE, "/missing", *HELD])})
    site.release = release
    return site


def listed(sitemap):
    return sorted(re.findall(r"<loc>http://[^/]+(.*?)</loc>", sitemap or ""))
