"""The formats by name, and how an output becomes an entry of ``FEEDS``.

A format is a module in ``formats`` with ``async def write(target: ExportTarget)``, or one of
Scrapy's item exporters.
"""

import difflib
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any

from crawler_project.errors import UsageError
from crawler_project.job.options.model import OutputOptions

WRITERS = {
    name: f"{__package__}.formats.{name.replace('-', '_')}.write"
    for name in (
        *("csv", "parquet", "sqlite", "template", "markdown"),
        *("sitemap", "sitemap-txt", "rss", "tree", "edges", "dot"),
    )
} | {"xml": f"{__package__}.formats.xml.XmlExporter"}

LINES = frozenset({"jsonl", "jsonlines", "jl"})
NAMES = frozenset({*WRITERS, *LINES, "json", "marshal", "pickle"})
APPENDABLE = frozenset({*LINES, "csv", "marshal", "pickle"})
OF_PAGES = frozenset({"markdown", "sitemap", "sitemap-txt", "rss", "tree", "edges", "dot"})
"""These describe the site as a whole, so ``rows``, ``fields`` and batches do not apply."""

STDOUT = "stdout:"

_EXTENSIONS = {"ndjson": "jsonl", "db": "sqlite", "sqlite3": "sqlite", "gv": "dot"}


def split_format(text: str, known: Collection[str] = NAMES) -> tuple[str, str | None]:
    """``FILE:format`` as its halves. Any other colon is a part of the name."""
    path, colon, name = text.rpartition(":")
    return (path, name) if colon and name in known else (text, None)


def format_of(path: str) -> str:
    """What the extension stands for, which may be no format at all."""
    if path in ("-", STDOUT):
        return "jsonl"
    extension = PurePosixPath(path.lower().removesuffix(".gz")).suffix[1:]
    return _EXTENSIONS.get(extension, extension)


def check_format(path: str, name: str, known: Collection[str] = NAMES) -> None:
    if name in known:
        return
    problem = f'unknown format "{name}"' if name else "the name does not say which format to write"
    if close := difflib.get_close_matches(name, known, n=1, cutoff=0.7):
        problem += f'; did you mean "{close[0]}"?'
    else:
        problem += f"; write FILE:FORMAT with one of {', '.join(sorted(known))}"
    raise UsageError(f"{path}: {problem}")


def feed_of(output: OutputOptions) -> tuple[str, dict[str, Any]]:
    """The URI and the options of a feed that replaces ``output`` with the whole job."""
    path, name = (output.path, output.format) if output.format else split_format(output.path)
    options = output.model_dump(mode="json", exclude={"path"}, exclude_none=True)
    options["format"] = name or format_of(path)
    if path == "-":
        return STDOUT, options
    # Scrapy would take what comes before a colon in a relative path for a scheme.
    return path if "://" in path else str(Path(path).absolute()), options | {"overwrite": True}
