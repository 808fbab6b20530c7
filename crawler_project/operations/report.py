"""Write a job's report, or its findings, without running it."""

import os
import sys
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TextIO

from crawler_project.errors import UsageError
from crawler_project.exporters.files.drafts import DraftFile, remove_abandoned_drafts
from crawler_project.exporters.files.file import output_errors
from crawler_project.report.contents import site_report
from crawler_project.report.findings.table import SiteFindings
from crawler_project.report.html import write_html
from crawler_project.report.kinds import KINDS
from crawler_project.report.model import Severity, Unknown
from crawler_project.report.rows import write_csv, write_jsonl
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import OUTPUTS

_ROW_WRITERS = {"csv": write_csv, "jsonl": write_jsonl}
_FORMATS = ("html", *_ROW_WRITERS)


async def write_report(
    store: StoreReader, job: str, outputs: Sequence[str]
) -> tuple[Counter[Severity], list[Unknown]]:
    """Replace each ``FILE`` or ``FILE:format``, where ``-`` is standard output.

    Returns how many findings there are, and what could not be known. Raises ``UsageError`` before
    anything is written, or ``OutputError``.
    """
    taken = await store.notes(OUTPUTS)
    formats = dict(_parse(output, taken) for output in outputs)
    with closing(await SiteFindings.read(store)) as findings:
        report = None
        for path, name in formats.items():
            with _replacing(path) as file:
                if name in _ROW_WRITERS:
                    _ROW_WRITERS[name](findings.rows(), file)
                else:
                    report = report or await site_report(store, findings, job)
                    write_html(report, file)
        counts = Counter[Severity]()
        for kind, count in findings.counts().items():
            counts[KINDS[kind].severity] += count
        return counts, findings.coverage.unknowns


def _parse(output: str, taken: Container[str]) -> tuple[str, str]:
    """The path and the format. ``taken`` has the paths of the job's own outputs."""
    path, _, name = output.rpartition(":")
    if not path or name not in _FORMATS:
        path, name = output, "jsonl" if output == "-" else Path(output).suffix[1:].lower()
    if name not in _FORMATS:
        raise UsageError(f"{output}: a report's name ends in .html, .csv or .jsonl")
    if str(Path(path).resolve()) in taken:
        raise UsageError(f"{path} holds the job's records; choose another name")
    return path, name


@contextmanager
def _replacing(name: str) -> Iterator[TextIO]:
    """The file changes only if the block ends well. A device or a pipe is written as it goes."""
    if name == "-":
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as file:
            yield file
        return
    with output_errors(name):
        if (path := Path(name)).exists() and not path.is_file():
            with path.open("w", encoding="utf-8", newline="") as file:
                yield file
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(path)
        with DraftFile(path) as draft:
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
