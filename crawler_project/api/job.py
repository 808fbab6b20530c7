"""A job, running or not."""

import asyncio
import json
import os
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self, cast

from crawler_project.api.keywords import plain
from crawler_project.api.messages import RunCommand, RunCommandKind, RunParameters
from crawler_project.api.process import CrawlSubprocess
from crawler_project.api.results import Failure, Status
from crawler_project.errors import UsageError
from crawler_project.exporters.dataset.records import load_item, record_batches
from crawler_project.items import Record
from crawler_project.job.location import JobLocation
from crawler_project.job.options.keys import anchored, long_key
from crawler_project.job.readers.merge import read_options
from crawler_project.network.proxies import parse_proxy
from crawler_project.operations.changes import Since, changes_of, parse_since
from crawler_project.operations.export import export, parse_output
from crawler_project.operations.snapshots import read, stream
from crawler_project.operations.status import failures_of, stats_of, status_of
from crawler_project.refresh.history import Change
from crawler_project.search import Hit, Suggestion, related, search
from crawler_project.store.interface import StoreReader

_POLL_SECONDS = 0.1
_CHARACTERS_AT_ONCE = 2_000_000


class Job:
    """A job to read or control, from ``crawl`` or ``open_job``. Leaving ``with`` stops its run."""

    def __init__(self, location: JobLocation, request: RunParameters | None = None) -> None:
        self._location = location
        self.folder = location.folder
        self.id = location.id
        self._proxies = list(request.proxies) if request else []
        self._given = _given_by(request) if request else {}
        self._control_lock = threading.RLock()
        self._child = CrawlSubprocess(request) if request else None

    def __repr__(self) -> str:
        return f"<Job {self.id}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self._child:
            self._child.stop()

    def __iter__(self) -> Iterator[Record]:
        """The job's records from the first, waiting for more for as long as it runs."""
        reader = _RecordStream(self._location, self._is_running)
        while (records := reader.read_new()) is not None:
            yield from records
            time.sleep(0 if records else _POLL_SECONDS)
        self._check()

    async def __aiter__(self) -> AsyncIterator[Record]:
        reader = _RecordStream(self._location, self._is_running)
        while (records := await asyncio.to_thread(reader.read_new)) is not None:
            for record in records:
                yield record
            await asyncio.sleep(0 if records else _POLL_SECONDS)
        self._check()

    def wait(self, timeout: float | None = None) -> Status:
        """Until the run ends. Raises its error, or ``TimeoutError`` and leaves it running."""
        started = time.monotonic()
        while self._is_running():
            if timeout is not None and time.monotonic() - started >= timeout:
                raise TimeoutError(f"{self.id} is still running")
            time.sleep(_POLL_SECONDS)
        self._check()
        return self.status()

    def pause(self) -> None:
        """Start no more pages. Those in flight finish, and the job stays open."""
        with self._control_lock:
            if (child := self._own_process()) and child.ask(RunCommand(RunCommandKind.PAUSE)):
                child.is_paused = True

    def resume(self, *, retry_failed: bool = False, **options: Any) -> None:
        """Go on after ``pause``, or run a job that has ended again, with any changed options."""
        arguments = plain(options)
        with self._control_lock:
            if not (child := self._own_process()):
                self._run_again(arguments, {"TIERCRAWL_RETRY_FAILED": retry_failed})
            elif retry_failed or options:
                raise UsageError(f"{self.id} is running; stop it before resuming it with changes")
            elif child.ask(RunCommand(RunCommandKind.RESUME)):
                child.is_paused = False

    def refresh(self, *, everything: bool = False, **options: Any) -> None:
        """Start to revisit the pages that are due, or ``everything``."""
        with self._control_lock:
            if self._own_process():
                raise UsageError(f"{self.id} is running; wait for it before refreshing it")
            self._run_again(plain(options), {"TIERCRAWL_REVISIT": "all" if everything else "due"})

    def stop(self) -> Status:
        """End the run in a state that resumes. Returns once its outputs are written."""
        if child := self._own_process():
            child.stop()
            child.check()
        return self.status()

    def add_seeds(self, urls: str | Iterable[str]) -> None:
        """They are stored when this returns. A job that has finished starts again for them."""
        added = read_options(plain({"url": urls}))
        if added.seed_requests:
            raise UsageError("add_seeds takes URLs; give a seed with a body when the job starts")
        seeds = tuple(added.seed_urls)
        command = RunCommand(RunCommandKind.ADD_SEEDS, seeds)
        with self._control_lock:
            if not seeds or ((child := self._own_process()) and child.ask(command)):
                return
            if self.status()["state"] != "finished" or self._was_stopped:
                self._check()
                raise UsageError(f"{self.id} is stopped; resume it before adding seeds")
            child = self._run_again({}, {}, adds_seeds=True)
            try:
                child.ask(command)
            finally:
                self.resume()

    def add_proxies(self, proxies: str | Iterable[str]) -> None:
        """For every later request of this object's runs. They are not stored with the job."""
        urls = parse_proxies(proxies)
        with self._control_lock:
            if child := self._own_process():
                child.ask(RunCommand(RunCommandKind.ADD_PROXIES, urls))
            self._proxies += urls

    def records(self) -> Iterator[Record]:
        """The records that the job has now, each once. It waits for no more."""
        for rows in stream(self._location, record_batches):
            yield from (cast("Record", load_item(text)) for _, text in rows)

    def failures(self, *, everything: bool = False) -> Iterator[Failure]:
        """With ``everything``, also skipped URLs, duplicates and dropped records."""
        failures = stream(self._location, lambda store: failures_of(store, everything=everything))
        return map(_as_json, failures)

    def changes(self, since: Since = None) -> Iterator[Change]:
        """What refreshes added, removed and changed, since an age such as ``"7d"`` or a date."""
        start = parse_since(since)
        return stream(self._location, lambda store: changes_of(store, start))

    def status(self) -> Status:
        """The job's state and counts, as they are now."""
        status = read(self._location, lambda store: status_of(store, self._location))
        if status["state"] == "running" and self._live and self._live.is_paused:
            status["state"] = "paused"
        return cast("Status", status)

    def stats(self) -> dict[str, Any]:
        """What ``tiercrawl stats --json`` prints."""
        return dict(_as_json(read(self._location, lambda store: stats_of(store, self._location))))

    def search(self, words: str, limit: int = 10) -> list[Hit]:
        """The pages that have all the words, best first."""
        return read(self._location, lambda store: search(store, self.folder, words, limit))

    def related(self, url: str, limit: int = 10) -> list[Suggestion]:
        """The pages that share the most words and links with this one."""
        return read(self._location, lambda store: related(store, self.folder, url, limit))

    def export(self, *outputs: str | os.PathLike[str], all_rows: bool = False) -> None:
        """Replace each ``FILE`` or ``FILE:format`` with the job as it is now."""
        parsed = [parse_output(os.fspath(output)) for output in outputs]
        read(self._location, lambda store: export(store, parsed, all_rows=all_rows))

    def report(self, *outputs: str | os.PathLike[str]) -> None:
        """Write the site's report to each ``.html``, and its findings to ``.csv`` or ``.jsonl``."""
        from crawler_project.operations.report import write_report

        names = [os.fspath(output) for output in outputs] or ["report.html"]
        read(self._location, lambda store: write_report(store, self.id, names))

    @property
    def _live(self) -> CrawlSubprocess | None:
        return self._child if self._child and not self._child.ended.is_set() else None

    @property
    def _was_stopped(self) -> bool:
        return bool(self._child and self._child.result.was_stopped)

    def _is_running(self) -> bool:
        return bool(self._live) or read(self._location, lambda store: store.is_running())

    def _own_process(self) -> CrawlSubprocess | None:
        """This object's running process, if any. Raises if the job runs in another."""
        if not (child := self._live) and self._is_running():
            raise UsageError(
                f"{self.id} was started elsewhere, and can be controlled only from there"
            )
        return child

    def _check(self) -> None:
        if self._child:
            self._child.check()

    def _run_again(
        self, arguments: dict[str, Any], settings: dict[str, Any], *, adds_seeds: bool = False
    ) -> CrawlSubprocess:
        request = RunParameters(
            self._location, arguments, settings, self._proxies, paused=adds_seeds
        )
        self._child = CrawlSubprocess(request._replace(adds_seeds=adds_seeds, earlier=self._given))
        self._given |= _given_by(request)
        return self._child


