"""Shows what an inferred job extracts from each sample, as a table in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from crawler_project.errors import printable
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import extract_rows
from crawler_project.infer.induction import comparable
from crawler_project.infer.job import InferredJob
from crawler_project.web.page import Page

_MAX_LENGTH = 100


def print_preview(job: InferredJob, pages: Sequence[Page]) -> None:
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = (_MAX_LENGTH + 20) * (len(pages) + 1)
    results = [extract_rows(ParsedDocument(page), job.rules, job.each) for page in pages]
    table = Table("field", box=None, pad_edge=False)
    for number, (page, rows) in enumerate(zip(pages, results, strict=True), 1):
        count = f" ({len(rows)} rows; the first is shown)" if job.each else ""
        console.print(printable(f"{number}: {page.url}{count}"))
        table.add_column(str(number), overflow="fold")
    warnings = []
    for name in job.rules:
        columns = [[comparable(row.fields[name]) for row in rows] for rows in results]
        table.add_row(Text(printable(name)), *map(_cell, columns))
        if empty := [str(n) for n, values in enumerate(columns, 1) if not any(values)]:
            warnings.append(f"warning: {name} gives nothing on sample {', '.join(empty)}")
    if len(pages) == 1 and not job.each:
        warnings.append("warning: each rule rests on one page; three samples show what varies")
    else:
        warnings += (f"warning: the rule for {name} rests on one page" for name in job.unconfirmed)
    console.print(table, soft_wrap=False)
    for warning in warnings:
        console.print(printable(warning))


def _cell(values: Sequence[object]) -> Text:
    first = values[0] if values else None
    text = "; ".join(map(str, first)) if isinstance(first, tuple) else str(first or "")
    text = text[: _MAX_LENGTH - 1] + "…" if len(text) > _MAX_LENGTH else text or "-"
    filled = sum(map(bool, values))
    return Text(printable(text + f" ({filled} of {len(values)})" * (0 < filled < len(values))))
