"""Runs a crawler as a whole process, from nothing, and reads what it left."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.mixed.errors import BenchmarkError

CHECKOUT = Path(__file__).parents[2]
_TIMEOUT = 900


@dataclass(frozen=True)
class Run:
    seconds: float
    records: list[dict[str, Any]]
    failures: dict[str, str] = field(default_factory=dict)
    """The reason for each URL that failed."""
    others: dict[str, str] = field(default_factory=dict)
    """What the store says of every URL, to explain one that has no record."""


def run_tiercrawl(urls: Iterable[str], *, tier: str | None = None) -> Run:
    with _workspace(urls) as folder:
        arguments = ["crawl", "batch", "-a", "rate=off", "-a", "content=text"]
        arguments += ["-s", f"JOBDIR={folder / 'job'}"]
        if tier:
            arguments += ["-a", f"tier={tier}"]
        # Status 1 says that no page was fetched, which a forced tier may well bring about.
        seconds = _scrapy(arguments, folder, cwd=CHECKOUT, may_fetch_nothing=bool(tier))
        with closing(sqlite3.connect(folder / "job" / "job.sqlite")) as db:
            rows = db.execute("SELECT url, state, reason, escalations FROM pages").fetchall()
        return Run(
            seconds,
            _records(folder),
            failures={url: reason for url, state, reason, _ in rows if state == "failed"},
            others={url: " ".join(filter(None, rest)) for url, *rest in rows},
        )


def run_peer(urls: Iterable[str]) -> Run:
    with _workspace(urls) as folder:
        # Away from the checkout, Scrapy does not find this project's settings.
        spider = Path(__file__).with_name("peer.py")
        run = Run(_scrapy(["runspider", str(spider)], folder, cwd=folder), _records(folder))
        if not run.records:
            raise BenchmarkError(f"the peer fetched nothing; is Chromium there?\n{_log(folder)}")
        return run


@contextmanager
def _workspace(urls: Iterable[str]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="tiercrawl-mixed-") as name:
        folder = Path(name)
        (folder / "home").mkdir()
        (folder / "urls.txt").write_text("".join(f"{url}\n" for url in urls))
        yield folder


def _scrapy(
    arguments: list[str], folder: Path, *, cwd: Path, may_fetch_nothing: bool = False
) -> float:
    command = [sys.executable, "-m", "scrapy", *arguments]
    command += ["-a", f"urls={folder / 'urls.txt'}", "-O", str(folder / "out.jsonl")]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and name != "SCRAPY_SETTINGS_MODULE"
    }
    environment["TIERCRAWL_HOME"] = str(folder / "home")
    with (folder / "log").open("wb") as log:
        started = time.perf_counter()
        try:
            done = subprocess.run(
                command, cwd=cwd, env=environment, stdout=log, stderr=log, timeout=_TIMEOUT
            )
        except subprocess.TimeoutExpired:
            raise BenchmarkError(f"no end after {_TIMEOUT} s:\n{_log(folder)}") from None
        seconds = time.perf_counter() - started
    empty = may_fetch_nothing and done.returncode == 1 and (folder / "job/job.sqlite").exists()
    if done.returncode and not empty:
        raise BenchmarkError(f"scrapy {arguments[0]} exited {done.returncode}:\n{_log(folder)}")
    return seconds


def _records(folder: Path) -> list[dict[str, Any]]:
    path = folder / "out.jsonl"
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []


def _log(folder: Path) -> str:
    return (folder / "log").read_text(errors="replace")[-4000:]
