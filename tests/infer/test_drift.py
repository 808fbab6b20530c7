import json
import random

from crawler_project.infer.drift import DriftDetector
from crawler_project.infer.page_groups import PageGroup, page_group_of
from crawler_project.web.page import Page
from tests.sites import html

PRODUCT = PageGroup("product", "/p/*")


def drifts(pages):
    detector = DriftDetector({}, lambda group, state: None)
    seen = (
        detector.see(f"/{n}", group, {"price": fills}) for n, (group, fills) in enumerate(pages)
    )
    return [drift for found in seen for drift in found]


def test_a_field_that_stops_is_reported_once():
    [drift] = drifts([(PRODUCT, n < 20) for n in range(200)])
    assert drift == ("price", 20, 20, 5, ["/22", "/23", "/24"])


def test_a_new_template_among_old_pages():
    new = PageGroup("redesign", "/p/*")
    assert len(drifts([(PRODUCT, True)] * 20 + [(new, False), (PRODUCT, True)] * 10)) == 1


def test_pages_that_never_had_the_field_are_no_drift():
    assert not drifts([(PRODUCT, True)] * 20 + [(PageGroup("post", "/blog/*"), False)] * 50)


def test_an_optional_field_is_no_drift():
    pick = random.Random(0)
    assert not drifts([(PRODUCT, pick.random() < 0.5) for _ in range(10_000)])


def test_page_groups_without_scripts():
    def group_of(path, body):
        return page_group_of(
            Page(f"http://a.test{path}", 200, {"content-type": "text/html"}, body), None
        )

    one = group_of("/p/1", b'<div class="product"><p>a')
    assert one == group_of("/p/arc/index.html", b'<div class="product"><h1>b')
    assert not set(one) & set(group_of("/blog/1", b'<div class="post"><p>a'))


def test_a_crawl_warns_as_it_goes_and_remembers_across_a_resume(shell, serve):
    def product(hit):
        n = int(hit.path[3:])
        price = f'<b class="{"price" if n < 10 else "cost"}">£{n}</b>'
        return html(f"Lamp {n}", price, links=[f"/p/{n + 1}"] * (n < 30))

    site = serve({"*": product})
    job = {"url": site.url("/p/0"), "extract__name": "h1", "extract__price": ".price"}
    assert "Drift" not in shell.crawl("site", max_pages=12, **job).stderr
    run = shell.crawl("site", "-s", "TIERCRAWL_VERBOSE=1", max_pages=50, **job)
    lines = [json.loads(line) for line in run.stderr.splitlines()]
    [warning] = [line for line in lines if "drift" in line]
    urls = [site.url(f"/p/{n}") for n in (12, 13, 14)]
    assert warning["message"].endswith(f"tiercrawl infer {' '.join(urls)}")
    assert warning["drift"]["field"] == "price"
    assert site.url("/p/20") in [line["url"] for line in lines[lines.index(warning) :]]
