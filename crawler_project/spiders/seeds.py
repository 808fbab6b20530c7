"""Put a job's seeds into its frontier, once."""

import hashlib
import json
import logging
import shutil
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header

from crawler_project.errors import StoreError, UsageError
from crawler_project.frontier import Frontier
from crawler_project.job.folders import STDIN_COPY
from crawler_project.job.run import JobRun
from crawler_project.job.seed_bodies import body_id
from crawler_project.meta import ADDED, ALTERNATIVES, COLUMNS, SEED_BODY, SeedBody
from crawler_project.reasons import Reason
from crawler_project.store.notes import LIST_PROGRESS, ListProgress
from crawler_project.store.values import SEED_PRIORITY, InputRow, PageState, QueueEntry
from crawler_project.web.lists import UrlListRow, alternatives, read_list
from crawler_project.web.urls import has_scheme, host_of, page_id, parse_seed, without_credentials

logger = logging.getLogger(__name__)

_CHUNK = 5000
_WARNINGS = 20


def given_seeds(job: JobRun) -> Iterator[tuple[str, bool]]:
    """The URLs in the options, and whether each one's scheme is a guess."""
    for text in job.options.seed_urls:
        yield without_credentials(parse_seed(text)), not has_scheme(text)


def given_entries(job: JobRun) -> Iterator[QueueEntry]:
    """The queue entries for the seeds in the options."""
    for seed, (url, guessed) in zip(job.options.seeds, given_seeds(job), strict=True):
        if isinstance(seed, str):
            yield seed_entry(job, url, guessed)
        else:  # A body is not tried on other hosts, nor without TLS.
            body = SeedBody(seed=seed.key, cursor={})
            entry = seed_entry(job, url, False, meta={SEED_BODY: body})
            yield entry._replace(id=body_id(entry.id, body))


def seed_entry(job: JobRun, url: str, guessed: bool, **fields: Any) -> QueueEntry:
    """``guessed`` says that the user gave no scheme. ``fields`` are stored for the request."""
    if guessed:
        fields["meta"] = fields.get("meta", {}) | {ALTERNATIVES: alternatives(url)}
    request = json.dumps(fields) if fields else None
    return QueueEntry(job.links.link(url).id, url, host_of(url), 0, SEED_PRIORITY, None, request)


async def queue_list(job: JobRun, frontier: Frontier) -> None:
    """Queue the URL list from where an earlier run got to, or all of it if it has changed."""
    progress = await frontier.store.note(LIST_PROGRESS) or {}
    path = _list_path(job)
    if path is None or (progress.get("whole") and not (path.exists() and path.stat().st_size)):
        return
    digest = _digest(path)
    progress = progress if progress.get("digest") == digest else {"line": 0}
    if progress.get("whole"):
        return
    rows = (row for row in read_list(path, job.options.url_column) if row.line >= progress["line"])
    unusable = usable = 0
    while not job.stop_reason and (chunk := list(islice(rows, _CHUNK))):
        entries = [_entry(job, row) for row in chunk]
        for row in chunk:
            usable += row.url is not None
            if row.url is None and (unusable := unusable + 1) <= _WARNINGS:
                logger.warning("%s:%d: %s", job.options.urls, row.line, row.problem)
        frontier.set_note(LIST_PROGRESS, ListProgress(digest=digest, line=chunk[-1].line))
        await frontier.add_seeds(entries, list(map(_input, chunk, entries)))
    if unusable > _WARNINGS:
        logger.warning("%d more lines have no usable URL", unusable - _WARNINGS)
    if not job.stop_reason:
        if not usable and not progress["line"]:
            raise UsageError(f"{job.options.urls}: there are no URLs in this list")
        frontier.set_note(LIST_PROGRESS, ListProgress(digest=digest, whole=True))


def _list_path(job: JobRun) -> Path | None:
    """A pipe can be read only once, so it is copied into the job's folder for a resume."""
    path = job.options.urls
    is_stdin = str(path) == "-"
    if path is None or (not is_stdin and (path.is_file() or path.is_dir() or not path.exists())):
        return path
    copy = job.folder / STDIN_COPY
    if copy.exists() and is_stdin and sys.stdin.isatty():
        return copy
    partial = copy.with_suffix(".part")
    try:
        job.folder.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file, sys.stdin.buffer if is_stdin else path.open("rb") as pipe:
            shutil.copyfileobj(pipe, file)
        if partial.stat().st_size or not copy.exists():
            partial.replace(copy)
        partial.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"cannot copy the list to {copy}: {error.strerror}") from None
    return copy


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UsageError(f"{path}: cannot read the list of URLs: {error.strerror}") from None


def added_entry(job: JobRun, text: str) -> QueueEntry:
    """The entry for a seed that is added to a running job, and is treated like a listed URL."""
    row = UrlListRow(0, text, parse_seed(text), not has_scheme(text), {}, None)
    return _entry(job, row, meta={ADDED: True})


def _entry(job: JobRun, row: UrlListRow, **fields: Any) -> QueueEntry:
    if row.url is None:
        text = without_credentials(row.text)
        entry = QueueEntry(page_id(f"{row.line} {text}"), text, host="", state=PageState.FAILED)
        return entry._replace(reason=Reason.INVALID_URL, detail=f"line {row.line}: {row.problem}")
    if row.columns:
        fields["meta"] = {COLUMNS: row.columns}
    url = without_credentials(row.url)
    if url != row.url:
        parts = urlsplit(row.url)
        user, password = (unquote(part or "") for part in (parts.username, parts.password))
        fields["headers"] = {"Authorization": [basic_auth_header(user, password, "utf-8").decode()]}
    entry = seed_entry(job, url, row.guessed_scheme, **fields)
    if len(url) > job.options.limits.url_length:
        return entry._replace(state=PageState.SKIPPED, reason=Reason.URL_TOO_LONG)
    return entry


def _input(row: UrlListRow, entry: QueueEntry) -> InputRow:
    columns = json.dumps(row.columns) if row.columns else None
    return InputRow(row.line, entry.id, without_credentials(row.text), columns)
