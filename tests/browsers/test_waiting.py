"""When a page counts as finished, and what a browser says that it may have missed."""

import pytest

from crawler_project.reasons import Reason
from tests.browsers.sync_browser import javascript, render_request, scripted, shown
from tests.sites import Reply

LATE = {
    "timer": "setTimeout(() => show('late'), 1200)",
    "chained timers": "const step = (n) => n ? setTimeout(step, 150, n - 1) : show('late');step(4)",
    "slow fetch": "fetch('/slow').then((reply) => reply.text()).then(show)",
    "fetch after fetch": "fetch('/slow').then(() => fetch('/slow?2')).then(() => show('late'))",
    "xhr": """const xhr = new XMLHttpRequest(); xhr.open('GET', '/slow');
              xhr.onload = () => show(xhr.responseText); xhr.send()""",
    "import": "import('/module.js').then((module) => show(module.word))",
    "added script": """document.head.append(
                       Object.assign(document.createElement('script'), {src: '/late.js'}))""",
    "worker": "new Worker('/worker.js').onmessage = (event) => show(event.data)",
    "messages": """const { port1, port2 } = new MessageChannel(), end = Date.now() + 700;
                   port1.onmessage = () => Date.now() < end ? port2.postMessage(0) : show('late');
                   port2.postMessage(0)""",
    "frame": "requestAnimationFrame(() => requestAnimationFrame(() => show('late')))",
}
ENDLESS = {
    "interval": "setInterval(() => fetch('/poll'), 100)",
    "stamped": "const poll = () => fetch('/poll?' + Date.now()).then(poll); poll()",
    "clock": "setInterval(() => { document.title = Date.now() }, 50)",
    "animation": "const draw = () => requestAnimationFrame(draw); draw()",
    "messages": """const { port1, port2 } = new MessageChannel();
                   setInterval(() => port2.postMessage(0), 20)""",
    "distant timer": "setTimeout(() => show('never'), 60000)",
}
GAPS = {
    "document.createElement('canvas').getContext('2d')": Reason.CANVAS,
    "document.createElement('canvas').getContext('webgl')": Reason.CANVAS,
    "if ('serviceWorker' in navigator) show('supported')": Reason.SERVICE_WORKER,
    "if (window.AudioContext) show('supported')": Reason.MISSING_API,
    "show(document.getElementById('out').offsetWidth)": Reason.MISSING_API,
    "setTimeout(() => nothing.here)": Reason.SCRIPT_ERROR,
}
FEED = """
    let batches = 0;
    const more = () => batches < LAST && fetch('/batch?' + ++batches).then(() => {
        const item = Object.assign(document.createElement('p'), {textContent: 'item;'});
        item.style.height = '2000px';
        document.getElementById('out').append(item);
    });
    more();
"""
ON_SCROLL = "addEventListener('scroll', more)"
ON_TICK = """let moved = false; addEventListener('scroll', () => { moved = true });
             setInterval(() => { if (moved) more(); moved = false }, 300)"""
ON_SIGHT = """setTimeout(() => new IntersectionObserver(([entry]) => entry.isIntersecting && more())
              .observe(document.querySelector('footer')), 200)"""


def feed(trigger, last):
    markup = "<footer>End</footer><button onclick=more()>Load more</button>"
    return scripted(FEED.replace("LAST", str(last)) + trigger, markup)


def render_each(browser, site, scripts):
    requests = [
        render_request(site.url(f"/{n}"), scripted(script)) for n, script in enumerate(scripts)
    ]
    return browser.render_all(requests)


def test_late_content_is_waited_for(browser, serve):
    slow = Reply("late", delay=0.5)
    site = serve(
        {
            "/slow": slow,
            "/slow?2": slow,
            "/module.js": javascript("export const word = 'late'", delay=0.5),
            "/late.js": javascript("show('late')", delay=0.5),
            "/worker.js": javascript("setTimeout(() => postMessage('late'), 250)"),
        }
    )
    found = {name: shown(browser.render(site.url(), scripted(LATE[name]))) for name in LATE}
    assert found == {name: ["late"] for name in LATE}


def test_endless_work_is_not_waited_for(browser, serve):
    site = serve({"*": Reply("same", delay=0.05)})
    scripts = [f"show('whole'); {script}" for script in ENDLESS.values()]
    for name, rendering in zip(ENDLESS, render_each(browser, site, scripts), strict=True):
        assert (name, shown(rendering), rendering.cut_short) == (name, ["whole"], None)


def test_a_page_that_grows_for_ever_is_taken_as_it_is(launch, kind, serve):
    body = scripted("setInterval(() => show('another line'), 50)")
    rendering = launch(kind, max_wait=0.7).render(serve({}).url(), body)
    assert shown(rendering)
    assert rendering.cut_short is Reason.RENDER_TIMEOUT


