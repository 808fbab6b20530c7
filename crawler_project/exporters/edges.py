"""CSV with a row for each link, and what became of its target."""

from crawler_project.exporters.csv import Table
from crawler_project.exporters.graph import Edge
from crawler_project.exporters.sink import Sink


async def write(sink: Sink) -> None:
    table = Table(sink)
    if table.has_header:
        table.write(Edge._fields)
    for edge in (await sink.dataset.graph()).edges():
        table.write(edge)
