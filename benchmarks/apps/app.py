"""What describes an app, and the generated data that it is given to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from benchmarks.mixed.prose import listing, story


@dataclass(frozen=True, kw_only=True)
class App:
    """A front end, its input, and what a visitor reaches by scrolling or by one click."""

    name: str
    npm: str = ""
    pypi: str = ""
    debian: str = ""
    """Each is a list of pinned packages, as its installer spells them, with spaces between."""
    files: Mapping[str, object]
    """Written into the app's folder. What is not a string is written as JSON."""
    build: str = ""
    """A shell command, run once in that folder."""
    root: str = "."
    """The folder that is served."""
    server: str = ""
    """The app's own server, if it has one: a command with ``{port}`` in it."""
    start: str = "/"
    routes: Sequence[str] = ()
    """Every distinct page. With these the app is crawled, and must give as many records."""
    text: Sequence[str]
    ordered: bool = False
    """Whether the text must come in this order, each phrase once."""
    tier: str | None = None
    """The tier that should be enough."""
    options: Mapping[str, str] = field(default_factory=dict)


def rows(key: str, count: int) -> list[dict[str, str]]:
    """Names and notes, the same for one key in every run. No value is part of another."""
    notes = dict.fromkeys(listing(f"{key} {n}", 1).items[0]["note"] for n in range(count + 10))
    return [
        {"name": f"{story(f'{key} {n}', 0).title} {1000 + n}", "note": note}
        for n, note in zip(range(count), notes, strict=False)
    ]


def cells(table: Sequence[Mapping[str, str]]) -> list[str]:
    return [value for row in table for value in row.values()]


def each(template: str, table: Sequence[Mapping[str, str]]) -> str:
    """The template filled in for every row, with the row's position as ``n``."""
    return "".join(template.format(n=n, **row) for n, row in enumerate(table))


def unpack(package: str) -> str:
    """A build command for a package whose bundle is ready, which spares its dependencies."""
    folder = f"node_modules/{package.rpartition('@')[0]}"
    return f"npm pack {package} && mkdir -p {folder} && tar xf *.tgz -C {folder} --strip=1"


def page(body: str, *assets: str) -> str:
    """A document that loads these styles and scripts from ``node_modules``."""
    head = "".join(
        f'<link rel="stylesheet" href="/node_modules/{asset}">'
        if asset.endswith(".css")
        else f'<script src="/node_modules/{asset}"></script>'
        for asset in assets
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Survey</title>'
        f"{head}</head><body>{body}</body></html>"
    )
