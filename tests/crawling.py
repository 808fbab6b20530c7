"""Run the crawler as its users do: as a process."""

import json
import os
import secrets
import shlex
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests import fork_relay
from tests.fork_server import ForkedProcess
from tests.needs import ROOT

# No import reads these, so a fork can be given its own.
_READ_LATE = ("TIERCRAWL_", "SCRAPY_SETTINGS_MODULE", "FAKE_DNS_NAMES", "PYTEST_CURRENT_TEST")
_READ_LATE += ("http_proxy", "https_proxy", "ALL_PROXY", "no_proxy", "CURL_CA_BUNDLE")


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return answer


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def records(self):
        return lines_of(self.folder / "out.jsonl")

    @property
    def by_path(self):
        """The records by their URL's path, each of which must come once."""
        records = self.records
        found = {path_of(record["url"]): record for record in records}
        assert len(found) == len(records)
        return found

    @property
    def changes(self):
        """How many pages a refresh found added, changed and so on, by its summary."""
        facts = next(json.loads(line) for line in self.stderr.splitlines() if '"summary"' in line)
        return {name: count for name, count in facts["summary"].items() if "ed" in name and count}

    def query(self, sql):
        with closing(sqlite3.connect(self.folder / "job" / "job.sqlite")) as db:
            return db.execute(sql).fetchall()

    def outcomes(self, state):
        """The reason for each page in the state, by its path."""
        rows = self.query(f"SELECT url, reason FROM pages WHERE state = '{state}'")
        return {path_of(url): reason for url, reason in rows}


def path_of(url):
    return "/" + url.split("/", 3)[3] if url.count("/") > 2 else url


class Shell:
    """Commands in a folder of their own, with a ``TIERCRAWL_HOME`` of their own.

    On Linux a command is forked from an interpreter that has done the imports. It gets a new
    interpreter if the test has changed a variable in ``env`` that an import might read, or passes
    options for ``Popen`` other than ``stdin`` and ``cwd``. ``TIERCRAWL_TEST_FORK=0`` gives every
    command a new one.
    """

    def __init__(self, folder, env=()):
        self.folder = folder
        self.started = []
        self.env = {
            name: value
            for name, value in os.environ.items()
            if "proxy" not in name.lower() and not name.endswith(("_CA_BUNDLE", "SSL_CERT_DIR"))
        }
        # Compiling the project anew would be a quarter of every command's time.
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.env |= {
            "PYTHONPATH": str(ROOT),
            "SCRAPY_SETTINGS_MODULE": "crawler_project.settings",
            # No test needs a public root, and aiohttp would read all of them twice on import.
            "SSL_CERT_FILE": os.devnull,
            "TIERCRAWL_HOME": str(folder / "home"),
            **dict(env),
        }
        self._usual_import_env = self._import_env()

    def _import_env(self):
        return {name: value for name, value in self.env.items() if not name.startswith(_READ_LATE)}

    def _can_fork(self, options):
        return (
            sys.platform == "linux"
            and self.env.get("TIERCRAWL_TEST_FORK") != "0"
            and self._import_env() == self._usual_import_env
            and options.keys() <= {"stdin", "cwd"}
            and options.get("stdin", subprocess.PIPE) == subprocess.PIPE
        )

    def start(self, *command, **options):
        """Start ``python -m`` with these words."""
        popen = subprocess.Popen
        if self._can_fork(options):
            # A job that is resumed must meet other hashes of strings, as it does in real life.
            group = len(self.started) % 2
            popen = partial(ForkedProcess, import_env=self._usual_import_env, hash_group=group)
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | options
        process = popen(
            [sys.executable, "-m", *map(str, command)],
            cwd=options.pop("cwd", self.folder),
            env=self.env,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.started.append(process)
        return process

    @contextmanager
    def python_m(self):
        """Gives the words with which a shell script runs ``python -m`` as ``start`` would."""
        if not self._can_fork({}):
            yield shlex.join([sys.executable, "-m"])
            return

        def start(words, **options):
            options |= {"import_env": self._usual_import_env, "hash_group": 0}
            self.started.append(process := ForkedProcess([sys.executable, "-m", *words], **options))
            return process

        name = f"tiercrawl-{secrets.token_hex(8)}"
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(f"\0{name}")
            listener.listen()
            threading.Thread(target=fork_relay.serve, args=[listener, start], daemon=True).start()
            yield shlex.join([sys.executable, "-IS", fork_relay.__file__, name])
            listener.shutdown(socket.SHUT_RDWR)

    def finish(self, process, stdin=None):
        stdout, stderr = process.communicate(stdin, timeout=200)
        return CommandResult(process.returncode, stdout, stderr, self.folder)

    def start_crawl(self, spider, *flags, popen=None, **arguments):
        """``scrapy crawl`` into job/ and out.jsonl, unthrottled unless ``rate`` is given.

        ``http__timeout=1`` stands for ``-a http.timeout=1``.
        """
        command = ["scrapy", "crawl", spider, "-s", "JOBDIR=job", *flags]
        if not {"-o", "-O"} & set(flags):
            command += ["-O", "out.jsonl"]
        for name, value in ({"rate": "off"} | arguments).items():
            if value is not None:
                command += ["-a", f"{name.replace('__', '.')}={value}"]
        return self.start(*command, **(popen or {}))

    def crawl(self, spider, *flags, status=0, **arguments):
        return self._checked(self.finish(self.start_crawl(spider, *flags, **arguments)), status)

    def tiercrawl(self, *arguments, status=0, **options):
        run = self.finish(self.start("crawler_project.cli", *arguments, **options))
        return self._checked(run, status)

    def _checked(self, run, status):
        assert run.status == status, run.stderr
        assert "Traceback" not in run.stderr, run.stderr
        return run

    def close(self):
        for process in self.started:
            if process.poll() is None:
                process.kill()
                process.communicate()
