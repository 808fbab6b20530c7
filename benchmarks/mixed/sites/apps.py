"""Apps that a framework builds in the browser. Every route of an app has the same document."""

from collections.abc import Iterator
from dataclasses import asdict

from benchmarks.mixed.hosts import Host
from benchmarks.mixed.layout import document, framed, module
from benchmarks.mixed.prose import listing, story

_NOSCRIPT = "<noscript>You need to enable JavaScript to run this app.</noscript>"
# Framework, number of routes, and the body that the server sends.
_APPS = (
    ("react", 4, f'{_NOSCRIPT}<div id="root"></div>'),
    ("vue", 3, '<div id="app"></div>'),
    ("svelte", 2, ""),
    ("preact", 2, '<div id="planner"></div>'),
    ("solid", 1, '<div id="root"></div>'),
    ("mithril", 1, ""),
)


def hosts() -> Iterator[Host]:
    for framework, routes, body in _APPS:
        host = Host(framework)
        host.api("/session", {"signedIn": False})
        shell = document("Planner", body, head=module(framework))
        prefix = "/#!" if framework == "mithril" else ""
        for number in range(1, routes + 1):
            path = f"/view/{number}"
            view = listing(framework + path, 12)
            host.api(path, asdict(view), delay=0.05 * number)
            host.page(prefix + path, "client-rendered", shell, view.phrases)
        yield host
    yield _museum()


def _museum() -> Host:
    host = Host("lit")
    for number in (1, 2, 3):
        path = f"/rooms/{number}"
        intro, exhibits = story(path, 2), listing(path, 8)
        host.api(path, asdict(exhibits))
        main = f"{intro.html}<exhibit-list></exhibit-list>"
        page = framed(host.name, intro.title, main, head=module("lit"))
        host.page(path, "shadow DOM", page, intro.phrases + exhibits.phrases)
    return host
