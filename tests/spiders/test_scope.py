"""Which links a crawl follows, and which pages give records."""

import threading

from tests.fake_internet import any_page, reasons
from tests.sites import html, redirect


def by_host(hit):
    return html(hit.headers["Host"] + hit.path)


def hosts_of(site):
    return {hit.headers["Host"].partition(":")[0] for hit in site.hits}


def test_the_scope_follows_the_seed_and_no_later_redirect(internet):
    third = internet.serve({"*": any_page}, "third.test")
    home = html("home", links=["/a", "/out"])
    new = internet.serve({"/": home, "/out": redirect(third.url()), "*": any_page}, "new.test")
    old = internet.serve({"/": redirect(new.url(), 301)}, "old.test")
    assert list(internet.crawl("site", url=old.url(), max_pages=1).by_path) == ["/"]
    run = internet.crawl("site", url=old.url())
    assert sorted(run.by_path) == ["/", "/a"]
    assert not third.hits


def test_host_and_domain_scopes(internet):
    names = ["xn--bcher-kva.co.uk", "www.xn--bcher-kva.co.uk", "a.xn--bcher-kva.co.uk", "b.co.uk"]
    site = internet.serve({"*": by_host}, *names)
    port = site.server_port
    written = ["WWW.Bücher.co.uk", "a.bücher.co.uk", "b.co.uk"]
    site.routes["/start"] = html("start", links=[f"HTTP://{name}:{port}/" for name in written])
    for scope, reached in (("host", 2), ("domain", 3)):
        url = f"http://bücher.co.uk:{port}/start"
        internet.crawl("site", "-s", f"JOBDIR={scope}", url=url, scope=scope)
        assert hosts_of(site) == set(names[:reached])


def test_path_scope_and_follow_selectors(internet):
    chosen = '<nav><a href="a">a</a> <a href="/docs-old/b">b</a> <a href="../c">c</a></nav>'
    site = internet.serve({"/docs/": html("docs", chosen, ["d"]), "*": any_page})
    run = internet.crawl("site", url=site.url("/docs/"), scope="path", crawl__follow="nav")
    assert sorted(site.paths) == ["/docs/", "/docs/a"]
    skipped = {"/docs-old/b": "out_of_scope", "/c": "out_of_scope", "/docs/d": "not_followed"}
    assert run.outcomes("skipped") == skipped


def test_filters_follow_listings_and_record_products(internet):
    site = internet.serve(
        {
            "/": html("home", links=["/lamps", "/chairs"]),
            "/lamps": html("lamps", links=["/lamps/1", "/lamps/basket", "/lamps/buy"]),
            "/lamps/buy": redirect("/lamps/basket?add=1"),
            "*": any_page,
        }
    )
    run = internet.crawl(
        "site",
        url=site.url(),
        filters__include="/lamps",
        filters__exclude="basket",
        filters__record=r"re:/lamps/\d+",
    )
    assert list(run.by_path) == ["/lamps/1"]
    assert sorted(site.paths) == ["/", "/lamps", "/lamps/1", "/lamps/buy"]
    assert set(reasons(run).values()) == {"filtered"}


def test_depth_goes_by_the_shortest_way_whatever_answers_first(internet):
    long_way_done = threading.Event()

    def meeting_point(hit):
        threading.Timer(0.3, long_way_done.set).start()
        return html("meet", links=["/near"])

    site = internet.serve(
        {
            "/": html("home", links=["/slow", "/a"]),
            "/a": html("a", links=["/b"]),
            "/b": html("b", links=["/meet"]),
            "/slow": lambda hit: long_way_done.wait(60) and html("slow", links=["/meet"]),
            "/meet": meeting_point,
            "/near": html("near", links=["/far"]),
        }
    )
    run = internet.crawl("site", url=site.url(), depth=3)
    assert "/near" in run.by_path
    assert run.outcomes("skipped") == {"/far": "depth"}
