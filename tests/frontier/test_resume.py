import os
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from tests.crawling import lines_of, wait_for
from tests.shop import shop
from tests.sites import Reply, html

PAGES = 2000
# On the wire, leased, held for an audit, or in the commit that the kill took.
LOST_TO_A_KILL = 200


def essence(records):
    return sorted((one["url"], one["title"], one["extracted"]["price"]) for one in records)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("flag", ["-o", "-O"])
def test_stops_at_random_moments_lose_and_double_nothing(shell, serve, flag):
    site = serve(shop(PAGES, scripted_every=100))
    arguments = {"url": site.url(), "extract__price": ".price"}
    expected = sorted(
        (
            site.url(f"/p/{n}" if n else "/"),
            f"Page {n}",
            f"{n * 3} euros, as of this morning's list",
        )
        for n in range(PAGES)
    )
    (shell.folder / "out.jsonl").write_text('{"earlier": true}\n')
    chance, browsers = random.Random(flag), []
    stops = [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGKILL]
    for stop in stops:
        process = shell.start_crawl("site", flag, "out.jsonl", **arguments)
        target = len(site.hits) + chance.randrange(120, 300)
        wait_for(lambda target=target: len(site.hits) >= target)
        time.sleep(chance.uniform(0, 0.05))
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        run = shell.finish(process)
        assert run.status == (-stop if stop == signal.SIGKILL else 128 + stop), run.stderr
        wait_for(lambda children=children: all(map(is_gone, children)), 20)
        browsers += children
    records = shell.crawl("site", flag, "out.jsonl", **arguments).records

    assert browsers
    if flag == "-o":
        assert records.pop(0) == {"earlier": True}
    assert essence(records) == expected
    assert len(site.paths) - PAGES <= stops.count(signal.SIGKILL) * LOST_TO_A_KILL

    before, asked = (shell.folder / "out.jsonl").read_bytes(), len(site.hits)
    rerun = shell.crawl("site", flag, "out.jsonl", **arguments)
    assert len(site.hits) == asked
    assert (shell.folder / "out.jsonl").read_bytes() == before
    assert "already finished" in rerun.stderr


def test_a_clean_stop_refetches_nothing(shell, serve):
    site = serve(shop(300, delay=0.01))
    process = shell.start_crawl("site", url=site.url())
    wait_for(lambda: len(site.hits) > 50)
    process.send_signal(signal.SIGINT)
    stopped = shell.finish(process)
    assert "tiercrawl resume" in stopped.stderr
    assert len(stopped.records) == len(site.paths)
    assert len(shell.crawl("site", url=site.url()).records) == len(site.paths) == 300


def test_a_stop_does_not_wait_for_a_hung_page(shell, serve):
    site = serve({"/": Reply("late", delay=120)})
    process = shell.start_crawl("site", url=site.url())
    wait_for(lambda: site.paths)
    process.terminate()
    run = shell.finish(process)
    assert run.status == 128 + signal.SIGTERM
    assert run.outcomes("queued") == {"/": None}


def test_a_full_disk_stops_the_job_and_it_resumes(shell, serve):
    site = serve(shop(600))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    run = shell.crawl("site", url=site.url(), popen={"preexec_fn": limit}, status=1)
    assert "free some space" in run.stderr
    assert len(shell.crawl("site", url=site.url()).by_path) == 600


def test_an_unwritable_output_stops_the_job_and_it_resumes(shell, serve):
    site = serve(shop(5))
    (shell.folder / "blocker").write_text("a file")
    run = shell.crawl("site", "-O", "blocker/out.jsonl", url=site.url(), status=1)
    assert "cannot write" in run.stderr
    assert not site.hits
    (shell.folder / "blocker").unlink()
    shell.crawl("site", "-O", "blocker/out.jsonl", url=site.url())
    assert len(lines_of(shell.folder / "blocker/out.jsonl")) == 5


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_an_output_that_fills_up_is_an_error(shell, serve):
    site = serve(shop(5))
    assert (
        "/dev/full" in shell.crawl("site", "-O", "/dev/full:jsonl", url=site.url(), status=1).stderr
    )
    assert len(shell.crawl("site", url=site.url()).records) == len(site.paths) == 5


def test_a_second_process_is_refused(shell, serve):
    site = serve(shop(500))
    first = shell.start_crawl("site", url=site.url(), rate="5/s")
    wait_for(lambda: site.paths)
    assert "already running" in shell.crawl("site", url=site.url(), status=1).stderr
    assert first.poll() is None


def test_what_may_change_on_a_resume(shell, serve):
    site = serve(shop(30))
    arguments = {"url": site.url(), "extract__price": ".price"}
    assert len(shell.crawl("site", **arguments, max_pages=4).records) == 4
    refused = shell.crawl("site", url=site.url(), extract__price="h1", status=2)
    assert "extract.price" in refused.stderr
    assert len(refused.records) == 4
    assert len(shell.crawl("site", **arguments, depth=1, rate="100/s").records) == 5
    assert len(shell.crawl("site", **arguments).records) == len(site.paths) == 30
    assert len(shell.crawl("site", **arguments, if_finished="restart").records) == 30
    assert len(site.paths) == 60

    with closing(sqlite3.connect(shell.folder / "job" / "job.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
    assert "upgrade tiercrawl" in shell.crawl("site", **arguments, status=1).stderr


def test_seeds_go_first_and_retries_last(shell, serve):
    def flaky(hit):
        return Reply(status=500) if site.paths.count("/flaky") < 3 else html("At last")

    links = [f"/{number}" for number in range(8)]
    routes = {"/": html("Home", links=["/flaky", "/down", *links]), "/flaky": flaky}
    site = serve(routes | {"/down": Reply(status=500), "*": lambda hit: html(hit.path)})
    run = shell.crawl("site", url=f"{site.url()} {site.url('/seed')}", concurrency=1, rate="5/s")
    assert site.paths[:12] == ["/", "/seed", "/flaky", "/down", *links]
    assert site.paths.count("/down") == 3
    assert run.outcomes("failed") == {"/down": "http_status"}
    assert run.by_path["/flaky"]["title"] == "At last"
