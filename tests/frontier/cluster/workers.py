"""Workers as processes, and sites that last for as long as a test needs them to."""

import asyncio
import math
import threading
import time
from collections import Counter
from pathlib import Path

import psycopg

from tests.crawling import Shell, wait_for
from tests.postgres import PASSWORD
from tests.sites import html


class Cluster:
    """Each worker has a folder and a home of its own, as on a machine of its own."""

    def __init__(self, server, name, folder):
        self.server = server
        self.url = server.url
        self.name = name
        self._folder = folder
        self._shells = []

    def machine(self):
        folder = self._folder / f"machine-{len(self._shells)}"
        folder.mkdir()
        self._shells.append(Shell(folder))
        return self._shells[-1]

    def start(self, spider, *flags, on=None, **arguments):
        shell = on or self.machine()
        arguments = {"store": self.url, "job": self.name, "limits__lease": 4} | arguments
        worker = shell.start_crawl(spider, *flags, **arguments)
        worker.shell = shell
        return worker

    def finish(self, worker, status=0):
        run = worker.shell.finish(worker)
        assert run.status == status, run.stderr
        assert "Traceback" not in run.stderr, run.stderr
        assert PASSWORD not in run.stderr + run.stdout
        return run

    def query(self, sql):
        """Nothing, until the job has been created."""
        try:
            return self.server.query(sql.replace("JOB.", f"tiercrawl_{self.name}."))
        except psycopg.errors.UndefinedTable:
            return []

    def wait_until_working(self, *workers):
        """Until each of them holds a host, and has committed pages since this call."""
        sql = "SELECT process, pages FROM JOB.workers WHERE state = 'running' AND hosts > 0"
        before = Counter(dict(self.query("SELECT process, pages FROM JOB.workers")))

        def are_working():
            time.sleep(0.1)
            now = Counter(dict(self.query(sql)))
            for worker in workers:
                assert worker.poll() is None, worker.communicate()[1]
            return all(now[worker.pid] > before[worker.pid] + 2 for worker in workers)

        wait_for(are_working)

    def close(self):
        for shell in self._shells:
            shell.close()


class EndlessSites:
    """Hosts whose pages lead on without end, until ``end`` is called."""

    def __init__(self, serve, hosts, rate, delay=0.05, page=None, routes=()):
        self.rate = rate
        self.most_at_once = 0
        self._size = math.inf
        self._furthest = 0
        self._delay = delay
        self._page = page or (lambda hit, title, links: html(title, links=links))
        self._busy = Counter()
        self._lock = threading.Lock()
        self.sites = [serve({"*": self._answer, **dict(routes)}) for _ in range(hosts)]
        self.arguments = {"url": " ".join(site.url("/0") for site in self.sites)}
        self.arguments |= {"rate": f"{rate}/s", "concurrency": 2}

    def _answer(self, hit):
        site, number = hit.handler.server, int(hit.path[1:])
        with self._lock:
            self._furthest = max(self._furthest, number + 3)
            self._busy[site] += 1
            self.most_at_once = max(self.most_at_once, self._busy[site])
            links = [f"/{other}" for other in range(number + 1, min(number + 4, self._size))]
        time.sleep(self._delay)
        with self._lock:
            self._busy[site] -= 1
        neighbour = self.sites[self.sites.index(site) - 1]
        return self._page(hit, site.url(hit.path), [*links, neighbour.url(hit.path)])

    def end(self):
        with self._lock:
            self._size = self._furthest + 1

    @property
    def urls(self):
        return sorted(site.url(f"/{number}") for site in self.sites for number in range(self._size))

    def check(self, records, refetches):
        assert sorted(record["url"] for record in records) == self.urls
        assert sum(len(site.paths) for site in self.sites) <= len(self.urls) + refetches
        assert self.most_at_once <= 2
        for site in self.sites:
            assert_paced(site, self.rate)


class WideSite:
    """One host with many pages to be had at any time. Without a ``size`` it lasts until ``end``."""

    def __init__(self, serve, body="", size=math.inf, delay=0, routes=(), width=200):
        self.most_at_once = 0
        self.page = lambda hit, title, links: html(title, body, links)
        self._size = size
        self._width = width
        self._delay = delay
        self._furthest = self._busy = 0
        self._lock = threading.Lock()
        self.site = serve({"*": self._answer, **dict(routes)})

    def _answer(self, hit):
        number = int(hit.path[1:].removesuffix("/frame"))
        targets = range(1, self._width + 1) if number == 0 else [number + self._width]
        with self._lock:
            targets = [other for other in targets if other < self._size]
            self._furthest = max([self._furthest, *targets])
            self._busy += 1
            self.most_at_once = max(self.most_at_once, self._busy)
        time.sleep(self._delay)
        with self._lock:
            self._busy -= 1
        return self.page(hit, f"Page {hit.path}", [f"/{other}" for other in targets])

    def end(self):
        with self._lock:
            self._size = self._furthest + 1

    @property
    def urls(self):
        return sorted(self.site.url(f"/{number}") for number in range(self._size))


def assert_paced(site, rate):
    """In no span of time. The slack is for a server thread that notes a request late."""
    times = sorted(hit.at for hit in site.hits)
    earliest = -math.inf
    for at in times:
        assert at >= earliest - 0.5
        earliest = max(earliest, at) + 1 / rate


class WaitingPipeline:
    """No page but the first is finished until the test says so."""

    async def process_item(self, item):
        while not (item["url"].endswith("/0") or Path("../hurry").exists()):  # noqa: ASYNC110, ASYNC240
            await asyncio.sleep(0.05)
        return item


def slow_step(fields):
    """A cleaning step that holds up the event loop as extraction does, without needing a core."""
    if not Path("../hurry").exists():
        time.sleep(0.08)