def test_an_open_request_has_failed_only_if_the_page_shows_that_it_waits(launch, kind, serve):
    site = serve({"/api": Reply("late", delay=15)})
    bodies = [scripted("fetch('/api')", mark) for mark in ("<p class=spinner>·</p>", "<p>Lamp</p>")]
    waits, whole = launch(kind, max_wait=2).render_all(
        render_request(site.url(), body) for body in bodies
    )
    assert (waits.failed_request, whole.failed_request) == (f"{site.url('/api')}: no answer", None)


def test_a_required_selector_is_waited_for_only_while_work_is_pending(browser, serve):
    site = serve({})
    script = "setTimeout(() => { show('late'); document.body.className = 'done' }, 3400)"
    late, never = browser.render_all(
        render_request(site.url(), scripted(text), wait_for=[".done"])
        for text in (script, "show('only')")
    )
    assert shown(late) == ["late"]
    assert (shown(never), never.cut_short) == (["only"], None)


def test_shadow_dom_is_kept(browser, serve):
    script = """
        const outer = document.getElementById('out').attachShadow({mode: 'closed'});
        outer.innerHTML = '<p>outer;</p><div></div>';
        const inner = outer.lastChild.attachShadow({mode: 'open'});
        setTimeout(() => { inner.innerHTML = '<a href=/inside>inner;</a>' }, 200);
    """
    rendering = browser.render(serve({}).url(), scripted(script))
    assert shown(rendering) == ["outer", "inner"]
    assert rendering.page.tree.css_first("a[href='/inside']")


def test_an_element_is_a_global_by_its_id(browser, serve):
    assert shown(browser.render(serve({}).url(), scripted("show(out.tagName)"))) == ["MAIN"]


def test_only_lightpanda_reports_gaps(browser, kind, serve):
    found = [list(rendering.gaps) for rendering in render_each(browser, serve({}), GAPS)]
    assert found == [[reason] if kind == "lightpanda" else [] for reason in GAPS.values()]


@pytest.mark.parametrize(
    "trigger", [ON_SCROLL, ON_TICK, ON_SIGHT], ids=["listener", "throttled", "observer"]
)
def test_chromium_scrolls_a_feed_to_its_end_or_the_limit(chromium, serve, trigger):
    site = serve({"*": "batch"})
    short, endless = chromium.render_all(
        render_request(site.url(), feed(trigger, n)) for n in (3, 1000)
    )
    assert (len(shown(short)), short.cut_short) == (3, None)
    assert (endless.scrolls, endless.cut_short) == (5, Reason.INFINITE_SCROLL)
    assert 6 <= len(shown(endless)) < 20


@pytest.mark.parametrize("trigger", [ON_SCROLL, ON_SIGHT], ids=["listener", "observer"])
def test_lightpanda_reports_a_feed(lightpanda, serve, trigger):
    rendering = lightpanda.render(serve({"*": "batch"}).url(), feed(trigger, 1000))
    assert Reason.INFINITE_SCROLL in rendering.gaps


@pytest.mark.parametrize("end", ["<a id=end href=?page=2>Next</a>", "<img id=end src=/dots.gif>"])
def test_a_feed_may_end_in_a_link_or_a_picture(browser, serve, end):
    script = FEED.replace("LAST", "4") + ON_SIGHT.replace("footer", "#end")
    rendering = browser.render(serve({"*": "batch"}).url(), scripted(script, end))
    assert len(shown(rendering)) == 4


def test_links_that_are_observed_for_prefetching_are_no_feed(lightpanda, serve):
    script = """const observer = new IntersectionObserver(() => {});
                for (const link of document.links) observer.observe(link)"""
    body = scripted(script, "<a href=/a>Ash</a><a href=/b>Birch</a>")
    assert lightpanda.render(serve({}).url(), body).gaps == {}


def test_load_more_is_clicked_only_by_option(browser, launch, kind, serve):
    site = serve({"*": "batch"})
    assert len(shown(browser.render(site.url(), feed("", 3)))) == 1
    clicking = launch(kind, load_more="auto", max_scrolls=3)
    short, endless = clicking.render_all(render_request(site.url(), feed("", n)) for n in (3, 1000))
    assert (len(shown(short)), short.cut_short) == (3, None)
    assert (len(shown(endless)), endless.cut_short) == (4, Reason.LOAD_MORE)


def test_what_an_interval_adds_after_a_click_is_waited_for_as_one_round(launch, kind, serve):
    script = """
        let queued = 0;
        setInterval(() => queued && queued-- && show('an item'), 400);
        const more = (button) => { button.replaceWith('One moment, please'); queued = 4 };
    """
    body = scripted(script, "<button onclick=more(this)>Load more</button>")
    rendering = launch(kind, load_more="auto", max_scrolls=2).render(serve({}).url(), body)
    assert (len(shown(rendering)), rendering.cut_short) == (4, None)


def test_chromium_shows_a_page_the_usual_window(chromium, serve):
    script = "show(innerWidth); show(innerHeight); show(document.visibilityState)"
    assert shown(chromium.render(serve({}).url(), scripted(script))) == ["1280", "720", "visible"]
