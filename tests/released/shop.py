"""The hosts that the dumps were crawled from. What a dump has seen of them must not change.

A page's id is a hash of its URL, port included, and tests run at once. So nothing listens at these
origins: a proxy on a free port answers for them itself.
"""

import shutil
import threading
from pathlib import Path
from urllib.parse import urlsplit

from tests.sites import Reply, Site, html, redirect

SHOP, DEPOT, YARD, PARTNER, OLD, NEW, FORMER, LATTER = (
    f"http://127.0.0.1:{port}" for port in range(32_100, 32_108)
)
LAMPS = [f"{SHOP}/lamps/{number}" for number in range(36)]
"""Two are audited, 32 wait for the verdict, and two are provisional."""
PRICE = "A price that only a script brings"

_INTRO = "<p>" + "An introduction that is long enough to make the page look complete. " * 4 + "</p>"
_SCRIPT = """fetch("/price").then((reply) => reply.text())
    .then((text) => document.querySelector(".price").textContent = text)"""
_LOGIN = "Basic cmVhZGVyOm9wZW4="

JOB_FILE = f"""\
seeds: [{SHOP}/, {DEPOT}/, {OLD}/, {FORMER}/]
urls: list.csv
crawl: {{sitemaps: [{SHOP}/sitemap.xml, {DEPOT}/, {FORMER}/]}}
paginate: a.next
filters: {{exclude: [/basket]}}
extract: {{name: h1, price: .price}}
clean: [{{unique: [name]}}]
router: {{audit: {{first: 1}}}}
politeness: {{rate_per_domain: off, concurrent_per_domain: 32}}
proxy: {{list: proxies.txt}}
"""
LIST = f"""\
url,shelf
{YARD.replace("//", "//reader:open@")}/office,upper
{YARD}/ledger,lower
not a URL,none
"""


def lamp(name):
    """It looks whole without its script."""
    return html(name, f"{_INTRO}<div class=price></div><script src=/price.js></script>")


def listing(title, following):
    return html(title, f"<a class=next href='/list?page={following}'>Next</a>")


def sitemap(root, entry, *entries):
    body = "".join(f"<{entry}>{one}</{entry}>" for one in entries)
    xmlns = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return Reply(f'<{root} xmlns="{xmlns}">{body}</{root}>', type="application/xml")


def urlset(url, facts=""):
    return sitemap("urlset", "url", f"<loc>{url}</loc>{facts}")


def guarded(title, header, value):
    return lambda hit: html(title if hit.headers.get(header) == value else "Signed out")


_LINKS = "about copy namesake members list?page=1 moved flaky gone basket".split()  # noqa: SIM905
_PAGES = {
    f"{SHOP}/": Reply(
        html("Shop", links=[*_LINKS, *LAMPS, f"{PARTNER}/"]), headers={"Set-Cookie": "member=ada"}
    ),
    f"{SHOP}/links": html("Links", "<img src=/logo.png>", [f"{PARTNER}/gone"]),
    f"{SHOP}/about": html("About"),
    f"{SHOP}/copy": html("About"),
    f"{SHOP}/namesake": html("About", "<p>Other words</p>"),
    f"{SHOP}/members": guarded("Members", "Cookie", "member=ada"),
    f"{SHOP}/list?page=1": listing("List 1", 2),
    f"{SHOP}/list?page=2": listing("List 2", 3),
    f"{SHOP}/list?page=3": listing("List 1", 2),
    f"{SHOP}/moved": redirect("/arrived"),
    f"{SHOP}/arrived": html("Arrived"),
    f"{SHOP}/flaky": html("Flaky"),
    f"{SHOP}/logo.png": Reply(b"picture", type="image/png"),
    f"{SHOP}/sitemap.xml": sitemap(
        "sitemapindex", "sitemap", *(f"<loc>{SHOP}/{name}.xml</loc>" for name in "ab")
    ),
    f"{SHOP}/a.xml": urlset(f"{SHOP}/a", "<lastmod>2020-01-02</lastmod>"),
    f"{SHOP}/b.xml": urlset(f"{SHOP}/b"),
    f"{SHOP}/a": html("A"),
    f"{SHOP}/b": html("B"),
    f"{SHOP}/price.js": Reply(_SCRIPT, type="text/javascript"),
    f"{SHOP}/price": Reply(PRICE, type="text/plain"),
    **{url: lamp(f"Lamp {number}") for number, url in enumerate(LAMPS)},
    f"{DEPOT}/robots.txt": Reply(f"Sitemap: {DEPOT}/stock.xml", type="text/plain"),
    f"{DEPOT}/": html("Depot"),
    f"{DEPOT}/stock.xml": urlset(f"{DEPOT}/stock"),
    f"{DEPOT}/stock": html("Stock"),
    f"{YARD}/office": guarded("Office", "Authorization", _LOGIN),
    f"{YARD}/ledger": guarded("Ledger", "Authorization", _LOGIN),
    f"{OLD}/": redirect(f"{NEW}/", 301),
    f"{NEW}/": html("New"),
    f"{FORMER}/": redirect(f"{LATTER}/", 301),
    f"{FORMER}/sitemap_index.xml": urlset(f"{FORMER}/guessed"),
    f"{FORMER}/guessed": html("Guessed"),
    f"{LATTER}/": html("Latter", links=["/inner"]),
    f"{LATTER}/inner": html("Inner", links=["/innermost"]),
    f"{LATTER}/innermost": html("Innermost"),
    f"{SHOP}/order": lambda hit: html(f"{hit.method} {hit.body.decode()}"),
}


class Shop(Site):
    """The proxy. ``instead`` may answer a URL otherwise, and ``asked`` has every URL in order."""

    def __init__(self, instead=lambda url: None):
        super().__init__({"*": self._answer, "/robots.txt": self._answer})
        self.asked = []
        self.closing = threading.Event()
        self._instead = instead

        class Handler(self.RequestHandlerClass):
            def do_CONNECT(self):
                """What is sent through the tunnel is read as further requests."""
                self.send_response(200)
                self.end_headers()
                self.close_connection = False

        self.RequestHandlerClass = Handler

    def _answer(self, hit):
        target = urlsplit(hit.path)._replace(scheme="http", netloc=hit.headers["Host"])
        self.asked.append(url := target.geturl())
        reply = self._instead(url) or _PAGES.get(url, Reply("not found", 404))
        return reply(hit) if callable(reply) else reply

    def furnish(self, shell):
        """Write the files that a job needs beside its store."""
        (shell.folder / "proxies.txt").write_text(self.origin)
        (shell.folder / "list.csv").write_text(LIST)
        shutil.copy(Path(__file__).with_name("lamp_project.py"), shell.folder)

    def close(self):
        self.closing.set()
        super().close()


def start_addon(shell, *settings):
    shell.env["SCRAPY_SETTINGS_MODULE"] = "lamp_project"
    flags = [word for setting in ("JOBDIR=job", *settings) for word in ("-s", setting)]
    return shell.start("scrapy", "crawl", "lamps", "-a", f"origin={SHOP}", *flags)


def start_check(shell):
    arguments = {"url": f"{SHOP}/links", "check": "external,assets", "proxy__list": "proxies.txt"}
    return shell.start_crawl("site", "-o", "out.jsonl", **arguments)
