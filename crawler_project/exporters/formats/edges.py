"""CSV with a row for each link, and what became of its target."""

from crawler_project.exporters.dataset.graph import GraphEdge
from crawler_project.exporters.formats.csv import CsvWriter
from crawler_project.exporters.target import ExportTarget


async def write(target: ExportTarget) -> None:
    table = CsvWriter(target)
    if table.has_header:
        table.write(GraphEdge._fields)
    for edge in (await target.dataset.graph()).edges():
        table.write(edge)
