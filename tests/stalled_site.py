"""A site whose crawl stays half done for as long as a test wants."""

import re
import threading

from tests.sites import html

ANSWERED = ["/", *(f"/free/{number}" for number in range(5))]
STALLED = ["/held/0", "/held/1"]


def stalled_site(serve):
    """The pages in ``STALLED`` answer only once ``site.release`` is set."""
    release = threading.Event()

    def stalled(hit):
        release.wait(120)
        return html(hit.path)

    routes = {path: html(path) for path in ANSWERED} | dict.fromkeys(STALLED, stalled)
    site = serve(routes | {"/": html("home", links=[*ANSWERED, "/missing", *STALLED])})
    site.release = release
    return site


def listed(sitemap):
    return sorted(re.findall(r"<loc>http://[^/]+(.*?)</loc>", sitemap or ""))
