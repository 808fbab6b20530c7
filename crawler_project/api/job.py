"""A job, running or not."""

import asyncio
import json
import os
import threading
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, Self, cast

from crawler_project.api.child import CrawlProcess
from crawler_project.api.keywords import plain
from crawler_project.api.messages import CommandKind, RunCommand, RunRequest
from crawler_project.api.record_stream import POLL_SECONDS, RecordStream
from crawler_project.api.results import Failure, Status
from crawler_project.errors import UsageError
from crawler_project.exporters.dataset.records import chunks, loaded
from crawler_project.items import Record
from crawler_project.job.location import JobLocation
from crawler_project.job.readers.merge import read_options
from crawler_project.network.proxies import parse_proxy
from crawler_project.operations.export import export, parse_output
from crawler_project.operations.snapshots import read, stream
from crawler_project.operations.status import failures_of, stats_of, status_of
from crawler_project.search import Hit, Suggestion, related, search


class Job:
    """Comes from ``crawl`` or ``open_job``. Leaving its ``with`` block stops the run."""

    def __init__(self, location: JobLocation, order: RunRequest | None = None) -> None:
        self._location = location
        self.folder = location.folder
        self.id = location.id
        self._proxies = list(order.proxies) if order else []
        self._steering = threading.RLock()
        self._child = CrawlProcess(order) if order else None

    def __repr__(self) -> str:
        return f"<Job {self.id}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if self._child:
            self._child.stop()

    def __iter__(self) -> Iterator[Record]:
        """The job's records from the first, waiting for more for as long as it runs."""
        follower = RecordStream(self._location, self._is_running)
        while (records := follower.take()) is not None:
            yield from records
            time.sleep(0 if records else POLL_SECONDS)
        self._check()

    async def __aiter__(self) -> AsyncIterator[Record]:
        follower = RecordStream(self._location, self._is_running)
        while (records := await asyncio.to_thread(follower.take)) is not None:
            for record in records:
                yield record
            await asyncio.sleep(0 if records else POLL_SECONDS)
        self._check()

    def wait(self, timeout: float | None = None) -> Status:
        """Until the run ends. Raises its error, or ``TimeoutError`` and leaves it running."""
        started = time.monotonic()
        while self._is_running():
            if timeout is not None and time.monotonic() - started >= timeout:
                raise TimeoutError(f"{self.id} is still running")
            time.sleep(POLL_SECONDS)
        self._check()
        return self.status()

    def pause(self) -> None:
        """Start no more pages. Those in flight finish, and the job stays open."""
        with self._steering:
            if (child := self._own()) and child.ask(RunCommand(CommandKind.PAUSE)):
                child.is_paused = True

    def resume(self, *, retry_failed: bool = False, **options: Any) -> None:
        """Go on after ``pause``, or run a job that has ended again, with any changed options."""
        arguments = plain(options)
        with self._steering:
            if not (child := self._own()):
                self._run_again(arguments, {"TIERCRAWL_RETRY_FAILED": retry_failed})
            elif retry_failed or options:
                raise UsageError(f"{self.id} is running; stop it before resuming it with changes")
            elif child.ask(RunCommand(CommandKind.RESUME)):
                child.is_paused = False

    def refresh(self, *, everything: bool = False, **options: Any) -> None:
        """Start to revisit the pages that are due, or ``everything``."""
        with self._steering:
            if self._own():
                raise UsageError(f"{self.id} is running; wait for it before refreshing it")
            self._run_again(plain(options), {"TIERCRAWL_REVISIT": "all" if everything else "due"})

    def stop(self) -> Status:
        """End the run in a state that resumes. Returns once its outputs are written."""
        if child := self._own():
            child.stop()
            child.check()
        return self.status()

    def add_seeds(self, urls: str | Iterable[str]) -> None:
        """They are stored when this returns. A job that has finished starts again for them."""
        seeds = read_options(plain({"url": urls})).seeds
        command = RunCommand(CommandKind.ADD_SEEDS, seeds)
        with self._steering:
            if not seeds or ((child := self._own()) and child.ask(command)):
                return
            if self.status()["state"] != "finished" or self._was_stopped:
                self._check()
                raise UsageError(f"{self.id} is stopped; resume it before adding seeds")
            child = self._run_again({}, {}, has_news=True)
            try:
                child.ask(command)
            finally:
                self.resume()

    def add_proxies(self, proxies: str | Iterable[str]) -> None:
        """For every later request of this object's runs. They are not stored with the job."""
        urls = parse_proxies(proxies)
        with self._steering:
            if child := self._own():
                child.ask(RunCommand(CommandKind.ADD_PROXIES, urls))
            self._proxies += urls

    def records(self) -> Iterator[Record]:
        """The records that the job has now, each once. It waits for no more."""
        for rows in stream(self._location, chunks):
            yield from (cast("Record", loaded(text)) for _, text in rows)

    def failures(self, *, everything: bool = False) -> Iterator[Failure]:
        """With ``everything``, also skipped URLs, duplicates and dropped records."""
        failures = stream(self._location, lambda store: failures_of(store, everything=everything))
        return map(_as_json, failures)

    def status(self) -> Status:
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

    @property
    def _live(self) -> CrawlProcess | None:
        return self._child if self._child and not self._child.ended.is_set() else None

    @property
    def _was_stopped(self) -> bool:
        return bool(self._child and self._child.ending.was_stopped)

    def _is_running(self) -> bool:
        return bool(self._live) or read(self._location, lambda store: store.is_running())

    def _own(self) -> CrawlProcess | None:
        """The run to steer, if the job is running."""
        if not (child := self._live) and self._is_running():
            raise UsageError(f"{self.id} was started elsewhere, and can be steered only from there")
        return child

    def _check(self) -> None:
        if self._child:
            self._child.check()

    def _run_again(
        self, arguments: dict[str, Any], settings: dict[str, Any], *, has_news: bool = False
    ) -> CrawlProcess:
        order = RunRequest(
            location=self._location,
            arguments=arguments,
            settings=settings,
            proxies=self._proxies,
            paused=has_news,
            has_news=has_news,
        )
        self._child = CrawlProcess(order)
        return self._child


def parse_proxies(proxies: str | Iterable[str]) -> list[str]:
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
