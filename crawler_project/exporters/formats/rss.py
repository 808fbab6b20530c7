"""A sitemap as an RSS 2.0 feed."""

from datetime import UTC, datetime
from email.utils import format_datetime
from functools import partial

from crawler_project.exporters.dataset.sitemap_pages import SitemapPage
from crawler_project.exporters.sitemap_files import SitemapSyntax, write_parts
from crawler_project.exporters.target import ExportTarget
from crawler_project.exporters.xml_text import DECLARATION, escaped
from crawler_project.web.urls import host_of


async def write(target: ExportTarget) -> None:
    head = partial(_head, target.options.get("title"))
    await write_parts(target, SitemapSyntax(head, _item, "</channel></rss>\n"))


def _head(title: str | None, site: str) -> str:
    return (
        f'{DECLARATION}<rss version="2.0"><channel>\n'
        f"<title>{escaped(title or host_of(site))}</title><link>{escaped(site)}</link>"
        f"<description>The pages of {escaped(site)}</description>\n"
    )


def _item(entry: SitemapPage) -> str:
    url, date = escaped(entry.url), ""
    if entry.lastmod:
        time = datetime.fromisoformat(entry.lastmod).replace(tzinfo=UTC)
        date = f"<pubDate>{format_datetime(time, usegmt=True)}</pubDate>"
    title = escaped(entry.title or entry.url)
    return f"<item><title>{title}</title><link>{url}</link><guid>{url}</guid>{date}</item>\n"
