"""A sitemap of one URL on each line."""

from crawler_project.exporters.sink import ExportTarget
from crawler_project.exporters.sitemap_files import SitemapSyntax, write_parts


async def write(sink: ExportTarget) -> None:
    await write_parts(sink, SitemapSyntax(lambda _: "", lambda entry: f"{entry.url}\n", ""))
