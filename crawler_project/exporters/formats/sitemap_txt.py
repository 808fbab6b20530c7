"""A sitemap of one URL on each line."""

from crawler_project.exporters.sitemap_files import SitemapSyntax, write_parts
from crawler_project.exporters.target import ExportTarget


async def write(target: ExportTarget) -> None:
    await write_parts(target, SitemapSyntax(lambda _: "", lambda entry: f"{entry.url}\n", ""))
