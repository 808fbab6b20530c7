"""A sitemap of one URL on each line."""

from crawler_project.exporters.parts import Layout, write_parts
from crawler_project.exporters.sink import Sink


async def write(sink: Sink) -> None:
    await write_parts(sink, Layout(lambda _: "", lambda entry: f"{entry.url}\n", ""))
