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
from crawler_project.exporters.target import ExportTarget
from crawler_project.exporters.xml_text import DECLARATION, escaped
from crawler_project.web.urls import origin_of

logger = logging.getLogger(__name__)

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MAX_URLS = 50_000
MAX_BYTES = 50_000_000


class SitemapSyntax(NamedTuple):
    """The text before, for and after the pages in one kind of sitemap."""

    head: Callable[[str], str]
    """Is given the site's URL."""
    entry: Callable[[SitemapPage], str]
    foot: str
    can_be_index: bool = False
    """Otherwise the named file is the first part, and the index has a name of its own."""


async def write_parts(target: ExportTarget, syntax: SitemapSyntax) -> None:
    """Write a sitemap, in several files and an index if it is too large for one."""
    with closing(SitemapPages(target.dataset.store)) as pages:
        await pages.read(target.items)
        first = next(iter(pages), None)
        if not first and not target.options.get("may_be_empty"):
            logger.warning(
                "%s is empty: no page in scope is indexable and answered 200", target.name
            )
        base = target.options.get("base_url") or (origin_of(first.url) if first else "")
        base = base.removesuffix("/") + "/"
        head, foot = syntax.head(base).encode(), syntax.foot.encode()
        counts = _counts((syntax.entry(one).encode() for one in pages), len(head + foot))
        entries = iter(pages)

        async def write_part(count: int, part: ExportTarget) -> None:
            part.file.write(head)
            for entry in islice(entries, count):
                part.file.write(syntax.entry(entry).encode())
            part.file.write(foot)

        index, names = _names(target.name, len(counts), syntax)
        writers = {name: partial(write_part, n) for name, n in zip(names, counts, strict=True)}
        if len(names) > 1:
            writers[index] = partial(_write_index, [base + quote(name) for name in names])
        for name, write in writers.items():
            if name == target.name:
                await write(target)
            elif target.siblings:
                await target.siblings.write(name, write)
            else:
                raise OutputError(
                    f"cannot write {target.name}: the sitemap needs {len(names)} files and an index"
                )
    await _remove_stale_parts(target, syntax, len(names))


async def _remove_stale_parts(target: ExportTarget, syntax: SitemapSyntax, count: int) -> None:
    """Remove the parts of an earlier, larger sitemap."""
    if not target.siblings:
        return
    number = count + 1
    if count == 1:
        index, names = _names(target.name, 2, syntax)
        await target.siblings.remove(names[0] if syntax.can_be_index else index)
    while await target.siblings.remove(_names(target.name, number, syntax)[1][-1]):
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


def _names(name: str, count: int, syntax: SitemapSyntax) -> tuple[str, list[str]]:
    """The name of the index, and the names of the parts."""
    plain = name.removesuffix(".gz")
    stem, dot, extension = plain.rpartition(".") if "." in plain else (plain, "", "")
    packed = name[len(plain) :]
    names = [f"{stem}-{number}{dot}{extension}{packed}" for number in range(1, count + 1)]
    if syntax.can_be_index and count > 1:
        return name, names
    return f"{plain.replace('.', '-')}-index.xml{packed}", [name, *names[1:]]


async def _write_index(urls: Sequence[str], target: ExportTarget) -> None:
    lines = "".join(f"<sitemap><loc>{escaped(url)}</loc></sitemap>\n" for url in urls)
    index = f'{DECLARATION}<sitemapindex xmlns="{NAMESPACE}">\n{lines}</sitemapindex>\n'
    target.file.write(index.encode())
