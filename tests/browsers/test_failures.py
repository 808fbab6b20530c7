"""What each browser reports of the scripts and data that did not arrive."""

import pytest

from crawler_project.browsers.failures import RequestFailureLog
from tests.browsers.sync_browser import javascript, named, render_request, scripted
from tests.sites import Reply

LOADERS = {
    "script": "<script src='%s'></script>",
    "module": "<script type=module>import '%s'</script>",
    "chunk": "<script>import('%s').catch(() => {})</script>",
    "data": "<script>fetch('%s').catch(() => {})</script>",
}
ROUTES = {
    "/502": Reply("<h1>Bad gateway</h1>", 502),
    "/429": Reply("Slow down", 429, {"Retry-After": "7"}),
    "/reset": lambda hit: None,
    "/whole": javascript("1"),
}


@pytest.fixture
def render(browser, serve):
    """Renders a page of shop.test for each of these URLs, given as a host name and a path."""
    site = serve(ROUTES)

    def render(loader, *targets, markup=""):
        bodies = [scripted("", markup + LOADERS[loader] % named(site, *one)) for one in targets]
        return browser.render_all(
            [render_request(named(site, "shop.test"), body) for body in bodies]
        )

    return render


@pytest.mark.parametrize("loader", LOADERS)
def test_the_sites_own_transient_failure_is_an_outage(render, loader):
    targets = [("shop.test", path) for path in ROUTES] + [("cdn.shop.test", "/502")]
    gateway, throttled, reset, whole, on_cdn = render(loader, *targets)
    assert (gateway.outage.status, on_cdn.outage.transient) == (502, True)
    assert (throttled.outage.status, throttled.outage.retry_after) == (429, 7)
    assert reset.outage.address.endswith("/reset")
    assert (whole.failed_request, len(whole.served)) == (None, 1)


@pytest.mark.parametrize("loader", ["script", "data"])
def test_other_failures_count_only_if_the_page_shows_them(render, loader):
    targets = [("shop.test", "/missing"), ("ads.test", "/502"), ("ads.test", "/reset")]
    assert [one.failed_request for one in render(loader, *targets)] == [None] * 3
    waiting = render(loader, *targets, markup="<p>Loading…</p>")
    assert all(one.failed_request and not one.outage for one in waiting)


@pytest.mark.parametrize(("loader", "missing"), [("script", 1), ("data", 0)])
def test_trackers_and_absent_data_are_not_suspected(render, loader, missing):
    targets = [("static.test", "/502"), ("shop.test", "/missing"), ("ads.test", "/502")]
    *others, tracker = render(loader, *targets, ("analytics.shop.test", "/502"))
    assert [len(one.suspects) for one in others] == [1, missing, 0]
    assert (tracker.outage is None) == (loader == "script")


def test_a_reply_that_is_reported_before_its_request_still_counts():
    log, request = RequestFailureLog("main"), {"url": "https://cdn.shop.test/app.js"}
    log.answered_on_wire({"requestId": "1", "statusCode": 502})
    log.sent({"requestId": "1", "frameId": "main", "type": "Script", "request": request})
    log.failed({"requestId": "1", "errorText": "net::ERR_BLOCKED_BY_ORB"})
    assert [(one.status, one.transient) for one in log.failures] == [(502, True)]
