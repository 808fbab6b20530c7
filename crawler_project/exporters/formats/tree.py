"""One URL on each line, indented under the page that links to it."""

from crawler_project.exporters.target import ExportTarget, TextWriter


async def write(target: ExportTarget) -> None:
    text = TextWriter(target.file, target.encoding)
    for level, url in (await target.dataset.graph()).tree():
        text.write(f"{'  ' * level}{url}\n")
