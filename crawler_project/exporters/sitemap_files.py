"""A sitemap of any kind, split under an index at the limits of sitemaps.org."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote

from crawler_project.errors import OutputError
from crawler_project.exporters.dataset.sitemap_pages import SitemapPage, SitemapPages
from crawler_project.exporters.sink import ExportTarget
from crawler_project.exporters.xml_text import DECLARATION, escaped
from crawler_project.web.urls import origin_of

logger = logging.getLogger(__name__)

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MAX_URLS = 50_000
MAX_BYTES = 50_000_000


class SitemapSyntax(NamedTuple):
    head: Callable[[str], str]
    """Is given the site's URL."""
    entry: Callable[[SitemapPage], str]
    foot: str
    can_be_index: bool = False
    """Otherwise the named file is the first part, and the index has a name of its own."""


async def write_parts(sink: ExportTarget, layout: SitemapSyntax) -> None:
    with closing(SitemapPages(sink.dataset.store)) as listing:
        await listing.read(sink.items)
        first = next(iter(listing), None)
        if not first and not sink.options.get("may_be_empty"):
            logger.warning("%s is empty: no page in scope is indexable and answered 200", sink.name)
        base = sink.options.get("base_url") or (origin_of(first.url) if first else "")
        base = base.removesuffix("/") + "/"
        head, foot = layout.head(base).encode(), layout.foot.encode()
        counts = _counts((layout.entry(one).encode() for one in listing), len(head + foot))
        entries = iter(listing)

        async def write_part(count: int, part: ExportTarget) -> None:
            part.file.write(head)
            for entry in islice(entries, count):
                part.file.write(layout.entry(entry).encode())
            part.file.write(foot)

        index, names = _names(sink.name, len(counts), layout)
        writers = {name: partial(write_part, n) for name, n in zip(names, counts, strict=True)}
        if len(names) > 1:
            writers[index] = partial(_write_index, [base + quote(name) for name in names])
        for name, write in writers.items():
            if name == sink.name:
                await write(sink)
            elif sink.siblings:
                await sink.siblings.write(name, write)
            else:
                raise OutputError(
                    f"cannot write {sink.name}: the sitemap needs {len(names)} files and an index"
                )
    await _withdraw_others(sink, layout, len(names))


async def _withdraw_others(sink: ExportTarget, layout: SitemapSyntax, count: int) -> None:
    """A site that has shrunk leaves parts behind."""
    if not sink.siblings:
        return
    number = count + 1
    if count == 1:
        index, names = _names(sink.name, 2, layout)
        await sink.siblings.withdraw(names[0] if layout.can_be_index else index)
    while await sink.siblings.withdraw(_names(sink.name, number, layout)[1][-1]):
        number += 1


def _counts(entries: Iterator[bytes], frame: int) -> list[int]:
    counts, size = [0], frame
    for entry in entries:
        if counts[-1] == MAX_URLS or size + len(entry) > MAX_BYTES:
            counts.append(0)
            size = frame
        counts[-1] += 1
        size += len(entry)
    return counts


def _names(name: str, count: int, layout: SitemapSyntax) -> tuple[str, list[str]]:
    """Of the index, and of the parts."""
    plain = name.removesuffix(".gz")
    stem, dot, extension = plain.rpartition(".") if "." in plain else (plain, "", "")
    packed = name[len(plain) :]
    names = [f"{stem}-{number}{dot}{extension}{packed}" for number in range(1, count + 1)]
    if layout.can_be_index and count > 1:
        return name, names
    return f"{plain.replace('.', '-')}-index.xml{packed}", [name, *names[1:]]


async def _write_index(urls: Sequence[str], sink: ExportTarget) -> None:
    lines = "".join(f"<sitemap><loc>{escaped(url)}</loc></sitemap>\n" for url in urls)
    index = f'{DECLARATION}<sitemapindex xmlns="{NAMESPACE}">\n{lines}</sitemapindex>\n'
    sink.file.write(index.encode())
