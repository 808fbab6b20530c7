"""However a crawl comes by a URL, the server gets it as it was written."""

import pytest

from tests.fake_internet import TIERS
from tests.raw_site import RawSite, reply
from tests.sites import html

ODD = "//a%2Fb%3a;v=%7E/%41?z=%2F%3A%2b%7e+%20&a=&b&&z=[|]&end="


def page(body, *headers):
    return reply(b"Content-Type: text/html", *headers, body=html("Lamps", body).encode())


def to(name):
    return reply(f"Location: /{name}{ODD}{name}".encode(), status=b"302 Found")


def href(name):
    return f"/{name}{ODD}{name}".replace("&", "&amp;")


def serve_raw(internet, routes):
    internet.sites.append(site := RawSite(routes | {"": page("<p id=in>A lamp</p>")}))
    return site


def odd_targets(site):
    return {target for target in site.targets if "end=" in target}


def spelled(*names):
    return {f"/{name}{ODD}{name}" for name in names}


def test_seeds_links_redirects_sitemaps_details_and_signing_in(internet):
    links = f'<a href="{href("link")}">a</a> <a href="{href("moved")}">b</a>'
    row = f'<li><a href="{href("detail")}">c</a><img src="{href("file")}"></li>'
    form = f'<form method=post action="{href("post")}"><input type=password name=key><button>'
    site = serve_raw(
        internet,
        {
            "=login": page(form),
            "=post": to("welcome"),
            "=seed": page(f"<p id=in>{links}<iframe src='{href('frame')}'></iframe>{row}"),
            "=moved": to("target"),
            "=file": reply(b"Content-Type: image/png"),
        },
    )
    sitemap = f"<urlset><url><loc>{site.origin}{href('mapped')}</loc></url></urlset>"
    site.routes = {"/sitemap.xml": reply(body=sitemap.encode())} | site.routes
    job = f"""
        seeds: ["{site.origin}/seed{ODD}seed"]
        tier: http
        crawl: {{sitemaps: auto}}
        session:
          login: {{url: "{site.origin}/login{ODD}login", fields: {{key: lamp}}}}
          check: "#in"
        each: li
        extract: {{photo: {{selector: img, attr: src, download: true}}}}
        detail: {{follow: a, extract: {{name: h1}}}}
    """
    internet.crawl("site", config=internet.write("job.yaml", job))
    names = "login post welcome seed link moved target frame mapped detail file"
    assert odd_targets(site) == spelled(*names.split())


@pytest.mark.parametrize("tier", TIERS)
def test_a_listed_url_and_its_own_requests_through_a_proxy(internet, tier):
    script = f"<script>fetch('/data{ODD}data')</script>"
    proxy = serve_raw(internet, {"=listed": to("target"), "=target": page(script)})
    urls = internet.listing([f"{proxy.origin}/listed{ODD}listed"])
    internet.crawl("batch", urls=urls, tier=tier, proxy__list=internet.write("p.txt", proxy.origin))
    names = ["listed", "target"] + ["data"] * (tier != "http")
    expected = {proxy.origin + target for target in spelled(*names)}
    if tier == "lightpanda":  # Its libcurl writes the escapes in a path in upper case.
        expected = {url.replace("/data//a%2Fb%3a", "/data//a%2Fb%3A") for url in expected}
    assert odd_targets(proxy) == expected
