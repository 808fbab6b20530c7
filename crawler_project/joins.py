"""Join a page's records with their parts: the detail pages and the files that they name."""

import json
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from crawler_project.extract.fields import is_blank
from crawler_project.extract.problems import DETAIL, DOWNLOAD, FieldProblem
from crawler_project.job.options.extraction import FieldOptions
from crawler_project.job.options.model import JobOptions
from crawler_project.reasons import Reason
from crawler_project.store.values import FillCounts, PartOutcome
from crawler_project.web.links import Link, LinkReader
from crawler_project.web.urls import page_id, resolve

PartReader = Callable[[Collection[int]], Awaitable[Mapping[int, PartOutcome]]]
"""Gives by key what became of those of the parts that have ended."""


class NeededPart(NamedTuple):
    """A URL that a record needs, as its ``DETAIL`` page or as a ``DOWNLOAD``."""

    kind: str
    link: Link

    @property
    def key(self) -> int:
        return page_id(f"{self.kind} {self.link.id}")


class JoinOutcome(NamedTuple):
    """The parts that a page's records need, as far as is known, and whether all were there."""

    needs: dict[int, NeededPart]
    is_whole: bool


class RecordJoiner:
    """Applies a job's ``detail`` and ``download`` options to records that are not yet cleaned."""

    def __init__(self, options: JobOptions, links: LinkReader) -> None:
        self._fields = options.fields
        self._detail = options.detail
        self._downloads = options.downloads
        self._links = links

    async def join(self, records: Sequence[dict[str, Any]], read: PartReader) -> JoinOutcome:
        """Change the records in place. They are of no use unless the outcome ``is_whole``.

        A detail page may name files, so those are known only once it has been fetched.
        """
        details = [self._detail_of(record) for record in records]
        needs = {part.key: part for part in details if part}
        ended = dict(await read(needs))
        for record, part in zip(records, details, strict=True):
            if self._detail:
                self._add_detail(record, part and ended.get(part.key))
        files = [list(self._files_of(record)) for record in records]
        downloads = {part.key: part for its in files for _, part in its}
        ended |= await read(downloads)
        needs |= downloads
        if needs.keys() - ended.keys():
            return JoinOutcome(needs, is_whole=False)
        for record, its in zip(records, files, strict=True):
            if self._downloads:
                _add_files(record, its, ended)
        return JoinOutcome(needs, is_whole=True)

    def fills(self, records: Sequence[dict[str, Any]]) -> FillCounts:
        """How the fields of joined records have filled."""
        rows = [record["extracted"] for record in records]
        counts = {name: sum(is_blank(row.get(name)) for row in rows) for name in self._fields}
        return FillCounts(len(rows), {name: count for name, count in counts.items() if count})

    def _detail_of(self, record: dict[str, Any]) -> NeededPart | None:
        detail = record["metadata"].get("detail")
        return NeededPart(DETAIL, self._links.link(detail["url"])) if detail else None

    def _add_detail(self, record: dict[str, Any], outcome: PartOutcome | None) -> None:
        assert self._detail
        fields, metadata = record["extracted"], record["metadata"]
        for name, field in self._detail.extract.items():
            fields.setdefault(name, [] if field.multiple else None)
        if outcome is None:
            return
        if outcome.data is None:
            _report(record, FieldProblem(DETAIL, DETAIL, outcome.why, metadata["detail"]["url"]))
            return
        detail = json.loads(outcome.data)
        fields |= detail["extracted"]
        metadata["detail"] |= detail["fetch"]
        for name, flag in detail["flags"].items():
            if flag:
                metadata.setdefault(name, flag)
        for problem in detail["problems"]:
            _report(record, FieldProblem(*problem))

    def _files_of(self, record: dict[str, Any]) -> Iterator[tuple[str, NeededPart]]:
        """Each field's files once. A value that is no URL of the web becomes a problem."""
        seen: set[tuple[str, int]] = set()
        for name, value in _downloaded(self._fields, record["extracted"]):
            url = resolve(record["final_url"], value) if isinstance(value, str) else None
            if url is None:
                why = f"{Reason.INVALID_URL}: not an http or https URL"
                _report(record, FieldProblem(name, DOWNLOAD, why, str(value)[:200]))
            elif (name, (link := self._links.link(url)).id) not in seen:
                seen.add((name, link.id))
                yield name, NeededPart(DOWNLOAD, link)


def _downloaded(
    fields: Mapping[str, FieldOptions], values: Mapping[str, Any], prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    """The dotted name and each value of the fields that have ``download``."""
    for name, field in fields.items():
        for value in _flattened(values.get(name)):
            if field.download and not is_blank(value):
                yield prefix + name, value
            elif field.fields and isinstance(value, dict):
                yield from _downloaded(field.fields, value, f"{prefix}{name}.")


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flattened(item)
    else:
        yield value


def _add_files(
    record: dict[str, Any],
    files: Sequence[tuple[str, NeededPart]],
    ended: Mapping[int, PartOutcome],
) -> None:
    record["files"] = []
    for name, part in files:
        outcome, url = ended[part.key], part.link.url
        if outcome.data is None:
            _report(record, FieldProblem(name, DOWNLOAD, outcome.why, url))
        else:
            record["files"].append({"field": name, "url": url, **json.loads(outcome.data)})
    record["metadata"] = record.pop("metadata")


def _report(record: dict[str, Any], problem: FieldProblem) -> None:
    record["metadata"].setdefault("problems", []).append(problem._asdict())
