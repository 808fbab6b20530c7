"""One URL on each line, indented under the page that links to it."""

from crawler_project.exporters.sink import ExportTarget, TextWriter


async def write(sink: ExportTarget) -> None:
    text = TextWriter(sink.file, sink.encoding)
    for level, url in (await sink.dataset.graph()).tree():
        text.write(f"{'  ' * level}{url}\n")
