"""The lives and deaths of reader processes."""

import asyncio
import signal
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from crawler_project.errors import PageError
from crawler_project.job.extractor import RecordExtractor
from crawler_project.job.options.model import JobOptions
from crawler_project.reading import scaling
from crawler_project.reading.plan import PageRole, ReadingPlan
from crawler_project.reading.pool import PATIENCE, ReaderPool
from crawler_project.reading.scaling import usable_cores
from crawler_project.web.links import LinkReader
from crawler_project.web.page import Page
from tests.crawling import wait_for
from tests.shop import shop

ROLE = PageRole("tiercrawl", gives_records=True, is_detail=False, is_in_streak=False)


def readers_of(pid):
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found += [child] * ("crawler_project.reading.worker" in child.cmdline())
    return found


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def held_shop(serve, pages):
    """It gives the first 20 pages, and the rest once the event is set."""
    page, go_on = shop(pages)["*"], threading.Event()

    def held(hit):
        if len(site.hits) > 20:
            go_on.wait(60)
        return page(hit)

    site = serve({"*": held})
    return site, go_on


def idle_readers(crawler, site):
    wait_for(lambda: len(site.hits) > 20)
    readers = readers_of(crawler.pid)
    wait_for(lambda: all(one.status() == psutil.STATUS_SLEEPING for one in readers))
    return readers


def test_killed_readers_lose_nothing_and_none_outlives_a_killed_crawler(serve, shell):
    site, go_on = held_shop(serve, 60)
    crawler = shell.start_crawl("site", url=site.url(), processes=2)
    first = idle_readers(crawler, site)
    for reader in first:
        reader.suspend()
    go_on.set()
    first[0].kill()
    wait_for(lambda: len(set(readers_of(crawler.pid)) - set(first)) == 1)
    readers = readers_of(crawler.pid)
    crawler.kill()
    wait_for(lambda: have_ended(readers))  # One is stopped, and so cannot see its socket close.
    assert len(shell.crawl("site", url=site.url(), processes=1).by_path) == 60


def test_ctrl_c_with_pages_in_a_hung_reader(serve, shell):
    site, go_on = held_shop(serve, 60)
    popen = {"start_new_session": True}
    crawler = shell.start_crawl("site", url=site.url(), processes=2, popen=popen)
    hung, other = idle_readers(crawler, site)
    hung.suspend()
    go_on.set()
    other.send_signal(signal.SIGINT)
    crawler.send_signal(signal.SIGINT)
    run = shell.finish(crawler)
    assert (run.status, "Traceback" in run.stderr) == (130, False)
    assert have_ended([hung, other])
    assert not run.outcomes("failed")


def test_a_script_without_a_guard_runs_once(serve, shell):
    site = serve(shop(10))
    (shell.folder / "script.py").write_text(
        "import tiercrawl\nprint('started')\n"
        f"print(len(list(tiercrawl.crawl({site.url()!r}, rate='off', processes=2))))"
    )
    run = shell.finish(shell.start("script"))
    assert (run.stdout.split(), run.stderr) == (["started", "10"], "")


class StubPool:
    def __init__(self):
        self.readers = []

    def add_reader(self):
        self.readers.append(SimpleNamespace(is_ready=True, busy_seconds=0))


@pytest.mark.parametrize(
    ("cores", "pages", "crawler_share", "reader_share", "readers"),
    [
        (4, 10, 1, 1, 0),
        (4, 200, 0.1, 1, 0),
        (1, 200, 1, 1, 0),
        (4, 200, 1, 0.3, 1),
        (3, 200, 1, 1, 3),
        (64, 200, 1, 1, 8),
    ],
)
def test_auto_starts_the_readers_that_have_work(
    monkeypatch, cores, pages, crawler_share, reader_share, readers
):
    pool, now = StubPool(), 0
    clock = SimpleNamespace(monotonic=lambda: now, process_time=lambda: now * crawler_share)
    monkeypatch.setattr(scaling, "time", clock)
    scaler = scaling.PoolScaler(pool, cores, first=1)
    for _ in range(pages):
        now += 0.05
        for reader in pool.readers:
            reader.busy_seconds += 0.05 * reader_share
        scaler.count_page()
    assert len(pool.readers) == readers


def pool_of(readers):
    links = LinkReader(str)
    plan = ReadingPlan(
        links=links,
        extractor=RecordExtractor(JobOptions(), links),
        selectors=(),
        follows_links=True,
        follow=(),
        obeys_nofollow=False,
        checks_assets=False,
        pagination=None,
        finds_load_more=False,
        has_fields=False,
        has_details=False,
        uses_http_body=True,
    )
    pool = ReaderPool(plan)
    for _ in range(readers):
        pool.add_reader()
    return pool


def page(title):
    return Page("http://a.test/", 200, {"content-type": "text/html"}, b"<title>%b</title>" % title)


@pytest.mark.slow
def test_the_pages_of_a_reader_that_hangs_go_to_the_next():
    async def run():
        pool, pages = pool_of(1), [page(b"one"), page(b"two")]
        await pool.read(page(b"first"), ROLE, waits=True)
        [hung] = readers_of(None)
        hung.suspend()
        readings = [pool.read(one, ROLE, waits=False) for one in pages]
        for _ in range(PATIENCE[0] + 1):
            pool.tick()
        await asyncio.gather(*readings)
        assert not hung.is_running()
        await pool.close()
        assert not readers_of(None)
        return [(vars(one)["title"], "tree" in vars(one)) for one in pages]

    assert asyncio.run(run()) == [("one", False), ("two", False)]


class FatalHeaders(dict):
    """Ends the process that loads it, as a fault in the parser would."""

    def __reduce__(self):
        return signal.raise_signal, (signal.SIGKILL,)


@pytest.mark.slow
def test_a_page_that_kills_every_reader_fails_alone():
    async def run():
        pool, fatal = pool_of(1), Page("http://a.test/", 200, FatalHeaders(), b"")
        pages = page(b"before"), fatal, page(b"after")
        readings = [pool.read(one, ROLE, waits=True) for one in pages]
        outcomes = await asyncio.gather(*readings, return_exceptions=True)
        await pool.close()
        return outcomes

    before, error, after = asyncio.run(run())
    assert (before, after, type(error), error.reason) == (None, None, PageError, "crashed")


@pytest.mark.slow
def test_a_reader_loads_no_module_that_lies_beside_a_script(monkeypatch, tmp_path):
    async def run():
        pool = pool_of(1)
        await pool.read(one, ROLE, waits=True)
        await pool.close()

    for name in ("sitecustomize", "types"):  # An interpreter has these before it runs a script.
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    one = page(b"one")
    asyncio.run(run())
    assert not (tmp_path / "ran").exists()
    assert vars(one)["title"] == "one"


@pytest.mark.parametrize("program", ["/bin/false", "/no/such/python"])
def test_pages_are_left_to_the_crawler_if_no_reader_starts(monkeypatch, caplog, program):
    async def run():
        pool = pool_of(2)
        if reading := pool.read(page(b"one"), ROLE, waits=True):
            await reading
        assert pool.read(page(b"two"), ROLE, waits=True) is None
        await pool.close()

    monkeypatch.setattr(sys, "executable", program)
    asyncio.run(run())
    assert caplog.text.count("Going on without more processes") == 1


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "50000 100000"}, 1),
        ({"a/cpu.max": "300000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
    ],
)
def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/a/b\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize("value", ["0", "-1", "many", "1.5", "1000"])
def test_a_bad_number_is_refused(value):
    with pytest.raises(ValueError, match="expected auto, or a number from 1 to 64"):
        JobOptions.model_validate({"processes": value})
