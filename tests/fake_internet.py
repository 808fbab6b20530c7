"""A web of named sites on loopback, and what a server can tell of a crawler's manners."""

import itertools
import json
import os
import ssl

import trustme

from tests.crawling import Shell
from tests.needs import ROOT
from tests.sites import Site, html

PUBLIC = "127.8.0.1"
TIERS = ("http", "lightpanda", "chromium")


class FakeInternet(Shell):
    """A shell whose crawls know no host names but those of its own sites."""

    def __init__(self, folder):
        path = os.pathsep.join(map(str, [ROOT, ROOT / "tests" / "fake_dns"]))
        super().__init__(folder, {"PYTHONPATH": path, "FAKE_DNS_NAMES": str(folder / "names.json")})
        self.sites = []
        self.names = {}
        self.publish(self.names)

    def publish(self, names):
        self.write("names.new", json.dumps(names)).replace(self.folder / "names.json")

    def serve(self, routes, *names, **options):
        """The site's URLs use the first of its ``names``."""
        site = Site(routes, **options)
        self.sites.append(site)
        if names:
            address = site.server_address[0]
            site.origin = site.origin.replace(address, names[0])
            self.names |= dict.fromkeys(names, address)
            self.publish(self.names)
        return site

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def listing(self, urls):
        return self.write("list.txt", "".join(f"{url}\n" for url in urls)).name

    def certificate(self, *names):
        """A server's TLS context, signed by the authority that is then in ca.pem."""
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        authority.issue_cert(*names).configure_cert(context)
        return context

    def close(self):
        super().close()
        for site in self.sites:
            site.close()


def any_page(hit):
    return html(hit.path)


def in_turn(*replies):
    """A route that gives each reply once, and then the last for good."""
    turns = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda hit: reply(hit) if callable(reply := next(turns)) else reply


def hits_on(site, path):
    return [hit for hit in site.hits if hit.path == path]


def reasons(run):
    """For each URL that failed or was skipped, why."""
    return dict(run.query("SELECT url, reason FROM pages WHERE state IN ('failed', 'skipped')"))


def assert_spaced(hits, interval):
    """Over every stretch, since a busy server stamps a single request late."""
    times = sorted(hit.at for hit in hits)
    for (first, start), (last, end) in itertools.combinations(enumerate(times), 2):
        assert end - start > (last - first) * interval - 0.5
