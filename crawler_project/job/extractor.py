"""What a job takes from a page, whether it has just been fetched or was kept."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, NamedTuple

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
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from crawler_project.web.urls import resolve

if TYPE_CHECKING:
    from crawler_project.job.options.model import JobOptions

_RECORDS, _DETAIL_ROW = "records", "detail row"


class ExtractedRecords(NamedTuple):
    """The records of one page, before cleaning."""

    records: list[dict[str, Any]]
    empty: dict[str, int]
    """For each field that some records lack, how many do."""
    why_none: str | None = None
    """Why there are no records, if there are none."""


class _PageContent(NamedTuple):
    """What goes into a page's records from its body."""

    rows: list[ExtractedRow]
    forms: dict[str, Any]
    problems: list[FieldProblem]
    language: str | None
    detail_urls: list[str | None]


class RecordExtractor:
    """Applies a job's ``each``, ``extract`` and ``content`` options to pages."""

    def __init__(self, options: "JobOptions", links: LinkReader) -> None:
        # A reader process loads this module, and starts in half the time without the options.
        from crawler_project.job.options.cleaning import number_fields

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

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"reviews": []}

    def read_ahead(self, page: Page, *, records: bool, detail: bool) -> None:
        """Do the work of the page's next ``extract`` and ``detail_row``, and leave it there."""
        if records and not self._takes_nothing:
            page.readings[_RECORDS] = self._read(page)
        if detail:
            page.readings[_DETAIL_ROW] = self.detail_row(page)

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
        row: ExtractedRow | None = page.readings.pop(_DETAIL_ROW, None)
        return row or extract_rows(ParsedDocument(page), self._detail_rules)[0]

    def detail_fields(self, page: Page) -> dict[str, Any]:
        """Like ``fields``, for what the page gives as a detail page, and the ones that it names."""
        if self._detail_link is None:
            return {}
        document = ParsedDocument(page)
        try:
            urls = self._detail_urls(document)
        except UnreadableError:
            urls = []
        return {"detail.follow": urls, **extract_rows(document, self._detail_rules)[0].fields}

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
        # A reading is used once, since its values become the records', which cleaning changes.
        read = page.readings.pop(_RECORDS, None) or self._read(page)
        if isinstance(read, str):
            return ExtractedRecords([], {}, read)
        rows, content, problems, language, detail_urls = read
        if "screenshot" in content:
            content["screenshot"] = screenshot.get("path")
            if lack := screenshot.get("problem"):
                problems.append(FieldProblem("screenshot", "extract", lack))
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
            for record, url in zip(records, detail_urls, strict=True):
                _name_detail(record["metadata"], url)
        return ExtractedRecords(records, self._empty(rows))

    def _read(self, page: Page) -> _PageContent | str:
        """Or why the page has no records."""
        document = ParsedDocument(page)
        try:
            rows = extract_rows(document, self._rules, self._each)
        except UnreadableError as error:
            return f"each: {error}"
        if not rows:
            return "each: nothing matches"
        problems: list[FieldProblem] = []
        forms = content_of(document, self._content, self._links, self._scope, problems)
        language = document.language if self._needs_language else None
        detail_urls = self._detail_urls(document) if self._detail_link else []
        return _PageContent(rows, forms, problems, language, detail_urls)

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