def _given_by(request: RunParameters) -> dict[str, Any]:
    """Its settings and arguments, with paths that mean the same from any folder."""
    return request.settings | {
        name: anchored(long_key(name), value, Path.cwd())
        for name, value in request.arguments.items()
    }


def parse_proxies(proxies: str | Iterable[str]) -> list[str]:
    """The URLs of one proxy or several. Raises ``UsageError`` for a bad one."""
    urls = []
    for number, text in enumerate([proxies] if isinstance(proxies, str) else proxies, 1):
        try:
            urls.append(parse_proxy(str(text).strip()))
        except ValueError as error:
            raise UsageError(f"proxy {number}: {error}") from None
    return urls


def _as_json(value: object) -> Any:
    """Without counters and enumerations, which would show in a notebook."""
    return json.loads(json.dumps(value))


class _RecordStream:
    """Reads a job's records as they become final.

    It holds no snapshot between calls, since a slow reader's would keep the store's log growing.
    """

    def __init__(self, location: JobLocation, is_running: Callable[[], bool]) -> None:
        self._location = location
        self._is_running = is_running
        self._position = 0

    def read_new(self) -> list[Record] | None:
        """The new records, which may be none, or ``None`` once there will be no more."""
        # Asked first, or the last commit could fall between the snapshot and the answer.
        is_running = self._is_running()
        records = read(self._location, lambda store: self._read(store, settled_only=is_running))
        return records if records or is_running else None

    async def _read(self, store: StoreReader, *, settled_only: bool) -> list[Record]:
        texts: list[str] = []
        async for rows in record_batches(store, self._position, settled_only=settled_only):
            texts += (text for _, text in rows)
            self._position = rows[-1][0]
            if sum(map(len, texts)) > _CHARACTERS_AT_ONCE:
                break
        return [cast("Record", load_item(text)) for text in texts]
