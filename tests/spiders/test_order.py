"""Real pages come first, and what the limits on hosts and on time leave for the next run."""

from collections import Counter

from tests.fake_internet import any_page
from tests.sites import Reply, html


def test_variants_wait_behind_new_paths_and_a_listing_goes_on_across_a_resume(internet):
    views = [f"/?sort={n}" for n in range(3)]
    site = internet.serve(
        {
            "/": html("home", links=[*views, "/?page=2", "/?page=9", "/a", "/new?x=1"]),
            "/a": html("a", links=["/?tab=1", "/new?x=2", "/b"]),
            "/b": html("b", links=["/a?print=1", "/c"]),
            "*": any_page,
        }
    )
    options = {"url": site.url(), "concurrency": 1, "rate": "5/s"}
    internet.crawl("site", max_pages=4, **options)
    internet.crawl("site", **options)
    assert site.paths[:6] == ["/", "/?page=2", "/a", "/new?x=1", "/b", "/c"]
    assert len(site.paths) == 13


def test_on_a_site_with_one_path_its_pages_come_before_their_views(internet):
    def page(hit):
        n = int(hit.path.partition("id=")[2].partition("&")[0])
        views = [f"?id={n}&do=diff&rev={rev}" for rev in range(5)]
        return html(hit.path, links=[*views, f"?id={n + 1}"])

    site = internet.serve({"*": page})
    run = internet.crawl("site", url=site.url("/w.php?id=1"), max_pages=4, rate="5/s")
    assert sorted(run.by_path) == [f"/w.php?id={n}" for n in range(1, 5)]


def test_each_host_gives_its_pages_and_no_more_until_the_limit_is_raised(internet):
    routes = {"/": html("home", links=["/gone", *range(9)]), "/gone": Reply(status=404)}
    sites = [internet.serve(routes | {"*": any_page}) for _ in range(2)]
    options = {"url": " ".join(site.url() for site in sites), "crawl__dedupe": False}

    def pages(**more):
        run = internet.crawl("site", **options, **more)
        return list(Counter(record["url"].split("/")[2] for record in run.records).values()), run

    counts, run = pages(crawl__max_pages_per_host=3)
    assert counts == [3, 3]
    assert [len(site.paths) for site in sites] == [4, 4]
    assert "max_pages_per_host 14" in run.stderr
    assert pages(crawl__max_pages_per_host=3, if_finished="refresh")[0] == [3, 3]
    assert pages(crawl__max_pages_per_host=5)[0] == [5, 5]
    assert pages()[0] == [10, 10]


def test_a_run_out_of_time_exits_0_and_the_same_command_goes_on(internet):
    site = internet.serve({"/": html("home", links=range(3)), "*": any_page})
    run = internet.crawl("site", url=site.url(), rate="1/m", crawl__max_time=1)
    assert "crawl.max_time has passed, with 1 URL left" in run.stderr
    assert len(internet.crawl("site", url=site.url(), crawl__max_time="1h").records) == 4
