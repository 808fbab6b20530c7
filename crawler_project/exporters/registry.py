"""The output formats by name, and how an output becomes an entry of ``FEEDS``.

To add a format, write a module in ``formats/`` with ``async def write(target: ExportTarget)``, or
with a subclass of one of Scrapy's item exporters, and give it a line in ``FORMATS`` below.
"""

import difflib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from crawler_project.errors import UsageError
from crawler_project.job.options.model import JobOptions, OutputOptions

STDOUT = "stdout:"


class OutputFormat(NamedTuple):
    """How a format is written, and which feed options apply to it."""

    writer: str | None
    """Its function or class, as a path inside ``formats``. ``None`` leaves it to Scrapy."""
    extensions: Collection[str] = ()
    """File extensions that stand for it, besides its name."""
    can_append: bool = False
    is_of_site: bool = False
    """It describes the whole site, so ``rows``, ``fields`` and batches do not apply."""


FORMATS = {
    **dict.fromkeys(("jsonlines", "jl", "marshal", "pickle"), OutputFormat(None, can_append=True)),
    "jsonl": OutputFormat(None, ["ndjson"], can_append=True),
    "json": OutputFormat(None),
    "csv": OutputFormat("csv.write", can_append=True),
    "xml": OutputFormat("xml.XmlExporter"),
    "parquet": OutputFormat("parquet.write"),
    "sqlite": OutputFormat("sqlite.write", ["db", "sqlite3"]),
    "template": OutputFormat("template.write"),
    "markdown": OutputFormat("markdown.write", is_of_site=True),
    "chunks": OutputFormat("chunks.write", can_append=True, is_of_site=True),
    "warc": OutputFormat("warc.write", can_append=True, is_of_site=True),
    "sitemap": OutputFormat("sitemap.write", is_of_site=True),
    "sitemap-txt": OutputFormat("sitemap_txt.write", is_of_site=True),
    "rss": OutputFormat("rss.write", is_of_site=True),
    "tree": OutputFormat("tree.write", is_of_site=True),
    "edges": OutputFormat("edges.write", is_of_site=True),
    "dot": OutputFormat("dot.write", ["gv"], is_of_site=True),
}

WRITERS = {name: f"{__package__}.formats.{f.writer}" for name, f in FORMATS.items() if f.writer}
APPENDABLE = {name for name, one in FORMATS.items() if one.can_append}
OF_SITE = {name for name, one in FORMATS.items() if one.is_of_site}
_EXTENSIONS = {extension: name for name, one in FORMATS.items() for extension in one.extensions}


def split_format(text: str, known: Collection[str] = FORMATS) -> tuple[str, str | None]:
    """``FILE:format`` as its halves. Any other colon is a part of the name."""
    path, colon, name = text.rpartition(":")
    return (path, name) if colon and name in known else (text, None)


def format_of(path: str) -> str:
    """What the extension stands for, which may be no format at all."""
    if path in ("-", STDOUT):
        return "jsonl"
    extension = PurePosixPath(path.lower().removesuffix(".gz")).suffix[1:]
    return _EXTENSIONS.get(extension, extension)


def check_format(path: str, name: str, known: Collection[str] = FORMATS) -> None:
    """Raise ``UsageError`` for an unknown format, with the nearest known one."""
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


def formats_of(outputs: Iterable[OutputOptions], feeds: Mapping[Any, Any]) -> set[str]:
    """The formats of these outputs, and of these entries of ``FEEDS``."""
    chosen = [*map(feed_of, outputs), *feeds.items()]
    return {options.get("format") or format_of(str(uri)) for uri, options in chosen}


def with_content_for(formats: Collection[str], options: JobOptions) -> JobOptions:
    """The same options, unless ``content`` must gain something that a format is made from."""
    if "chunks" in formats and "markdown" not in options.content:
        return options.model_copy(update={"content": (*options.content, "markdown")})
    return options
