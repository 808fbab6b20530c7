"""Findings as CSV and as JSON lines."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from crawler_project.exporters.formats.csv import as_text_cell
from crawler_project.report.findings.table import FindingRow


def write_csv(rows: Iterable[FindingRow], file: TextIO) -> None:
    """``referrers`` is a JSON array, as lists are in a job's other tables."""
    writer = csv.DictWriter(file, list(FindingRow.__annotations__))
    writer.writeheader()
    for row in rows:
        cells = {name: as_text_cell(value) for name, value in row.items() if isinstance(value, str)}
        writer.writerow(cells | {"referrers": json.dumps(row["referrers"], ensure_ascii=False)})


def write_jsonl(rows: Iterable[FindingRow], file: TextIO) -> None:
    file.writelines(f"{json.dumps(row)}\n" for row in rows)
