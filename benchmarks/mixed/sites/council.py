"""A site grown over years: one frame and an intro everywhere, and a library for each section."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from benchmarks.mixed.hosts import Host, Reply
from benchmarks.mixed.layout import framed, scripts
from benchmarks.mixed.prose import listing, story
from benchmarks.mixed.sites.feeds import feed

_ALPINE = """<div x-data="{items: []}"
    x-init="items = (await (await fetch('/api' + location.pathname)).json()).items">
    <template x-for="item in items">
    <div class="card"><h3 x-text="item.name"></h3><p x-text="item.note"></p></div>
    </template></div>"""
_JQUERY = """<table id="dates"><thead><tr><th>Round</th><th>Details</th></tr></thead>
    <tbody></tbody></table><script>addEventListener("load", () => setTimeout(() => {
    $.getJSON("/api" + location.pathname, ({items}) => items.forEach(({name, note}) =>
    $("<tr>").append($("<td>").text(name), $("<td>").text(note)).appendTo("#dates tbody")));
    }, %d));</script>"""
_MENU = """<div x-data="{open: false}"><button @click="open = !open">Share</button>
    <a x-show="open" x-cloak href="/share">Copy a link</a></div>"""
_FEEDBACK = '<button hx-post="/collect" hx-swap="none">This page was useful</button>'


def hosts() -> Iterator[Host]:
    host = Host("council")
    for number, (extra, library) in enumerate([(_MENU, "alpine"), (_FEEDBACK, "htmx")] * 2, 1):
        _page(host, f"/services/{number}", "static with scripts", extra + scripts(library), [], 5)

    for number in (5, 6, 7):
        _fetched(host, f"/services/{number}", "partly filled", _ALPINE + scripts("alpine"))
    for number in (1, 2, 3):
        path = f"/meetings/{number}"
        agenda = listing(path, 3 * number)
        host.resources[f"/fragments{path}"] = Reply(agenda.html, delay=0.08)
        extra = f'<div hx-get="/fragments{path}" hx-trigger="load">Loading…</div>'
        _page(host, path, "partly filled", extra + scripts("htmx"), agenda.phrases)
    _fetched(host, "/bins", "late timer", _JQUERY % 800 + scripts("jquery"))

    hours = listing("council hours", 7)
    extra = f"<script>document.write({json.dumps(hours.html)});</script>"
    _page(host, "/opening-hours", "partly filled", extra, hours.phrases)

    first, phrases = feed(host, "/notices")
    extra = f'<div class="notices">{first}</div>{scripts("jquery", "notices")}'
    _page(host, "/notices", "infinite scroll", extra, phrases)
    yield host


def _fetched(host: Host, path: str, kind: str, extra: str) -> None:
    late = listing(host.name + path, 8)
    host.api(path, asdict(late))
    _page(host, path, kind, extra, late.phrases)


def _page(host: Host, path: str, kind: str, extra: str, late: list[str], length: int = 2) -> None:
    intro = story(host.name + path, length)
    host.page(path, kind, framed(host.name, intro.title, intro.html + extra), intro.phrases + late)
