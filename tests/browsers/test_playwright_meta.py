"""scrapy-playwright's meta keys and settings."""

from scrapy_playwright.page import PageMethod

from tests.browsers.sync_browser import AGENT, named, render_request, scripted, shown
from tests.sites import html

BUTTON = scripted(
    "fetch('/api').then((reply) => reply.text()).then(show)",
    "<button onclick=\"show('clicked')\">Go</button>",
)


def test_page_methods_run_on_the_settled_page(chromium, serve):
    site = serve({"/api": "lamp"})
    title = PageMethod("title")
    meta = {"playwright_page_methods": [PageMethod("click", "button"), title]}
    rendering = chromium.render(site.url(), BUTTON, meta=meta, headers={"X-Key": "secret"})
    assert (shown(rendering), title.result) == (["lamp", "clicked"], "Page")
    assert site.paths == ["/api"]
    assert (site.hits[0].headers["User-Agent"], site.hits[0].headers["X-Key"]) == (AGENT, "secret")


def test_a_page_method_may_navigate(chromium, serve):
    site = serve({"/": html("First", links=["/next"]), "/next": html("Next")})
    methods = [PageMethod("click", "a"), PageMethod("wait_for_url", "**/next")]
    meta = {"playwright_page_methods": methods}
    page = chromium.render(site.url(), meta=meta, headers={"X-Key": "secret"}).page
    assert [hit.headers["X-Key"] for hit in site.hits] == ["secret"] * 2
    assert "text/html" in site.hits[0].headers["Accept"]
    assert (page.url, page.title) == (site.url("/next"), "Next")


def test_a_failing_page_method_fails_its_page(chromium, serve):
    meta = {"playwright_page_methods": [PageMethod("click", "#absent", timeout=100)]}
    [failure] = chromium.render_all([render_request(serve({}).url(), BUTTON, meta=meta)])
    assert "Timeout 100ms" in failure.detail


def test_an_included_page_stays_open_and_can_be_sent_back(chromium, serve, run):
    site = serve({})
    body = scripted("show(sessionStorage.seen ?? 'new'); sessionStorage.seen = 'again'")
    meta = {"playwright_include_page": True}
    page = chromium.render(site.url("/1"), body, meta=meta).meta["playwright_page"]
    assert run(page.title()) == "Page"
    rendering = chromium.render(site.url("/2"), body, meta={**meta, "playwright_page": page})
    assert shown(rendering) == ["again"]
    assert rendering.meta["playwright_page"] is page
    assert shown(chromium.render(site.url("/3"), body, meta={"playwright_page": page})) == ["again"]
    if not page.is_closed():
        run(page.wait_for_event("close"))


def test_a_named_context_keeps_its_state_and_takes_arguments(chromium, serve):
    site = serve({})
    body = scripted("show(innerWidth); show(localStorage.seen); localStorage.seen = 'yes'")
    kwargs = {"viewport": {"width": 600, "height": 400}}
    for name, seen in (("ann", "undefined"), ("ann", "yes"), ("bob", "undefined")):
        meta = {"playwright_context": name, "playwright_context_kwargs": kwargs}
        assert shown(chromium.render(site.url(), body, meta=meta)) == ["600", seen]


def test_init_callback_and_event_handlers(chromium, serve):
    async def prepare(page, request):
        await page.add_init_script("window.word = 'prepared'")

    logged = []
    meta = {
        "playwright_page_init_callback": prepare,
        "playwright_page_event_handlers": {"console": lambda line: logged.append(line.text)},
    }
    rendering = chromium.render(serve({}).url(), scripted("show(word); console.log(1)"), meta=meta)
    assert shown(rendering) == ["prepared"]
    assert "1" in logged


def test_settings_abort_requests_and_keep_a_profile(launch, serve, tmp_path):
    site = serve({"/api": "lamp"})
    settings = {
        "PLAYWRIGHT_ABORT_REQUEST": lambda request: request.url.endswith("/api"),
        "PLAYWRIGHT_CONTEXTS": {"kept": {"user_data_dir": str(tmp_path)}},
    }
    browser = launch("chromium", settings=settings)
    assert shown(browser.render(site.url(), BUTTON)) == []
    assert shown(browser.render(site.url(), BUTTON, meta={"playwright_context": "kept"})) == []
    assert site.paths == []
    browser.close()
    assert (tmp_path / "Default").is_dir()


def test_sites_take_turns_at_a_limited_number_of_contexts(launch, serve):
    browser, site = launch("chromium", settings={"PLAYWRIGHT_MAX_CONTEXTS": 1}), serve({})
    requests = [
        render_request(named(site, name), scripted("show('fine')")) for name in ("a.test", "b.test")
    ]
    assert list(map(shown, browser.render_all(requests))) == [["fine"]] * 2
