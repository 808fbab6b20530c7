"""What a job takes from a page, whether it has just been fetched or was kept."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from crawler_project.extract.content import content_of
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import ExtractedRow, extract_rows, is_blank, with_numbers
from crawler_project.extract.main_content.markdown_scope import MarkdownScope
from crawler_project.extract.problems import FieldProblem, UnreadableError
from crawler_project.job.options.cleaning import number_fields
from crawler_project.job.options.model import JobOptions
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page


class ExtractedRecords(NamedTuple):
    """The records of one page, before cleaning."""

    records: list[dict[str, Any]]
    empty: dict[str, int]
    """For each field that some records lack, how many do."""
    why_none: str | None = None
    """Why there are no records, if there are none."""


class RecordExtractor:
    """Applies a job's ``each``, ``extract`` and ``content`` options to pages."""

    def __init__(self, options: JobOptions, links: LinkReader) -> None:
        rules = {name: field.rule() for name, field in options.extract.items()}
        self._rules = with_numbers(rules, number_fields(options.clean))
        self._each = options.each
        self._content = options.content
        self._links = links
        markdown = options.markdown
        self._scope = MarkdownScope(markdown.scope == "page", markdown.only, markdown.drop)
        self._needs_language = any(step.date or step.price or step.types for step in options.clean)
        self._takes_nothing = not (options.extracts or options.content)
        self.reviews: list[Callable[[Page, ExtractedRecords], Awaitable[ExtractedRecords]]] = []
        """What extensions do, in turn, with the records of each page of a running job."""

    def fields(self, page: Page) -> dict[str, Any]:
        """For comparing two copies of a page. With ``each``, a field lists every row's value."""
        try:
            rows = extract_rows(ParsedDocument(page), self._rules, self._each)
        except UnreadableError:
            return {}
        if self._each is None:
            return rows[0].fields
        names = dict.fromkeys(name for row in rows for name in row.fields)
        return {name: [row.fields.get(name) for row in rows] for name in names}

    def extract(self, page: Page, envelope: dict[str, Any]) -> ExtractedRecords:
        """The page's records, not yet cleaned. ``envelope`` is what they say of the fetch."""
        if self._takes_nothing:
            return ExtractedRecords([_record(envelope, {}, {}, {})], {})
        document = ParsedDocument(page)
        try:
            rows = extract_rows(document, self._rules, self._each)
        except UnreadableError as error:
            return ExtractedRecords([], {}, f"each: {error}")
        if not rows:
            return ExtractedRecords([], {}, "each: nothing matches")
        problems: list[FieldProblem] = []
        content = content_of(document, self._content, self._links, self._scope, problems)
        language = document.language if self._needs_language else None
        records = []
        for position, row in enumerate(rows, 1):
            notes = {
                "position": position if self._each else None,
                "language": language,
                "problems": [problem._asdict() for problem in row.problems + problems],
            }
            given = {name: note for name, note in notes.items() if note}
            records.append(_record(envelope, row.fields, content, given))
        return ExtractedRecords(records, self._empty(rows))

    def _empty(self, rows: list[ExtractedRow]) -> dict[str, int]:
        counts = {name: sum(is_blank(row.fields[name]) for row in rows) for name in self._rules}
        return {name: count for name, count in counts.items() if count}


def _record(
    envelope: dict[str, Any], fields: dict[str, Any], content: dict[str, Any], notes: dict[str, Any]
) -> dict[str, Any]:
    record = envelope | {"extracted": fields} | content
    record["metadata"] = record.pop("metadata") | notes
    return record
