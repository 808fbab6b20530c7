"""The same spiders on the same site, with Scrapy's scheduler and with the add-on's."""

import json
import signal
import sqlite3
import threading
from contextlib import closing
from itertools import pairwise

import pytest

from tests.addon.scheduling_spiders import SPIDERS
from tests.crawling import Shell, lines_of, wait_for
from tests.ports import free_port
from tests.sites import Reply, Site, redirect

ADDON = {"ADDONS": {"tiercrawl.Addon": 0}, "TIERCRAWL_TIER": "http"}
SLOW = 0.1


def answer(hit):
    _, folder, name = hit.path.partition("?")[0].split("/", 2)
    is_first = hit.handler.server.paths.count(hit.path) == 1
    if name.startswith("to/"):
        return redirect(f"/{folder}/{name.removeprefix('to/')}")
    if name in ("loop", "away"):
        return redirect(hit.path if name == "loop" else "http://localhost:1/")
    if name == "pause" and is_first:
        return Reply(status=429, headers={"Retry-After": "2"})
    if name.isdigit() or (name == "once-500" and is_first):
        return Reply(status=int(name[-3:]))
    return Reply("text", type="text/plain", delay=SLOW if name == "slow" else 0)


ROUTES = {"/robots.txt": Reply("User-agent: *\nDisallow: /*/private"), "*": answer}


def start(shell, site, settings, *names, down=""):
    words = site.origin, down, json.dumps(settings), *names
    return shell.start("tests.addon.scheduling_spiders", *words)


def report_of(shell, process):
    run = shell.finish(process)
    assert run.status == 0, run.stderr
    return json.loads(run.stdout)


@pytest.fixture(scope="module")
def crawls(tmp_path_factory):
    """For stock Scrapy and then the add-on, each spider's report with the site's hits."""
    down = f"http://127.0.0.1:{free_port()}/"
    runs = [(Shell(tmp_path_factory.mktemp("crawl")), Site(ROUTES), one) for one in ({}, ADDON)]
    try:
        processes = [start(*run, down=down) for run in runs]
        reports = [report_of(run[0], one) for run, one in zip(runs, processes, strict=True)]
    finally:
        for shell, site, _ in runs:
            shell.close()
            site.close()
    for (_, site, _), report in zip(runs, reports, strict=True):
        for name in SPIDERS:
            report[name]["hits"] = [hit for hit in site.hits if hit.path.startswith(f"/{name}/")]
    return reports


def times_of(crawls, name, path=""):
    return [hit.at for hit in crawls[1][name]["hits"] if hit.path.startswith(f"/{name}/{path}")]


@pytest.mark.parametrize("name", [name for name in SPIDERS if name != "OneObjectTwice"])
def test_items_stats_signals_and_tries_are_scrapys(crawls, name):
    stock, ours = (
        report[name] | {"hits": sorted(hit.path for hit in report[name]["hits"])}
        for report in crawls
    )
    assert stock["items"]
    assert ours == stock


def test_one_request_object_may_be_in_flight_twice(crawls):
    assert ["got" in item for item in crawls[1]["OneObjectTwice"]["items"]] == [True, True]


def test_requests_go_by_priority_and_then_last_in_first_out(crawls):
    stock, ours = ([hit.path for hit in report["Order"]["hits"]] for report in crawls)
    assert ours == stock


def test_a_depth_limit_makes_the_order_breadth_first(crawls):
    _, *links = crawls[1]["DepthLimit"]["hits"]
    assert "".join(hit.path[-1] for hit in links) == "250143"


@pytest.mark.parametrize(
    ("name", "path", "seconds"),
    [
        ("RetryCodes", "404", 1),
        ("RetryInCallback", "ok", 1),
        ("OwnMiddleware", "500", 1),
        ("OwnMiddleware", "pause", 2),
        ("Files", "500", 1),
    ],
)
def test_a_retry_waits_for_the_backoff_and_retry_after(crawls, name, path, seconds):
    first, second = times_of(crawls, name, path)
    assert second - first >= seconds


def test_files_keep_their_hosts_concurrency_and_rate(crawls):
    assert all(b - a >= SLOW for a, b in pairwise(times_of(crawls, "Files", "slow")))
    page, *_, last = times_of(crawls, "PacedFiles")
    assert last - page > 4 * 0.2 - 0.01


def test_a_redirect_to_a_page_of_a_killed_run_runs_no_callback(shell, serve):
    def held(hit):
        killed.wait()
        return answer(hit)

    def is_done():
        with closing(sqlite3.connect(shell.folder / "job" / "job.sqlite")) as db:
            return db.execute("SELECT 1 FROM pages WHERE state = 'done'").fetchone()

    killed = threading.Event()
    site = serve(ROUTES | {"/Converging/to/to/ok": held})
    settings = ADDON | {"JOBDIR": "job", "FEEDS": {"out.jsonl": {"format": "jsonl"}}}
    process = start(shell, site, settings, "Converging")
    wait_for(lambda: "/Converging/ok" in site.paths and is_done())
    process.kill()
    shell.finish(process)
    killed.set()
    report = report_of(shell, start(shell, site, settings, "Converging"))["Converging"]

    assert report["stats"]["dupefilter/filtered"] == 1
    got = sorted(item["got"] for item in lines_of(shell.folder / "out.jsonl"))
    assert got == [site.url("/Converging/ok"), site.url("/Converging/once-500")]


def test_a_resumed_redirect_keeps_its_target_when_another_gets_there_first(shell, serve):
    def first(hit):
        if killed.is_set():
            wait_for(lambda: pages("url LIKE '%/second' AND state = 'duplicate'"))
        return redirect("/Racing/ok")

    def second(hit):
        killed.wait()
        return redirect("/Racing/ok")

    def target(hit):
        killed.wait()
        return answer(hit)

    def pages(condition):
        with closing(sqlite3.connect(shell.folder / "job" / "job.sqlite")) as db:
            return db.execute(f"SELECT 1 FROM pages WHERE {condition}").fetchone()

    killed = threading.Event()
    routes = {"/Racing/first": first, "/Racing/second": second, "/Racing/ok": target}
    site = serve(ROUTES | routes)
    settings = ADDON | {"JOBDIR": "job"}
    process = start(shell, site, settings, "Racing")
    wait_for(lambda: "/Racing/ok" in site.paths)
    process.kill()
    shell.finish(process)
    killed.set()
    report = report_of(shell, start(shell, site, settings, "Racing"))["Racing"]

    assert [json.loads(item)["got"] for item in report["items"]] == ["/Racing/ok"]


def test_ctrl_c_does_not_wait_for_a_files_retry_after(shell, serve):
    site = serve(ROUTES | {"/Files/500": Reply(status=429, headers={"Retry-After": "3000"})})
    process = start(shell, site, ADDON, "Files")
    wait_for(lambda: "/Files/500" in site.paths)
    process.send_signal(signal.SIGINT)
    report = report_of(shell, process)["Files"]

    assert report["stats"]["finish_reason"] == "shutdown"
    assert site.paths.count("/Files/500") == 1


def test_a_host_that_is_given_up_is_named_once_and_without_its_password(shell, serve):
    site = serve(ROUTES | {"*": Reply(status=429, headers={"Retry-After": "86400"})})
    origin = site.origin.replace("//", "//user:hush@")
    settings = json.dumps(ADDON | {"LOG_LEVEL": "INFO"})
    run = shell.finish(
        shell.start("tests.addon.scheduling_spiders", origin, "", settings, "Racing")
    )

    assert run.stderr.count("fail without being sent: HTTP 429, and asks for 86400 s") == 1
    assert "hush" not in run.stderr
