"""What a job takes from a page, whether it has just been fetched or was kept."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from crawler_project.errors import UnreadableError
from crawler_project.extract.content import content_of
from crawler_project.extract.document import ParsedDocument
from crawler_project.extract.fields import (
    ExtractedRow,
    extract_rows,
    is_blank,
    record_scopes,
    value_at,
    with_numbers,
)
from crawler_project.extract.main_content.markdown_scope import MarkdownScope
from crawler_project.extract.problems import DETAIL, FieldProblem
from crawler_project.job.options.cleaning import number_fields
from crawler_project.job.options.model import JobOptions
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from crawler_project.web.urls import resolve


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
        detail = options.detail
        self._detail_link = detail and detail.link_rule()
        rules = {name: field.rule() for name, field in detail.extract.items()} if detail else {}
        self._detail_rules = with_numbers(rules, number_fields(options.clean))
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

    def detail_row(self, page: Page) -> ExtractedRow:
        """The fields under ``detail.extract``, which a detail page gives to its rows."""
        return extract_rows(ParsedDocument(page), self._detail_rules)[0]

    def detail_fields(self, page: Page) -> dict[str, Any]:
        """Like ``fields``, for what the page gives as a detail page, and the ones that it names."""
        if self._detail_link is None:
            return {}
        try:
            urls = self._detail_urls(ParsedDocument(page))
        except UnreadableError:
            urls = []
        return {"detail.follow": urls, **self.detail_row(page).fields}

    def _detail_urls(self, document: ParsedDocument) -> list[str | None]:
        assert self._detail_link
        page, scopes = document.page, record_scopes(document, self._each)
        links = (value_at(scope, self._detail_link) for scope in scopes)
        texts = (str(link).strip() if isinstance(link, str | int) else "" for link in links)
        return [resolve(page.base_url, text, page.encoding) if text else None for text in texts]

    def extract(self, page: Page, envelope: dict[str, Any]) -> ExtractedRecords:
        """The page's records, not yet cleaned. ``envelope`` is what they say of the fetch."""
        envelope = dict(envelope)
        screenshot = envelope.pop("screenshot", {})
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
        if "screenshot" in content:
            content["screenshot"] = screenshot.get("path")
            if lack := screenshot.get("problem"):
                problems.append(FieldProblem("screenshot", "extract", lack))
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
        if self._detail_link:
            for record, url in zip(records, self._detail_urls(document), strict=True):
                _name_detail(record["metadata"], url)
        return ExtractedRecords(records, self._empty(rows))

    def _empty(self, rows: list[ExtractedRow]) -> dict[str, int]:
        counts = {name: sum(is_blank(row.fields[name]) for row in rows) for name in self._rules}
        return {name: count for name, count in counts.items() if count}


def _name_detail(metadata: dict[str, Any], url: str | None) -> None:
    if url:
        metadata["detail"] = {"url": url}
    else:
        problem = FieldProblem(DETAIL, DETAIL, "detail.follow gives no http or https URL")
        metadata.setdefault("problems", []).append(problem._asdict())


def _record(
    envelope: dict[str, Any], fields: dict[str, Any], content: dict[str, Any], notes: dict[str, Any]
) -> dict[str, Any]:
    record = envelope | {"extracted": fields} | content
    record["metadata"] = record.pop("metadata") | notes
    return record
