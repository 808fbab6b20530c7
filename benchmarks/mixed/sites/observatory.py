"""Data pages that lean on a browser's heavier parts: canvas, WebGL, workers and IndexedDB."""

from collections.abc import Iterator
from dataclasses import asdict

from benchmarks.mixed.hosts import Host
from benchmarks.mixed.layout import framed, scripts
from benchmarks.mixed.prose import listing, story

_CANVAS = '<canvas width="400" height="120"></canvas>'
_WIDGETS = (
    ("chart", "false alarm", _CANVAS),
    ("heatmap", "canvas or WebGL", _CANVAS),
    ("heatmap", "canvas or WebGL", _CANVAS),
    ("globe", "canvas or WebGL", _CANVAS),
    ("sorted", "worker or storage", ""),
    ("cached", "worker or storage", ""),
)


def hosts() -> Iterator[Host]:
    host = Host("observatory")
    for number, (widget, kind, canvas) in enumerate(_WIDGETS, 1):
        path = f"/datasets/{number}"
        intro, readings = story(path, 2), listing(path, 8)
        host.api(path, asdict(readings))
        sent = readings.html if widget == "chart" else ""
        main = f'{intro.html}{canvas}<div data-widget="{widget}">{sent}</div>'
        page = framed(host.name, intro.title, main, head=scripts("observatory"))
        host.page(path, kind, page, intro.phrases + readings.phrases)
    yield host
