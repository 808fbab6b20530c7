"""Runs the tiercrawl command on one app, as a user would, and reads what it left."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.apps.app import App
from benchmarks.mixed.errors import BenchmarkError
from benchmarks.mixed.runs import CHECKOUT, Run

_TIMEOUT = 900


def run_tiercrawl(app: App, origin: str) -> Run:
    with TemporaryDirectory(prefix="tiercrawl-apps-") as name:
        output, store = Path(name, "out.jsonl"), Path(name, "job", "job.sqlite")
        command = [sys.executable, "-m", "crawler_project.cli"]
        urls = Path(name, "urls.txt")
        urls.write_text(origin + app.start)
        command += ["crawl", origin + app.start] if app.routes else ["batch", str(urls)]
        command += ["--rate", "off", "--content", "text"]
        command += ["--job-dir", str(store.parent), "-o", str(output)]
        for key, value in app.options.items():
            command += ["-a", f"{key}={value}"]
        environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        environment["TIERCRAWL_HOME"] = str(Path(name, "home"))
        started = time.perf_counter()
        try:
            done = subprocess.run(
                command, cwd=CHECKOUT, env=environment, capture_output=True, timeout=_TIMEOUT
            )
        except subprocess.TimeoutExpired:
            raise BenchmarkError(f"no end after {_TIMEOUT} s") from None
        seconds = time.perf_counter() - started
        # Status 1 says that no page was fetched, and the store then says why.
        if done.returncode not in (0, 1) or not store.exists():
            raise BenchmarkError(done.stderr.decode(errors="replace")[-2000:].strip())
        with closing(sqlite3.connect(store)) as db:
            failures = dict(db.execute("SELECT url, reason FROM pages WHERE state = 'failed'"))
        lines = output.read_bytes().splitlines() if output.exists() else []
        # An app may link to its input, whose record would hold all of the expected text.
        pages = [r for r in map(json.loads, lines) if r["metadata"]["content_type"] == "text/html"]
        return Run(seconds, pages, failures)
